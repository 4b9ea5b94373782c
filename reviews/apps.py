from django.apps import AppConfig

from programmes.signals import set_live


class ReviewsConfig(AppConfig):
    name = "reviews"

    def ready(self) -> None:
        from reviews.actions import changes  # Models cannot be imported until now.

        set_live.connect(changes.take_over_on_revival)
