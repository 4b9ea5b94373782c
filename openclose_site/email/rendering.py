"""An email's content as plain text and HTML, with its links and whom to write to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from django.conf import settings
from django.template.loader import render_to_string
from django.urls import reverse

from openclose_site.email import addresses
from openclose_site.email.content import Content, Page
from openclose_site.personal.links import LIFETIME
from programmes.models import Person, Programme
from reviews.messaging.briefs import Part
from reviews.models import Delivery

MOST_MANAGERS = 5
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


@dataclass(frozen=True)
class Passage:
    """Lines that follow each other and are about the same programme, or about none."""

    programme: Programme | None
    url: str
    lines: list[str]


@dataclass(frozen=True)
class Rendering:
    delivery: Delivery
    content: Content

    def text(self, own_link: str) -> str:
        return re.sub(r"\n{3,}", "\n\n", self._render("email/message.txt", own_link)).strip() + "\n"

    def html(self, own_link: str) -> str:
        return self._render("email/message.html", own_link)

    @property
    def reply_to(self) -> Person | None:
        """With several managers there is none: a reply would quote each one's stores to all."""
        managers = self._managers()
        return managers[0] if len(managers) == 1 and _can_be_written_to(managers[0]) else None

    def _managers(self) -> list[Person]:
        programmes: Sequence[Programme] = self.content.programmes
        if self.delivery.kind == Delivery.Kind.HEAD_DIGEST:  # Not every line has its programme.
            programmes = list(self.delivery.covers.select_related("manager"))
        return list(dict.fromkeys(programme.manager for programme in programmes))

    def _render(self, template: str, own_link: str) -> str:
        content, person, step = self.content, self.delivery.person, self.content.step
        programme_url = self._url_of(content.programme)
        urls = {
            Page.OWN: own_link,
            Page.PROGRAMME: _programme_url(content.programme),
            Page.PORTFOLIO: _site_url(settings.PORTFOLIO_PAGE),
        }
        others = [each for each in self._managers() if each != person]
        contacts = [each for each in others if _can_be_written_to(each)]
        context = {
            "content": content,
            "person": person,
            "parts": [(part, self._passages(part)) for part in content.parts],
            "later_parts": [(part, self._passages(part)) for part in content.later_parts],
            "own_link": own_link,
            "link_days": LIFETIME.days,
            "step_url": urls[step.page] if step else "",
            "step_is_own": bool(step and step.page == Page.OWN),
            "programme_url": "" if step and step.page == Page.PROGRAMME else programme_url,
            "reply_to": self.reply_to if others else None,
            "contacts": contacts if len(contacts) <= MOST_MANAGERS else [],
            "can_sign_in": self._can_sign_in(),
        }
        return _CONTROLS.sub("", render_to_string(template, context))

    def _passages(self, part: Part) -> list[Passage]:
        return [
            Passage(programme, self._url_of(programme), [line.text for line in lines])
            for programme, lines in groupby(part.lines, attrgetter("programme"))
        ]

    def _url_of(self, programme: Programme | None) -> str:
        """A contractor is not sent to a page that would only ask for a login."""
        return _programme_url(programme) if self._can_sign_in() else ""

    def _can_sign_in(self) -> bool:
        return bool(self.delivery.person and self.delivery.person.user_id)


def _can_be_written_to(person: Person) -> bool:
    return person.is_active and addresses.is_usable(person.email)


def _programme_url(programme: Programme | None) -> str:
    return _site_url(settings.PROGRAMME_PAGE, programme.reference) if programme else ""


def _site_url(page: str, *args: str) -> str:
    return settings.SITE_URL and settings.SITE_URL + reverse(page, args=args)
