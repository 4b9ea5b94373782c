"""Email as a channel: how a brief is sent through Django's backend."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.conf import settings
from django.core import mail
from django.core.mail.backends.base import BaseEmailBackend
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from openclose_site.email import addresses, composing, failures
from openclose_site.email.composing import Copy
from programmes.models import Person
from reviews.messaging import claims, refusals
from reviews.messaging.briefs import Brief
from reviews.messaging.channels import Channel
from reviews.messaging.troubles import BadRecipient, NeedsOperator, Trouble
from reviews.models import Delivery, Medium


class EmailChannel(Channel):
    medium = Medium.EMAIL
    remedy = "Check EMAIL_URL, DEFAULT_FROM_EMAIL and the mail server's rules."
    # A sent email cannot be looked for, so one that may have arrived is repeated once.
    most_lost_posts = 2

    def is_set_up(self) -> bool:
        return bool(settings.EMAIL_HOST or settings.EMAIL_FILE_PATH)

    def timeout(self) -> timedelta:
        return timedelta(seconds=settings.EMAIL_TIMEOUT)

    def problem_with(self, person: Person) -> str:
        if problem := _problem_on_file(person):
            return problem
        return failures.REFUSED if refusals.of(person).exists() else ""

    def send(self, delivery: Delivery, brief: Brief) -> str:
        person = delivery.person
        assert person
        if problem := _problem_on_file(person):
            refusals.record(delivery)
            raise BadRecipient(problem)
        copy = composing.copy_for(delivery, brief)
        message = composing.message_for(delivery, brief, copy)
        # Slack may have been tried first, and left its own place for the message.
        fields = {"message": copy.as_json(), "conversation": "", "thread_ts": ""}
        try:
            with _connection() as backend, claims.posting(delivery, **fields), _as_troubles():
                backend.send_messages([message])
        except BadRecipient:
            refusals.record(delivery)
            raise
        refusals.forget(person)
        return ""

    def stops_all(self, trouble: NeedsOperator) -> bool:
        return not isinstance(trouble, failures.RelayDenied)

    def is_mended(self) -> bool:
        with suppress(Trouble), _connection():
            return True
        return False

    def preview(self, delivery: Delivery, brief: Brief | None) -> SafeString:
        copy = composing.copy_for(delivery, brief) if brief else Copy.of(delivery)
        return render_to_string("email/preview.html", {"copy": copy})


def send_now(messages: Iterable[mail.EmailMessage]) -> None:
    """Past the outbox, with one try. It connects even for none, so an outage always shows."""
    with _connection() as backend, _as_troubles():
        backend.send_messages(list(messages))


def _problem_on_file(person: Person) -> str:
    if not person.is_active:
        return "they have left"
    if not person.email:
        return "no email is on file"
    return "" if addresses.is_usable(person.email) else "their email is not a valid address"


@contextmanager
def _connection() -> Iterator[BaseEmailBackend]:
    backend = mail.get_connection()
    try:
        with _as_troubles():
            backend.open()
        yield backend
    finally:
        with suppress(OSError):  # Whatever happens at QUIT, the message's fate is settled.
            backend.close()


@contextmanager
def _as_troubles() -> Iterator[None]:
    try:
        yield
    except OSError as error:  # Those of smtplib and ssl are among them.
        raise failures.trouble_of(error) from None
