"""A note typed under one store must not carry another's news, which would count on the first."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace

from django.db.models import Q, QuerySet
from django.utils.text import Truncator

from programmes.access import Actor, joined_by, visible_to
from programmes.models import Person, Programme
from programmes.refusals import Refused
from reviews.models import Note, Source
from reviews.queries.stores import plan_words, secrets_known_to, store_of, stores_of
from reviews.reader.interface import Ask, Option, ReadNote, Unclear
from reviews.rules import Fact
from reviews.splitting.names import Names
from reviews.splitting.parts import Part, split

IN_DOUBT = "This may be about another store, and if so it must be posted there."


@dataclass
class _Division:
    own: list[Part] = field(default_factory=list)
    unsure: list[Part] = field(default_factory=list)
    others: list[Part] = field(default_factory=list)


def refuse_news_of_others(text: str, programme: Programme, writer: Actor) -> None:
    """It quotes the writer's words and names no other store, since they may be a contractor."""
    parts = _divide(text, programme, writer)
    if parts.others:
        raise Refused(
            f"Nothing was saved. {_quoted(parts.others[0])} is under another store's name, and "
            f"this note is for {programme.store}. Send each store's news by itself."
        )
    if parts.unsure:
        raise Refused(
            f"Nothing was saved. {_quoted(parts.unsure[0])} may be about another store. If it is "
            f"all about this one, begin your note with “{programme.store}:” and send it again."
        )


def read_own_news(note: Note, read: Callable[[Note], ReadNote]) -> ReadNote:
    """A program cannot reword what it relays, so there such news is asked about, not refused.

    Each side is read by itself, or the same news of two stores would be taken for one fact.
    """
    if note.source != Source.API:
        return read(note)
    parts = _divide(note.text, note.programme, note.author and (note.author.user or note.author))
    if not (parts.unsure or parts.others):
        return read(note)
    own = read(_with_only(parts.own, note))
    asks, passed_over = [*own.asks, *map(_ask_to_repost, parts.others)], [*own.passed_over]
    if parts.unsure:
        unsure = read(_with_only(parts.unsure, note))
        asks += [_ask_if_ours(fact, note.programme) for fact in unsure.facts]
        asks += map(_with_a_warning, unsure.asks)
        passed_over += map(_with_a_warning, unsure.passed_over)
    return replace(own, asks=tuple(asks), passed_over=tuple(passed_over))


def _divide(text: str, programme: Programme, writer: Actor) -> _Division:
    """Under this store's own heading, a mere mention of another raises no doubt."""
    here, division = store_of(programme), _Division()
    own = Names(text, [here], here).found
    is_headed = bool(own) and not any(map(str.isalnum, text[: own[0].start]))
    for part in split(text, stores_of(_known_to(writer)), setting=here, task_words=plan_words):
        if part.store not in (None, here):
            division.others.append(part)
        elif set(part.likely) - {here} and not is_headed:
            division.unsure.append(part)
        else:
            division.own.append(part)
    return division


def _known_to(writer: Actor) -> QuerySet[Programme]:
    if not isinstance(writer, Person):
        return visible_to(writer)
    # An email's link does not carry an administrator's rights.
    theirs = Q(pk__in=joined_by(writer)) | Q(pk__in=secrets_known_to(writer))
    return Programme.objects.filter(Q(confidential=False) | theirs)


def _with_only(parts: Sequence[Part], note: Note) -> Note:
    shorter = copy(note)
    shorter.text = "\n".join(part.text for part in parts)
    return shorter


def _ask_to_repost(part: Part) -> Ask:
    text = "This is under another store's name, so it was not read. Has it been posted there?"
    return Ask(Unclear.STORE, text, part.text, (Option("Yes, nothing changes here"),))


def _ask_if_ours(fact: Fact, programme: Programme) -> Ask:
    options = (Option("Yes, record it here", (fact,)), Option("No, it is another store's"))
    text = f"{IN_DOUBT} Is it about {programme.store}?"
    return Ask(Unclear.STORE, text, fact.quote, options, draft=fact)


def _with_a_warning(ask: Ask) -> Ask:
    return replace(ask, about=Unclear.STORE, text=f"{IN_DOUBT} {ask.text}")


def _quoted(part: Part) -> str:
    return f"“{Truncator(' '.join(part.text.split())).chars(80)}”"
