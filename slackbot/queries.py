"""What staff are shown about drafts, and about people who cannot be reached."""

from datetime import datetime

from django.db.models import Q, QuerySet

from programmes.models import Person, Programme
from reviews.messaging import channels, refusals
from reviews.messaging.queries import *  # noqa: F403
from reviews.messaging.queries import address_in_sql, needed_people
from reviews.models import Medium
from slackbot.models import Draft


def unassigned_count(before: datetime) -> int:
    """How many drafts have waited since then. Nothing more of them is for staff to know."""
    return Draft.objects.waiting().filter(created_at__lt=before, author__is_active=True).count()


def unreachable_people(programmes: QuerySet[Programme]) -> QuerySet[Person]:
    """Of `needed_people`, those whom no message would reach. `why_unreachable` says why."""
    media = {channel.medium for channel in channels.set_up()}
    refused = Q(slack_account__address=address_in_sql(), slack_account__problem__gt="")
    no_slack = refused if Medium.SLACK in media or not media else Q(pk__isnull=False)
    no_email = Q(email="") | Q(refusals.exist()) if Medium.EMAIL in media else Q(pk__isnull=False)
    people = needed_people(programmes)
    return people.filter(Q(is_active=False) | Q(email="", slack_id="") | no_slack & no_email)


def why_unreachable(person: Person) -> str:
    """A clause. It asks no server."""
    known = (each.problem_with(person) for each in channels.set_up() or channels.installed())
    return ", and ".join(dict.fromkeys(filter(None, known)))
