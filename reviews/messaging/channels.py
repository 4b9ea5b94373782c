"""The ways to reach someone, which the setting MESSAGE_CHANNELS lists, and the choice of one."""

from abc import ABC, abstractmethod
from datetime import datetime, timedelta

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.safestring import SafeString

from programmes.models import Person
from reviews.messaging.briefs import Brief
from reviews.messaging.troubles import NeedsOperator
from reviews.models import Delivery, Medium
from reviews.models.deliveries import ANSWERS


class Channel(ABC):
    """It words a brief and sends it. Its failures are those of `troubles`."""

    medium: Medium
    # What an operator should do when its messages are held.
    remedy: str
    # A message fails once this many of its posts may have arrived, and none is known to have.
    most_lost_posts: int

    @abstractmethod
    def is_set_up(self) -> bool: ...

    @abstractmethod
    def timeout(self) -> timedelta:
        """How long it waits for its server."""

    @abstractmethod
    def problem_with(self, person: Person) -> str:
        """Why it is known not to reach them, as a clause, or "". It asks no server."""

    @abstractmethod
    def send(self, delivery: Delivery, brief: Brief) -> str:
        """Send it inside `claims.posting`, and give the server's `ts` for it, if there is one."""

    @abstractmethod
    def preview(self, delivery: Delivery, brief: Brief | None) -> SafeString:
        """The brief as it would be worded or, with none, the message that was sent."""

    def find(self, delivery: Delivery, posted_at: datetime) -> str | None:
        """The `ts` of a post that may have arrived, if it can be looked for and is there."""
        return None

    def time_to_show(self) -> timedelta:
        """For how long `find` may miss a post that did arrive."""
        return timedelta()

    def gap(self) -> timedelta:
        """The least time between two posts to one recipient."""
        return timedelta()

    def stops_all(self, trouble: NeedsOperator) -> bool:
        """Whether a hold makes it pointless to try the messages for other people."""
        return True

    def is_mended(self) -> bool:
        """Whether a hold can be lifted, when there is no message with which to try."""
        return True

    def collect(self) -> None:  # noqa: B027
        """Queue the messages that only this channel has."""


def installed() -> list[Channel]:
    return [import_string(path)() for path in settings.MESSAGE_CHANNELS]


def set_up() -> list[Channel]:
    return [channel for channel in installed() if channel.is_set_up()]


def for_links() -> Channel | None:
    """Email, if it is set up and the site has an address to link to."""
    email = next((each for each in set_up() if each.medium == Medium.EMAIL), None)
    return email if settings.SITE_URL else None


def channel_of(delivery: Delivery) -> Channel:
    """The one by which it last went or was tried. With none on record, that is the first."""
    channels = installed()
    # A link stands for whoever can read the mailbox, so it goes nowhere else.
    medium = Medium.EMAIL if delivery.kind == Delivery.Kind.LINK else delivery.medium
    return next((each for each in channels if each.medium == medium), channels[0])


def routes_for(delivery: Delivery) -> list[Channel]:
    """The channels to try, in turn. Once a post may have arrived, no other is used."""
    person = delivery.person
    if person is None or delivery.kind in ANSWERS or delivery.posted_at or delivery.lost_posts:
        channel = channel_of(delivery)
        return [channel] if channel.is_set_up() else []
    return routes_to(person)


def routes_to(person: Person) -> list[Channel]:
    def rank(channel: Channel) -> tuple[bool, bool]:
        is_preferred = person.prefers_email and channel.medium == Medium.EMAIL
        return bool(channel.problem_with(person)), not is_preferred

    return sorted(set_up(), key=rank)
