"""What staff are shown about messages that have not gone, and people who cannot be reached."""

from datetime import date, datetime

from django.db.models import CharField, Exists, F, Min, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Concat
from django.utils import timezone

from programmes.models import Person, Programme, Task
from reviews.messaging import channels, weeks
from reviews.models import Change, Delivery, Escalation, Note, Outbox
from reviews.models.deliveries import UNFINISHED
from reviews.rules.phrases import listed

NOT_CONFIGURED = (
    "Slack is not set up (SLACK_BOT_TOKEN is empty), nor is email (EMAIL_URL), "
    "so messages are waiting."
)


def unsent(programmes: QuerySet[Programme]) -> QuerySet[Delivery]:
    """Escalation messages that are waiting, uncertain or failed. Each says why in `reason`."""
    return Delivery.objects.filter(
        kind=Delivery.Kind.ESCALATION,
        status__in=[*UNFINISHED, Delivery.Status.FAILED],
        programme__in=programmes,
    ).select_related("programme", "person", "escalation")


def deliveries_of(programme: Programme) -> QuerySet[Delivery]:
    """Every message about this programme alone, oldest first."""
    return programme.deliveries.select_related("person", "escalation")


def deliveries_within(programmes: QuerySet[Programme]) -> QuerySet[Delivery]:
    """The messages that mention no programme but these."""
    others = Programme.objects.exclude(pk__in=programmes.values("pk"))
    covering = Delivery.covers.through.objects.filter(programme__in=others)
    return Delivery.objects.filter(Q(programme=None) | Q(programme__in=programmes)).exclude(
        pk__in=covering.values("delivery")
    )


def uncollected() -> QuerySet[Escalation]:
    """Escalations that should be sent and have no messages yet."""
    messages = Delivery.objects.filter(escalation=OuterRef("pk"))
    return Escalation.objects.filter(~Exists(messages), released=True)


def overdue() -> QuerySet[Delivery]:
    """Messages that would have gone by now, had the servers and the workers been well."""
    outside_hours = Q(status=Delivery.Status.WAITING, setbacks=0, due_at__gt=timezone.now())
    unread = Q(note__status=Note.Status.UNREAD)
    return Delivery.objects.filter(status__in=UNFINISHED).exclude(outside_hours).exclude(unread)


def oldest_waiting_at() -> datetime | None:
    """Since when the longest wait has run. Waiting for someone's working hours does not count."""
    untried = Q(status=Delivery.Status.WAITING, setbacks=0)
    times = overdue().aggregate(
        untried=Min("due_at", filter=untried), tried=Min("created_at", filter=~untried)
    )
    raised_at = uncollected().aggregate(at=Min("created_at"))["at"]
    return min(filter(None, [*times.values(), raised_at]), default=None)


def hold_reason(programmes: QuerySet[Programme] | None = None) -> str:
    """Why messages are being held, or "".

    Only `programmes` are named: pass those that the reader may see. By default, those that are
    not confidential.
    """
    return " ".join(filter(None, [queue_hold_reason(), digest_hold_reason(programmes)]))


def queue_hold_reason() -> str:
    holds = [Outbox.load(channel.medium).hold_reason for channel in channels.set_up()]
    return " ".join(filter(None, holds)) if holds else NOT_CONFIGURED


def digest_hold_reason(programmes: QuerySet[Programme] | None = None) -> str:
    missing = missing_from_digests(weeks.current_week())
    if programmes is None:
        programmes = Programme.objects.filter(confidential=False)
    shown = programmes.values_list("pk", "reference") if missing else []
    if references := sorted(reference for pk, reference in shown if pk in missing):
        return f"The weekly digest is held until there is a reading of {listed(references, 20)}."
    return ""


def missing_from_digests(week: date) -> set[int]:
    """The ids of the programmes for lack of which a digest has not gone."""
    digests = Delivery.objects.filter(kind=Delivery.Kind.DIGEST, week_date=week)
    gone = set(digests.values_list("person", flat=True))
    held = (each for each in weeks.audiences(week) if each.manager_id not in gone)
    return {pk for audience in held for pk in audience.missing}


def needed_people(programmes: QuerySet[Programme]) -> QuerySet[Person]:
    """Those who manage, or own a task in, any of these programmes that is live or about to be."""
    running = programmes.filter(status__in=[Programme.Status.LIVE, Programme.Status.DRAFT])
    current = {"baseline__is_current": True, "baseline__programme__in": running}
    handed_over = Change.objects.filter(status=Change.Status.ACCEPTED, **current)
    return Person.objects.filter(
        Q(pk__in=running.values("manager"))
        | Q(pk__in=Task.objects.filter(done_date=None, **current).values("owner"))
        | Q(pk__in=handed_over.exclude(person=None).values("person"))
    )


def address_of(person: Person) -> str:
    return f"{person.email} {person.slack_id}"


def address_in_sql(path: str = "") -> Concat:
    """As `address_of`, for the person at the end of `path`."""
    return Concat(F(f"{path}email"), Value(" "), F(f"{path}slack_id"), output_field=CharField())
