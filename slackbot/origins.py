"""Where in Slack a note was written: what that says of it, and where its reply goes."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet

from programmes.models import Programme
from reviews.models import Delivery, Escalation, Note
from slackbot.accounts import Sender
from slackbot.models import Draft

# For this long, a direct message on a programme may be the answer to an escalation.
RECENT = timedelta(days=7)
# A message may make this many notes and drafts.
MOST_PARTS = 30


@dataclass(frozen=True)
class Origin:
    # The same for every copy of one request.
    key: str
    # Empty for a message to the app.
    channel: str = ""
    # Empty for a command or a shortcut, which has a response URL instead.
    ts: str = ""
    thread_ts: str = ""
    response_url: str = ""

    @property
    def is_direct(self) -> bool:
        return bool(self.ts) and not self.channel

    @property
    def direct_thread_ts(self) -> str:
        """The thread for an answer that only the writer is to see."""
        return self.thread_ts if self.is_direct else ""

    def thread_in_channel(self, programme: Programme) -> str:
        """The thread in which news of this programme may be answered for all to see, if any."""
        is_its_own = self.ts and self.channel and self.channel == programme.slack_channel
        return (self.thread_ts or self.ts) if is_its_own and not programme.confidential else ""


def message_key(conversation: str, ts: str) -> str:
    return f"slack:message:{conversation}:{ts}"


def part_keys(key: str) -> list[str]:
    return [key, *(f"{key}:{number}" for number in range(2, MOST_PARTS + 1))]


def notes_with(keys: list[str]) -> QuerySet[Note]:
    # The exclusion matches the constraint's condition, which lets the look-up use its index.
    return Note.objects.exclude(request_key="").filter(request_key__in=keys)


def is_taken(key: str) -> bool:
    """A message's first part has its own key."""
    return notes_with([key]).exists() or Draft.objects.filter(request_key=key).exists()


def programme_of(channel: str, programmes: QuerySet[Programme]) -> Programme | None:
    return programmes.filter(slack_channel=channel).first() if channel else None


def settings_of(sender: Sender, origin: Origin) -> list[Programme | None]:
    """What its channel or its thread is about. `None` stands for a part not yet assigned."""
    if origin.channel:
        # A guest who was asked about one task may answer in its thread, and nowhere else.
        allowed = sender.answerable if _posts(sender, origin).exists() else sender.programmes
        here = programme_of(origin.channel, allowed)
        return [here] if here else []
    if not origin.thread_ts:
        return []
    root = origin.key.removesuffix(origin.ts) + origin.thread_ts
    about = Q(pk__in=_posts(sender, origin).values("programme"))
    check_ins = _posts(sender, origin).filter(kind=Delivery.Kind.TASK_LIST)
    about |= Q(pk__in=check_ins.values("covers"))
    about |= Q(pk__in=notes_with(part_keys(root)).values("programme"))
    waiting = Draft.objects.waiting().filter(request_key__in=part_keys(root))
    return [*sender.answerable.filter(about), *([None] if waiting.exists() else [])]


def is_reply_to_the_app(event_channel: str, thread_ts: str, slack_id: str) -> bool:
    """In a programme's channel: under one of its posts, or its answer to this same writer."""
    in_channel = Delivery.objects.filter(
        programme__slack_channel=event_channel, channel=event_channel
    )
    theirs = Q(thread_ts=thread_ts, note__author__slack_id=slack_id)
    return bool(thread_ts) and in_channel.filter(Q(ts=thread_ts) | theirs).exists()


def is_between_people(sender: Sender, origin: Origin) -> bool:
    """Whether a reply in this thread is passed on, so that a question in it is not for the app."""
    passed_on = Q(kind=Delivery.Kind.RELAY) | Q(role=Delivery.Role.COPY, escalation__isnull=False)
    return origin.is_direct and _posts(sender, origin).filter(passed_on).exists()


def escalations_in(
    sender: Sender, origin: Origin, programme: Programme, at: datetime
) -> list[Escalation]:
    """Those in its thread or, for a direct message outside one, those of the week before `at`."""
    if origin.is_direct and not origin.thread_ts:
        posts = recent_escalations(sender, at)
    else:
        posts = _posts(sender, origin)
    raised = Escalation.objects.filter(programme=programme, pk__in=posts.values("escalation"))
    return list(raised.select_related("programme"))


def thread_of(sender: Sender, origin: Origin, programme: Programme) -> list[Delivery]:
    """The app's messages about this programme in its thread, oldest first."""
    return list(_posts(sender, origin).filter(programme=programme))


def recent_escalations(sender: Sender, at: datetime) -> QuerySet[Delivery]:
    return sender.person.deliveries.filter(sent_at__range=(at - RECENT, at)).exclude(
        escalation=None
    )


def _posts(sender: Sender, origin: Origin) -> QuerySet[Delivery]:
    """The app's messages in its thread."""
    if not origin.thread_ts:
        return Delivery.objects.none()
    to = Q(channel=origin.channel) if origin.channel else Q(person=sender.person)
    return Delivery.objects.filter(to, Q(ts=origin.thread_ts) | Q(thread_ts=origin.thread_ts))
