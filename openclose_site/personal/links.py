"""The signed link that stands for one person."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.urls import reverse

from programmes.models import Person

LIFETIME = timedelta(days=14)


@dataclass(frozen=True)
class Link:
    """One that we signed and that has not been ended, though it may have expired."""

    token: str
    person: Person
    is_expired: bool


def link_for(person: Person) -> str:
    """The address of a person's own page, or "" if the site's address is not set."""
    return settings.SITE_URL and settings.SITE_URL + path_for(person)


def path_for(person: Person) -> str:
    return reverse("personal", args=[_signer(person).sign(str(person.pk))])


def read_link(token: str) -> Link | None:
    """None for a link that is forged or has been ended, with nothing to tell the two apart."""
    number = token.partition(".")[0]
    if not (number.isascii() and number.isdigit() and len(number) < 19):
        return None
    person = Person.objects.filter(pk=number, is_active=True).first()
    if person is None:
        return None
    try:
        _signer(person).unsign(token, max_age=LIFETIME)
    except signing.SignatureExpired:
        return Link(token, person, is_expired=True)
    except signing.BadSignature:
        return None
    return Link(token, person, is_expired=False)


def _signer(person: Person) -> signing.TimestampSigner:
    # In the salt, they end the link when they change, and cannot be read from it.
    salt = f"openclose.link:{person.link_version}:{person.email.lower()}"
    return signing.TimestampSigner(salt=salt, sep=".")
