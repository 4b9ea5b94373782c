"""What someone typed: its words without Slack's markup, and the programme that it names."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice, takewhile

from django.db.models import QuerySet, Value
from django.db.models.functions import Lower

from programmes.models import Person, Programme, Task
from reviews.actions.changes import ENDED

MARKUP = re.compile(r"<([^<>|\s]+)(?:\|([^<>]*))?>")
WORD = re.compile(r"[^\W_]+")
REFERENCE = re.compile(r"\w(?:[\w.-]*\w)?")
NUMBERED = re.compile(r"\W*([^\W\d_]+)[-_. ]?0*(\d{1,9})(?![\w-])")
LIKE_A_REFERENCE = re.compile(r"[^\W\d_]+-\d+(?![\w-])")
# A store may be called by what comes before any of these: "Larkmead, unit 23 (convenience)".
STORE_DETAIL = re.compile(r"[,(:/]| [-–—] ")
DASHES = str.maketrans("‐‑‒–—−", "------")
AFTER_A_NAME = " \t\n:,;.-–—*_`\"'”’)]"
MOST_WORDS = 30


@dataclass(frozen=True)
class Named:
    """The programme that a text begins with and the rest of the text, or else why it is unsure."""

    programme: Programme | None
    rest: str
    doubt: str = ""
    likely: list[Programme] = field(default_factory=list)
    # The name is one word or number, with which a note about something else might begin.
    is_loose: bool = False

    def within(self, setting: Programme | None, text: str) -> "Named":
        """As understood in a channel or a thread that is about `setting`."""
        if setting is None or self.doubt:
            return self
        if self.programme is None:
            first = LIKE_A_REFERENCE.match(text.translate(DASHES))
            if first and not _is_part_of(setting, first[0]):
                return Named(None, text, f"I cannot find {first[0]}.", [setting])
            return Named(setting, text)
        if self.is_loose and self.programme != setting:
            return Named(None, text, "It could be about either.", [setting, self.programme])
        return self


def plain_words(text: str) -> str:
    """Undo Slack's escaping, and write mentions and links as they looked to the writer."""
    text = MARKUP.sub(_as_seen, text.replace("\0", ""))
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def programme_named(text: str, programmes: QuerySet[Programme]) -> Named:
    """Look for a reference, and then a store, at the start of a text.

    One that is not among `programmes` gets the same answer whether or not it exists.
    """
    first = REFERENCE.search(text.translate(DASHES))
    if first is None:
        return Named(None, text)
    exact = programmes.alias(lower=Lower("reference")).filter(lower=Lower(Value(first[0])))
    if programme := exact.first():
        return Named(programme, _after(text, first.end()), is_loose=first[0].isalnum())
    rows = list(programmes.values_list("pk", "reference", "store", "status"))
    running = [(pk, store) for pk, _, store, status in rows if status not in ENDED]
    return (
        _by_loose_reference(text, [(pk, reference) for pk, reference, *_ in rows])
        or _by_store(text, running)
        or Named(None, text)
    )


def mentioned(text: str, programmes: QuerySet[Programme]) -> list[Programme]:
    """The running programmes whose reference or store comes anywhere in a text."""
    words = f" {' '.join(_words(text))} "
    rows = programmes.exclude(status__in=ENDED).values_list("pk", "reference", "store")
    return _programmes(
        pk
        for pk, reference, store in rows
        if any(f" {' '.join(_words(name))} " in words for name in (reference, _short(store)))
    )


def _is_part_of(programme: Programme, name: str) -> bool:
    tasks = Task.objects.filter(baseline__programme=programme, key__iexact=name)
    return name.casefold() == programme.reference.casefold() or tasks.exists()


def _by_loose_reference(text: str, references: list[tuple[int, str]]) -> Named | None:
    """As in "prg 42" for PRG-0042."""
    typed = NUMBERED.match(text.translate(DASHES))
    if typed is None:
        return None
    same_series = {
        pk: known[2]
        for pk, reference in references
        if (known := NUMBERED.fullmatch(reference)) and known[1].casefold() == typed[1].casefold()
    }
    if not same_series:
        return None
    found = _programmes(pk for pk, number in same_series.items() if number == typed[2])
    if len(found) == 1:
        return Named(found[0], _after(text, typed.end()))
    return Named(None, text, f"I cannot find {typed[0].strip()}.", found)


def _by_store(text: str, stores: list[tuple[int, str]]) -> Named | None:
    spans = list(islice(WORD.finditer(text), MOST_WORDS))
    typed = [_fold(span[0]) for span in spans]
    matches = []
    for pk, store in stores:
        words = _words(store)
        if shared := sum(takewhile(bool, map(str.__eq__, typed, words))):
            short = len(_words(_short(store)))
            whole = len(words) if shared == len(words) else short if shared >= short else 0
            matches.append((pk, shared, whole))
    if not matches:
        return None

    most = max((shared, bool(whole)) for _, shared, whole in matches)
    best = [(pk, whole) for pk, shared, whole in matches if (shared, bool(whole)) == most]
    found = _programmes(pk for pk, _ in best)
    length = best[0][1] or most[0]
    end = spans[length - 1].end()
    # Part of a name could be the note's first word, unless a colon or the end sets it apart.
    is_set_apart = text[end:].lstrip()[:1] in (":", "")
    if not (best[0][1] or is_set_apart):
        return Named(None, text, likely=found)
    if len(best) > 1:
        return Named(None, _after(text, end), f"{len(best)} programmes fit “{text[:end]}”.", found)
    return Named(found[0], _after(text, end), is_loose=length == 1 and not is_set_apart)


def _programmes(ids: Iterable[int]) -> list[Programme]:
    return list(Programme.objects.filter(pk__in=list(islice(ids, 10))))


def _short(store: str) -> str:
    return STORE_DETAIL.split(store)[0]


def _after(text: str, end: int) -> str:
    return text[end:].lstrip(AFTER_A_NAME)


def _words(text: str) -> list[str]:
    return [_fold(word) for word in WORD.findall(text)]


def _fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _as_seen(markup: re.Match[str]) -> str:
    target, label = markup[1], markup[2]
    if target.startswith("@"):
        person = Person.objects.filter(slack_id=target[1:]).first() if target[1:] else None
        return person.name if person else f"@{label or target[1:]}"
    if target.startswith("#"):
        return f"#{label or target[1:]}"
    return label or re.sub("^!", "@", target)
