"""The record of the email addresses that were refused, which is kept on the deliveries.

A delivery has a `failed_address` when every channel refused its recipient, or when email did and
another channel then took it. Only one that failed without email being tried says nothing of email.
"""

from django.db.models import CharField, Exists, OuterRef, QuerySet, Value
from django.db.models.functions import Concat

from programmes.models import Person
from reviews.messaging import claims
from reviews.messaging.queries import address_of
from reviews.models import Delivery, Medium


def record(delivery: Delivery) -> None:
    assert delivery.person
    claims.save(delivery, failed_address=address_of(delivery.person))


def forget(person: Person) -> None:
    of(person).update(failed_address="")


def of(person: Person) -> QuerySet[Delivery]:
    """Those for which their present address was refused, since it last took a message."""
    return _all().filter(person=person, failed_address__startswith=f"{person.email} ")


def exist() -> Exists:
    """As `of`, to filter people by."""
    address = Concat(OuterRef("email"), Value(" "), output_field=CharField())
    return Exists(_all().filter(person=OuterRef("pk"), failed_address__startswith=address))


def _all() -> QuerySet[Delivery]:
    return Delivery.objects.exclude(status=Delivery.Status.FAILED, medium__in=["", Medium.SLACK])
