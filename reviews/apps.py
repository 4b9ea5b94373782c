from django.apps import AppConfig

from programmes.signals import asking_for_work, set_live
from reviews.signals import news_to_tell


class ReviewsConfig(AppConfig):
    name = "reviews"

    def ready(self) -> None:
        # Models cannot be imported until now.
        from reviews.actions import changes
        from reviews.messaging import outbox
        from reviews.queries import involvement

        set_live.connect(changes.take_over_on_revival)
        asking_for_work.connect(involvement.has_been_given_work)
        news_to_tell.connect(outbox.wake)
