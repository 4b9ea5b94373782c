"""The programmes in which a person has a part."""

from django.db.models import Q, QuerySet

from programmes.access import joined_by
from programmes.models import Person, Programme, Task
from reviews.models import Change, Delivery
from reviews.models.deliveries import HOLDERS

Kind = Delivery.Kind


def giving_work_to(person: Person) -> QuerySet[Programme]:
    """Those whose baseline, or a change to it, names them. The work may have passed on since."""
    baselined = Task.objects.filter(owner=person, baseline__is_current=True)
    amended = Change.objects.filter(person=person, baseline__is_current=True)
    return Programme.objects.filter(
        Q(pk__in=baselined.values("baseline__programme")) | Q(pk__in=amended.values("programme"))
    )


def has_been_given_work(*, person: Person, **signal: object) -> bool:
    return giving_work_to(person).exists()


def put_to(person: Person) -> QuerySet[Delivery]:
    """The messages that asked them for an answer, whether or not one is still owed."""
    asking = Q(role__in=HOLDERS) | Q(kind__in=[Kind.LAPSED, Kind.BLOCK, Kind.RELAY])
    return person.deliveries.filter(asking).exclude(status=Delivery.Status.WITHDRAWN)


def worked_on_by(person: Person) -> QuerySet[Programme]:
    asked = Programme.objects.filter(pk__in=put_to(person).values("programme"))
    return joined_by(person) | giving_work_to(person) | asked
