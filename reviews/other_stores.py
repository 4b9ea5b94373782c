"""A note typed under one store must not carry another's news, which would count on the first."""

import re
from dataclasses import replace

from django.db.models import Q, QuerySet
from django.utils.text import Truncator

from programmes.access import Actor, joined_by, visible_to
from programmes.models import Person, Programme
from programmes.refusals import Refused
from reviews.models import Note, Source
from reviews.queries.stores import plan_words, secrets_known_to, store_of, stores_of
from reviews.reader.interface import Ask, Option, ReadNote, Unclear
from reviews.reader.text import Span
from reviews.rules import Fact
from reviews.splitting.names import Names
from reviews.splitting.parts import Part, split


def refuse_news_of_others(text: str, programme: Programme, writer: Actor) -> None:
    """It quotes the writer's words and names no other store, since they may be a contractor."""
    parts = _parts_of_others(text, programme, writer)
    if other := next((part for part in parts if part.store), None):
        raise Refused(
            f"Nothing was saved. {_quoted(other)} is under another store's name, and this note is "
            f"for {programme.store}. Send each store's news by itself."
        )
    if parts:
        raise Refused(
            f"Nothing was saved. {_quoted(parts[0])} may be about another store. If it is all "
            f"about this one, begin your note with “{programme.store}:” and send it again."
        )


def asking_about_others(read: ReadNote, note: Note) -> ReadNote:
    """A program cannot reword what it relays, so there such news is asked about, not refused."""
    if note.source != Source.API or not read.facts:
        return read
    writer = note.author and (note.author.user or note.author)
    parts = _parts_of_others(note.text, note.programme, writer)
    theirs = [
        span
        for part in parts
        for line in part.text.splitlines()
        for span in _spans(line, note.text)
    ]

    def is_theirs(fact: Fact) -> bool:
        quoted = _spans(fact.quote, note.text) or [Span(0, len(note.text))]
        return any(span.overlaps(other) for span in quoted for other in theirs)

    held = [fact for fact in read.facts if is_theirs(fact)]
    return replace(
        read,
        facts=tuple(fact for fact in read.facts if fact not in held),
        asks=(*read.asks, *(_ask_which_store(fact, note.programme) for fact in held)),
    )


def _parts_of_others(text: str, programme: Programme, writer: Actor) -> list[Part]:
    """What is under another store's name and, unless this one's heads the note, what may be."""
    here = store_of(programme)
    own = Names(text, [here], here).found
    is_headed = bool(own) and not any(map(str.isalnum, text[: own[0].start]))
    return [
        part
        for part in split(text, stores_of(_known_to(writer)), setting=here, task_words=plan_words)
        if part.store not in (None, here) or (set(part.likely) - {here} and not is_headed)
    ]


def _spans(words: str, text: str) -> list[Span]:
    return [Span(*found.span()) for found in re.finditer(re.escape(words), text)] if words else []


def _ask_which_store(fact: Fact, programme: Programme) -> Ask:
    text = (
        f"This may be another store's news, so it was not recorded. Is it about {programme.store}?"
    )
    options = (Option("Yes, record it here", (fact,)), Option("No, it is another store's"))
    return Ask(Unclear.MEANING, text, fact.quote, options, draft=fact)


def _known_to(writer: Actor) -> QuerySet[Programme]:
    if not isinstance(writer, Person):
        return visible_to(writer)
    # An email's link does not carry an administrator's rights.
    theirs = Q(pk__in=joined_by(writer)) | Q(pk__in=secrets_known_to(writer))
    return Programme.objects.filter(Q(confidential=False) | theirs)


def _quoted(part: Part) -> str:
    return f"“{Truncator(' '.join(part.text.split())).chars(80)}”"
