"""A channel that reaches everyone at once, and tells the season what it has sent."""

from datetime import timedelta

from django.dispatch import Signal
from django.utils.html import format_html
from django.utils.safestring import SafeString

from evals.season.words import words_of
from programmes.models import Person
from reviews.messaging import claims
from reviews.messaging.briefs import Brief
from reviews.messaging.channels import Channel
from reviews.models import Delivery, Medium

# With the `delivery` and its `brief`.
posted = Signal()


class Recorder(Channel):
    medium = Medium.SLACK
    remedy = ""
    most_lost_posts = 1

    def is_set_up(self) -> bool:
        return True

    def timeout(self) -> timedelta:
        return timedelta(minutes=1)

    def problem_with(self, person: Person) -> str:
        return ""

    def send(self, delivery: Delivery, brief: Brief) -> str:
        with claims.posting(delivery):
            posted.send(Recorder, delivery=delivery, brief=brief)
        return str(delivery.pk)

    def preview(self, delivery: Delivery, brief: Brief | None) -> SafeString:
        return format_html("<pre>{}</pre>", words_of(brief) if brief else "")
