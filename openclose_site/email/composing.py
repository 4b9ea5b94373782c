"""An email with its headers, and the copy of it that is kept."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.utils.text import Truncator

from openclose_site.email import addresses
from openclose_site.email.content import Content
from openclose_site.email.rendering import Rendering
from openclose_site.email.wording import content_of
from openclose_site.personal.links import link_for
from reviews.messaging.briefs import Brief, Letter
from reviews.models import Delivery, Medium

IN_PLACE_OF_LINK = "[their own link, which is not kept]"
MOST_REFERENCES = 10
# Not a digest, whose lines may name only one of the many that it covers.
ACROSS_STORES = (Delivery.Kind.TASK_LIST, Delivery.Kind.MOVED_STARTS)

AUTOMATIC = {
    "Auto-Submitted": "auto-generated",
    # Exchange's own way of asking for no out-of-office reply.
    "X-Auto-Response-Suppress": "OOF, AutoReply",
}


@dataclass(frozen=True)
class Copy:
    """What `Delivery.message` holds. Staff can read it, so it never has the person's link."""

    message_id: str
    references: list[str]
    subject: str
    text: str

    @classmethod
    def of(cls, delivery: Delivery | None) -> Self | None:
        kept = delivery.message if delivery and delivery.medium == Medium.EMAIL else None
        return cls(**kept) if kept and "message_id" in kept else None

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def copy_for(delivery: Delivery, brief: Brief) -> Copy:
    content = content_of(delivery, brief)
    text = Rendering(delivery, content).text(IN_PLACE_OF_LINK if settings.SITE_URL else "")
    subject, references = _subject(delivery, content), []
    if earlier := Copy.of(brief.follows if isinstance(brief, Letter) else None):
        # Gmail and Outlook start a new conversation when the subject changes.
        subject = f"Re: {earlier.subject.removeprefix('Re: ')}"
        first, *later = [*earlier.references, earlier.message_id]
        references = [first, *later[1 - MOST_REFERENCES :]]
    return Copy(_message_id(delivery), references, subject, text)


def message_for(delivery: Delivery, brief: Brief, copy: Copy) -> EmailMultiAlternatives:
    """Its headers hold bare addresses, so that nothing in a name can alter them."""
    assert delivery.person
    rendering, link = Rendering(delivery, content_of(delivery, brief)), link_for(delivery.person)
    headers = {"Message-ID": copy.message_id, **AUTOMATIC}
    if copy.references:
        headers |= {"In-Reply-To": copy.references[-1], "References": " ".join(copy.references)}
    message = EmailMultiAlternatives(
        copy.subject,
        rendering.text(link),
        to=[delivery.person.email],
        reply_to=[manager.email] if (manager := rendering.reply_to) else [],
        headers=headers,
    )
    message.attach_alternative(rendering.html(link), "text/html")
    return message


def _message_id(delivery: Delivery) -> str:
    if tried := Copy.of(delivery):  # The sender's domain may have changed since.
        return tried.message_id
    return f"<{delivery.marker}@{addresses.bare(settings.DEFAULT_FROM_EMAIL).rpartition('@')[2]}>"


def _subject(delivery: Delivery, content: Content) -> str:
    headline = _one_line(content.headline, 120)
    programme = content.programme
    if delivery.kind in ACROSS_STORES and len(content.programmes) == 1:
        [programme] = content.programmes
    return f"{_one_line(str(programme), 80)}: {headline}" if programme else headline


def _one_line(text: str, most: int) -> str:
    printable = "".join(each if each.isprintable() else " " for each in text)
    # A mail program would decode what looks like an encoded word.
    return Truncator(" ".join(printable.replace("=?", "= ?").split())).chars(most)
