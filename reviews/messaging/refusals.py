"""The email addresses that were refused, each remembered until it next takes a message."""

from django.db.models import Exists, OuterRef, QuerySet

from programmes.models import Person
from reviews.messaging import claims
from reviews.models import Delivery


def record(delivery: Delivery) -> None:
    assert delivery.person
    claims.save(delivery, refused_email=delivery.person.email)


def forget(person: Person) -> None:
    of(person).update(refused_email="")


def of(person: Person) -> QuerySet[Delivery]:
    return _all().filter(person=person, refused_email=person.email)


def exist() -> Exists:
    """As `of`, to filter people by."""
    return Exists(_all().filter(person=OuterRef("pk"), refused_email=OuterRef("email")))


def _all() -> QuerySet[Delivery]:
    return Delivery.objects.exclude(refused_email="")
