"""How far an installation has come. It says nothing of a programme that the user cannot see."""

from django.conf import settings
from django.db.models import Q, QuerySet

from openclose_site.first_run.steps import Checklist, Facts, checklist_of
from openclose_site.health.checks import CHECKS, Status
from openclose_site.models import FirstRun
from programmes.access import AnyUser, is_administrator, visible_to_user
from programmes.models import Calendar, Person, Playbook, Programme
from reviews.messaging import channels
from reviews.messaging.queries import needed_people
from reviews.models import Delivery, Medium

NO_ADDRESS = Q(email="", slack_id="")


def is_established() -> bool:
    return FirstRun.objects.exists()


def end_first_run() -> None:
    FirstRun.objects.get_or_create(pk=1)


def checklist_for(user: AnyUser) -> Checklist:
    """Once an administrator's is all done the first run is over, whatever breaks later."""
    checklist = checklist_of(_facts(visible_to_user(user)))
    if checklist.next_step is None and is_administrator(user):
        end_first_run()
    return checklist


def without_email(programmes: QuerySet[Programme]) -> QuerySet[Person]:
    return needed_people(programmes).filter(NO_ADDRESS, is_active=True)


def goes_nowhere(medium: str) -> bool:
    """Whether its messages are only written to a folder."""
    return medium == Medium.EMAIL and bool(settings.EMAIL_FILE_PATH)


def _facts(programmes: QuerySet[Programme]) -> Facts:
    reachable = Person.objects.filter(is_active=True).exclude(NO_ADDRESS)
    count = reachable.count()
    is_alone = count == 1 and reachable.exclude(user=None).exists()
    started = programmes.exclude(status__in=[Programme.Status.DRAFT, Programme.Status.CANCELLED])
    return Facts(
        calendars=list(Calendar.objects.values_list("name", flat=True)),
        reachable=0 if is_alone else count,
        without_email=list(without_email(programmes).values_list("name", flat=True)),
        playbooks=list(Playbook.objects.values_list("name", flat=True)),
        started=started.count(),
        drafts=programmes.filter(status=Programme.Status.DRAFT).count(),
        has_channel=any(_works(channel.medium) for channel in channels.set_up()),
        delivered_to=_delivered_to(programmes),
    )


def _works(medium: str) -> bool:
    return not goes_nowhere(medium) and CHECKS[medium]().status != Status.FAILED


def _delivered_to(programmes: QuerySet[Programme]) -> str:
    real = [medium for medium in Medium if not goes_nowhere(medium)]
    sent = Delivery.objects.filter(status=Delivery.Status.SENT, medium__in=real)
    latest = (
        sent.filter(kind=Delivery.Kind.TEST).last()
        or sent.filter(kind=Delivery.Kind.ESCALATION, programme__in=programmes).last()
    )
    return latest.recipient if latest else ""
