"""What someone typed: its words without Slack's markup, and the programme that it begins with."""

import re
from dataclasses import dataclass, field

from django.db.models import QuerySet

from programmes.formats.text import storable
from programmes.models import Person, Programme
from reviews.queries.stores import stores_of
from reviews.splitting.names import Fit, Names, too_many_fit
from reviews.splitting.sentences import opening_of, sentences_of
from reviews.splitting.words import TOKEN

MARKUP = re.compile(r"<([^<>|\s]+)(?:\|([^<>]*))?>")
MOST_LIKELY = 10


@dataclass(frozen=True)
class Named:
    """The programme that a text begins with and the rest of the text, or else why it is unsure."""

    programme: Programme | None
    rest: str
    doubt: str = ""
    likely: list[Programme] = field(default_factory=list)


def plain_words(text: str, *, has_database: bool = True) -> str:
    """Undo Slack's escaping, and write mentions and links as they looked to the writer."""
    text = MARKUP.sub(lambda markup: _as_seen(markup, has_database), storable(text))
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def programme_named(text: str, programmes: QuerySet[Programme]) -> Named:
    """Look for a reference, or a running store, at the start of a text.

    One that is not among `programmes` gets the same answer whether or not it exists.
    """
    if (first := TOKEN.search(text)) is None:
        return Named(None, text)
    names = Names(text, stores_of(programmes))
    opening = opening_of(text, next(sentences_of(text, names.found)))
    if opening is None or opening.names[0].start != first.start():
        typed, is_of_a_series = names.unknown_reference(first.start())
        return Named(None, text, f"I cannot find {typed}." if is_of_a_series else "")
    name, rest = opening.names[0], text[opening.rest :].strip()
    ids = [each.id for each in opening.stores if each.is_running or name.fit == Fit.REFERENCE]
    found = list(Programme.objects.filter(pk__in=ids[:MOST_LIKELY]))
    # Part of a name could be the note's first word, unless a colon or the end sets it apart.
    if not found or (name.fit == Fit.PART and not opening.is_set_apart):
        return Named(None, text, likely=found)
    if len(ids) > 1:
        typed = text[name.start : opening.names[-1].end]
        return Named(None, rest, too_many_fit(len(ids), typed), found)
    return Named(found[0], rest)


def _as_seen(markup: re.Match[str], has_database: bool) -> str:
    target, label = markup[1], markup[2]
    if target.startswith("@"):
        can_look = has_database and target[1:]
        person = Person.objects.filter(slack_id=target[1:]).first() if can_look else None
        return person.name if person else f"@{label or target[1:]}"
    if target.startswith("#"):
        return f"#{label or target[1:]}"
    return label or re.sub("^!", "@", target)
