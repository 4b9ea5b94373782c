"""Which programme each part of a message belongs to, by its words and by where it was written."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from zoneinfo import ZoneInfo

from django.utils import timezone

from programmes.models import Programme
from reviews.models.notes import NoteLink
from reviews.queries.stores import plan_words, store_of
from reviews.splitting.names import Store
from reviews.splitting.parts import EITHER, Part, split
from reviews.splitting.usage import without_secrets
from reviews.splitting.words import is_a_cover, is_small_talk
from slackbot.said import Said, Words

# The reader knows this line, and reads on past it.
FORWARDED = "\n\nForwarded message:\n"
WHOSE_FILE = "I cannot tell which store the file goes with."

Setting = Sequence[Programme | None]


@dataclass(frozen=True)
class Portion:
    """What will be one note. With no `programme`, its writer is asked first."""

    text: str
    written_at: datetime
    programme: Programme | None
    links: tuple[NoteLink, ...] = ()
    likely: tuple[int, ...] = ()
    doubt: str = ""

    @property
    def written_date(self) -> date:
        zone = ZoneInfo(self.programme.time_zone) if self.programme else None
        return timezone.localdate(self.written_at, zone)


def portions_of(said: Said, stores: Sequence[Store], setting: Setting) -> list[Portion]:
    """Words that only name a programme give one portion, with no text."""
    if not said.forwards:
        return _portions(said.own, stores, setting)
    # The channel that a message was forwarded from says what it is about, as a comment may.
    visible = {store.id for store in stores}
    sources = Programme.objects.exclude(slack_channel="")
    by_channel = {
        programme.slack_channel: programme
        for programme in sources.filter(slack_channel__in=[each.channel for each in said.forwards])
        if programme.pk in visible
    }
    comment = _portions(said.own, stores, [*setting, *by_channel.values()])
    named = [each.programme for each in _portions(said.own, stores, []) if each.programme]
    # A comment that speaks of another store unsettles the thread's.
    doubts = [None for each in comment if each.programme is None and each.doubt]
    portions = [each for each in comment if each.links or not is_small_talk(each.text)]
    for words in said.forwards:
        source = [by_channel[words.channel]] if words.channel in by_channel else []
        for portion in _portions(words, stores, [*named, *source, *setting, *doubts]):
            _add(portions, portion)
    return portions


def _portions(words: Words, stores: Sequence[Store], setting: Setting) -> list[Portion]:
    candidates = list(dict.fromkeys(setting))
    here = store_of(candidates[0]) if len(candidates) == 1 and candidates[0] else None
    parts = split(words.text, stores, setting=here, task_words=plan_words)
    secret = next((each for each in candidates if each and each.confidential), None)
    if secret and not here:
        parts = _unless_news_of(store_of(secret), parts, words.text, stores)
    programmes = Programme.objects.in_bulk([part.store.id for part in parts if part.store])
    around = tuple(each.pk for each in candidates if each)
    portions = [
        Portion(
            part.text,
            words.written_at,
            programmes[part.store.id] if part.store else None,
            likely=(*(store.id for store in part.likely), *around),
            doubt=part.doubt,
        )
        for part in parts
    ]
    first = portions[0]
    if len(parts) == 1 and not _names_a_secret(words.files, parts[0].store, stores):
        return [replace(first, links=(*words.files, *words.original))]
    if words.files:
        likely = (*programmes, *around)
        portions.append(Portion("", words.written_at, None, words.files, likely, WHOSE_FILE))
    return [each for each in portions if each.text or each.links] or [first]


def _unless_news_of(
    secret: Store, parts: Sequence[Part], text: str, stores: Sequence[Store]
) -> list[Part]:
    """Where a closure may be the subject, others get only what they would in its own thread."""
    cautious = split(text, stores, setting=secret, task_words=plan_words)
    return [
        part
        if part.store is None or part.store == secret or part in cautious or not part.text
        else Part(text if len(parts) == 1 else part.text, None, (secret, part.store), EITHER)
        for part in parts
    ]


def _names_a_secret(
    files: Iterable[NoteLink], store: Store | None, stores: Sequence[Store]
) -> bool:
    """A file's name is part of its address, where it cannot be hidden."""
    names = "\n".join(f"{file['name']} {file['url'].rpartition('/')[2]}" for file in files)
    return bool(store and names and without_secrets(names, store, stores) != names)


def _add(portions: list[Portion], forward: Portion) -> None:
    """A forward joins what is said of it, unless that is news of another day."""
    for at, earlier in enumerate(portions):
        is_same_place = (earlier.programme, earlier.doubt) == (forward.programme, forward.doubt)
        is_same_time = earlier.written_date == forward.written_date or is_a_cover(earlier.text)
        if is_same_place and is_same_time and (forward.programme or FORWARDED not in earlier.text):
            portions[at] = replace(
                forward,
                text=FORWARDED.join(filter(None, [earlier.text, forward.text])),
                links=(*earlier.links, *forward.links),
                likely=(*earlier.likely, *forward.likely),
            )
            return
    portions.append(forward)
