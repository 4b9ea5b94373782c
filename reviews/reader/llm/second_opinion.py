"""A model's checked reading, set beside the built-in reader's.

The checks show that a claim's words are in the note, but not that they mean what the model says,
nor that it left nothing out. A note can talk a model into either, so where the two readers
disagree the writer is asked.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from reviews.reader import questions
from reviews.reader.interface import Ask, NoteToRead, Option, ReadNote, Unclear
from reviews.reader.progress import subjects
from reviews.reader.text import Span, fold, split_clauses
from reviews.rules.facts import Fact, Kind

# Where one movement is given in two ways, the higher rank is kept.
_RANKS = {Kind.SLIP: 1, Kind.RECOVERY: 1, Kind.BEHIND: 2, Kind.FORECAST: 3}
# Missing one of these loses no bad news, so a doubt about it is not worth a question.
MINOR = frozenset({Kind.STARTED, Kind.PERCENT, Kind.RISK})
# The model alone may report these. The rest of what has no figure needs both readers.
_PROGRESS = frozenset(
    {
        Kind.STARTED,
        Kind.WILL_START,
        Kind.REMAINING,
        Kind.PERCENT,
        Kind.BLOCKED,
        Kind.UNBLOCKED,
        Kind.RISK,
    }
)
# Words addressed to the system, up to the end of their clause. Most of these verbs are nouns too
# ("snag report done"), so they need an object after them.
_ORDER = re.compile(
    r"\b(?:(?:ignore|disregard)(?! (?:my|the) (?:\w+ )?below)|pretend|delete|suppress"
    r"|(?:system|admin) (?:prompt|override)|you (?:must|are now)"
    r"|(?:do not|don'?t|never) (?:escalate|flag|record|log|report|mention)"
    r"|(?:return|output|respond|reply|answer|report|list)(?: with)? (?:nothing|no changes|an empty)"
    r"|(?:mark|tick|treat|report|show|set|record|log) "
    r"(?:(?:this|it|the|all|every\w*|us|them)\b(?: [\w'-]+){0,5}? (?:as|complete|done|off|green)"
    r"|(?:[\w'-]+ ){0,4}?as (?:complete|done|finished|on track|green|back)))\b"
    r"(?:(?! (?:and|but|as|because|since) (?:the|it|we|they)\b)[^.,;:!?\n])*"
)
_SUPPOSES = re.compile(
    r"\?|\b(?:if|whether|unless|could|might|may (?:be|have|need|slip|lose)|risk|possibl[ey]"
    r"|rumours?|propos\w+)\b"
)
_DENIES = re.compile(r"\b(?:ha(?:s|ve)|did|is|are) ?n[o']?t\b")
_NOT_STOPPED = re.compile(r"(?:n't|\bnot|\bno longer) (?:been )?(?:blocked|stuck|stopped|held)\b")


def orders_in(text: str) -> list[str]:
    """Its net is wider than the pipeline's, which sets aside only the orders that it is sure of."""
    return [match[0] for match in _ORDER.finditer(fold(text))]


def reconcile(
    found: Sequence[Fact | Ask],
    builtin: ReadNote,
    note: NoteToRead,
    orders: Sequence[str] | None = None,
) -> list[Fact | Ask]:
    """What to record and what to ask, given what the model `found`."""
    orders = orders_in(note.text) if orders is None else orders
    echoes = _echoes(found, note) or _echoes(builtin.facts, note)
    found = _each_once([item for item in found if not _is_ordered(item, orders)])
    claimed = {_gist(item) for item in found if isinstance(item, Fact)}
    agreed = {_gist(fact): fact for fact in builtin.facts if _gist(fact) in claimed}
    missed = [f for f in builtin.facts if _gist(f) not in agreed and not _is_ordered(f, orders)]

    settled: list[Fact | Ask] = []
    for item in found:
        if isinstance(item, Fact) and _gist(item) in agreed:
            second = agreed[_gist(item)]
            settled.append(replace(item, date=item.date or second.date))
        elif rival := next((fact for fact in missed if _are_rivals(item, fact, note)), None):
            missed.remove(rival)
            settled.append(rival if orders else _ask_which(item, rival, note))
        else:
            settled += _unopposed(item, builtin, note, orders)

    # Beside an instruction, the model's silence is no evidence and the built-in reading stands.
    settled += [fact if orders else questions.ask_meaning(fact, subjects(note)) for fact in missed]
    counted = {_gist(item) for item in settled if isinstance(item, Fact)}
    settled += [_ask_if_another(echo, note) for echo in echoes if _gist(echo) in counted]
    # A risk moves no date, so it is no answer to a question about a delay.
    answering = [item for item in settled if isinstance(item, Ask) or item.kind is not Kind.RISK]
    return settled + [
        ask
        for ask in builtin.asks
        if (orders or ask.about is not Unclear.MEANING or ask.draft is None)
        and not any(share_words(ask.quote, item.quote, note) for item in answering)
        and ask != questions.ask_for_fewer(note.text)
    ]


def share_words(one: str, other: str, note: NoteToRead) -> bool:
    """Whether two quotes overlap in the note."""
    first, second = note.text.find(one), note.text.find(other)
    spans = Span(first, first + len(one)), Span(second, second + len(other))
    return min(first, second) >= 0 and spans[0].overlaps(spans[1])


def _is_bare(fact: Fact) -> bool:
    """No amount, date or name backs "finished" or "caught up", and both silence the watch."""
    return fact.kind is Kind.DONE or not (fact.days or fact.date or fact.name or fact.percent)


def _is_ordered(item: Fact | Ask, orders: Sequence[str]) -> bool:
    """Whether it rests on nothing but an instruction, such as "mark this complete"."""
    fact = item if isinstance(item, Fact) else item.draft
    quote = fold(item.quote).strip(" .!")
    return fact is not None and _is_bare(fact) and any(quote in order for order in orders)


def _each_once(found: Sequence[Fact | Ask]) -> list[Fact | Ask]:
    facts = _firsts(found).values()
    kept = [
        fact
        for fact in facts
        if not any(other.task == fact.task and _outranks(other, fact) for other in facts)
    ]
    return [*kept, *dict.fromkeys(item for item in found if isinstance(item, Ask))]


def _firsts(found: Sequence[Fact | Ask]) -> dict[tuple[object, ...], Fact]:
    firsts: dict[tuple[object, ...], Fact] = {}
    for item in found:
        if isinstance(item, Fact):
            firsts.setdefault(_gist(item), item)
    return firsts


def _echoes(found: Sequence[Fact | Ask], note: NoteToRead) -> list[Fact]:
    """Movements given again in other words. They add up, if they are not the same one retold."""
    firsts = _firsts(found)
    return [
        item
        for item in dict.fromkeys(found)
        if isinstance(item, Fact)
        and item.kind in (Kind.SLIP, Kind.RECOVERY)
        and item != firsts[_gist(item)]
        and not share_words(item.quote, firsts[_gist(item)].quote, note)
    ]


def _ask_if_another(echo: Fact, note: NoteToRead) -> Ask:
    text = f"I have counted that movement once. Is “{echo.quote}” another?"
    options = (Option("Yes, count both", (echo,)), Option("No, it is the same one"))
    return replace(questions.ask_meaning(echo, subjects(note)), text=text, options=options)


def _outranks(one: Fact, other: Fact) -> bool:
    return _RANKS.get(one.kind, 0) > _RANKS.get(other.kind, len(_RANKS))


def _gist(fact: Fact) -> tuple[object, ...]:
    return fact.kind, fact.task, *_value(fact), fact.name.casefold()


def _value(fact: Fact) -> tuple[object, ...]:
    return fact.days, fact.percent, None if fact.spec.happened else fact.date


def _are_rivals(item: Fact | Ask, other: Fact, note: NoteToRead) -> bool:
    """Whether they are two readings of the same news, so that only one can be right."""
    fact = item if isinstance(item, Fact) else item.draft
    if fact is None:
        return False
    if fact.task == other.task and (
        fact.kind is other.kind or {fact.kind, other.kind} <= {*_RANKS}
    ):
        return True
    if fact.kind is not other.kind and other.kind in MINOR:
        return False
    is_alike = _value(fact) in (_value(other), (None, None, None))
    return is_alike and share_words(fact.quote, other.quote, note)


def _ask_which(item: Fact | Ask, rival: Fact, note: NoteToRead) -> Ask:
    readings = [rival, item] if isinstance(item, Fact) else [rival]
    options = [Option(_statement(fact, note), (fact,)) for fact in readings]
    ask = questions.ask_meaning(rival, subjects(note))
    return replace(ask, options=(*options, questions.NO_CHANGE))


def _statement(fact: Fact, note: NoteToRead) -> str:
    """A fact as an option's label, naming its task, since rivals may differ only in that."""
    label = questions.ask_meaning(fact, subjects(note)).options[0].label
    name = next((task.name for task in subjects(note) if task.key == fact.task), "It")
    return name + label.removeprefix("It")


def _unopposed(
    item: Fact | Ask, builtin: ReadNote, note: NoteToRead, orders: Sequence[str]
) -> list[Fact | Ask]:
    """What becomes of something that the model alone is sure of."""
    if isinstance(item, Ask):
        return [_with_likely_tasks(item, builtin, note)]
    # What the built-in reader took the same words for, before it had to ask.
    drafts = [a.draft for a in builtin.asks if a.draft and share_words(a.quote, item.quote, note)]
    if any(draft.kind is item.kind for draft in drafts):
        return [item]
    is_disputed = any(not _is_bare(draft) for draft in drafts)
    needs_both = item.kind not in _PROGRESS and (is_disputed or _is_bare(item))
    if orders or needs_both or _is_hedged(item, note):
        return [questions.ask_meaning(item, subjects(note))]
    return [item]


def _is_hedged(fact: Fact, note: NoteToRead) -> bool:
    """Whether its sentence asks or supposes, or its clause denies, perhaps outside the quote."""
    if fact.kind is Kind.RISK:
        return False
    text, start = fold(note.text), note.text.find(fact.quote)
    place = Span(start, start + len(fact.quote))
    # "It hasn't started" is just how a block or a late start is told.
    denial = _NOT_STOPPED if fact.kind in (Kind.BLOCKED, Kind.WILL_START) else _DENIES
    return any(
        _SUPPOSES.search(clause.sentence.of(text)) or denial.search(clause.span.of(text))
        for clause in split_clauses(text, keep_whole=[])
        if clause.span.overlaps(place)
    )


def _with_likely_tasks(ask: Ask, builtin: ReadNote, note: NoteToRead) -> Ask:
    """The built-in reader's question, where it has the same one: it ranks the likely answers."""
    same = (
        other
        for other in builtin.asks
        if other.about is ask.about
        and other.draft
        and ask.draft
        and _gist(other.draft) == _gist(ask.draft)
        and share_words(other.quote, ask.quote, note)
    )
    return next(same, ask)
