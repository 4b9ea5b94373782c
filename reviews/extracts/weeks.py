"""What one extract adds to those before it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import count

from programmes.scheduling.amend import differences
from programmes.scheduling.amendments import AddTask, Amendment, Rename, SetOwner
from programmes.scheduling.plan import Plan
from reviews import rules
from reviews.extracts.extract import Entry, Extract
from reviews.reader.interface import NoteToRead, Reader, ReadNote
from reviews.reader.known import Aliases, blocked_on, known_tasks
from reviews.rules import SITE, Fact, Kind, Outcome, Policy, State, Told

TAG_READER = "tag"


@dataclass(frozen=True, slots=True)
class Week:
    """One replayed reading: what was read, what it added, what was carried in, and the answer."""

    notes: list[tuple[Entry, ReadNote]]
    facts: list[Fact]
    carried: State
    told: Told
    outcome: Outcome


def read_entries(
    extract: Extract,
    reader: Reader,
    *,
    state: State | None = None,
    aliases: Aliases | None = None,
    day_first: bool = True,
) -> list[tuple[Entry, ReadNote]]:
    """Each entry with what it says. Only prose goes to `reader`.

    It is read against `state`, the programme's before this week, and the entries dated before it.
    """
    # The extract's table is the plan as already amended.
    plan, state = extract.plan, replace(state or State(), amendments=())
    read: dict[int, ReadNote] = {}
    uncounted: list[Fact] = []
    for at, entry in sorted(enumerate(extract.entries), key=lambda each: each[1].on):
        if entry.fact:
            read[at] = ReadNote((entry.fact,), (), TAG_READER)
        else:
            state, uncounted = rules.advance(plan, state, uncounted), []
            note = NoteToRead(
                entry.text,
                entry.on,
                known_tasks(plan, state, entry.on, aliases or {}),
                store=extract.store,
                day_first=day_first,
                is_site_blocked=SITE in blocked_on(state, entry.on),
                reference=extract.reference,
            )
            read[at] = reader.read(note)
        uncounted += read[at].facts
    return [(entry, read[at]) for at, entry in enumerate(extract.entries)]


def news(
    previous: Extract | None,
    current: Extract,
    entry_facts: Sequence[Fact],
    *,
    state: State | None = None,
) -> list[Fact]:
    """The week's facts in order of arrival: the table's changes, the entries, then the header's.

    `state` is the one that the previous reading carried. With it, a header that has only now
    caught up with an earlier entry is known for a repeat, even if that entry was prose. A first
    extract adds nothing to its entries: its `plan` is the baseline.
    """
    if previous is None:
        return list(entry_facts)
    state = state or _state_from_tags(previous)
    return [
        *_table_news(previous, current, entry_facts),
        *entry_facts,
        *_target_news(previous, current, entry_facts, state),
        *_manager_news(previous, current, entry_facts, state),
    ]


def replay(extracts: Iterable[Extract], reader: Reader) -> Iterator[Outcome]:
    """One programme's readings, in review-date order, with no database."""
    return (week.outcome for week in replay_weeks(extracts, reader))


def replay_weeks(extracts: Iterable[Extract], reader: Reader) -> Iterator[Week]:
    """As `replay`, with the working. A week's prose is read only when that week is asked for."""
    weeks = sorted(extracts, key=lambda extract: extract.review_date)
    if not weeks:
        return
    plan = weeks[0].plan
    state = opening = rules.opening_state(plan, manager=weeks[0].manager)
    told = Told()
    history: list[Fact] = []
    note_ids = count(1)
    for previous, current in zip([None, *weeks], weeks, strict=False):
        notes = read_entries(current, reader, state=state)
        # As in the database, the facts of one entry count together.
        said = [
            replace(fact, note_id=note_id)
            for (_, note), note_id in zip(notes, note_ids, strict=False)
            for fact in note.facts
        ]
        facts = news(previous, current, said, state=state)
        history += facts
        before, state = state, rules.advance(plan, opening, history)
        judgement = rules.review(plan, before, state, told, current.review_date, Policy())
        yield Week(notes, facts, before, told, judgement.outcome)
        told = judgement.told


def _state_from_tags(extract: Extract) -> State:
    opening = rules.opening_state(extract.plan, manager=extract.manager)
    return rules.advance(extract.plan, opening, [e.fact for e in extract.entries if e.fact])


def _table_news(previous: Extract, current: Extract, entry_facts: Sequence[Fact]) -> Iterator[Fact]:
    # The entries speak of this week's table, so it is amended before they count, though never
    # before last week's was. Only a new row goes back as far as a late entry needs it to.
    earliest = min((fact.on for fact in entry_facts), default=current.review_date)
    for amendment in differences(previous.plan, current.plan):
        if not _only_changes_case(amendment, previous.plan):
            on = earliest if isinstance(amendment, AddTask) else max(earliest, previous.review_date)
            yield Fact(Kind.PLAN_AMENDED, on, amendment=amendment)


def _only_changes_case(amendment: Amendment, plan: Plan) -> bool:
    if isinstance(amendment, Rename) and (task := plan.task(amendment.task)):
        return _same(task.name, amendment.name)
    if isinstance(amendment, SetOwner) and (task := plan.task(amendment.task)):
        return _same(task.owner, amendment.owner)
    return False


def _target_news(
    previous: Extract, current: Extract, entry_facts: Sequence[Fact], state: State
) -> Iterator[Fact]:
    printed = current.target_date
    known = _targets(state.moved_to_date or previous.target_date, entry_facts)
    if printed != previous.target_date and printed not in known:
        quote = f"Target date: {printed}"
        yield Fact(Kind.DATE_MOVED, current.review_date, date=printed, quote=quote)


def _targets(target_date: date, facts: Sequence[Fact]) -> Iterator[date]:
    """The target at the start of the week, and after each entry that moves it."""
    yield target_date
    for fact in sorted(facts, key=lambda fact: fact.on):
        if fact.kind == Kind.DATE_MOVED:
            target_date = fact.date or target_date + timedelta(fact.days or 0)
            yield target_date


def _manager_news(
    previous: Extract, current: Extract, entry_facts: Sequence[Fact], state: State
) -> Iterator[Fact]:
    named = [fact.name for fact in entry_facts if fact.kind == Kind.MANAGER]
    if not any(_same(current.manager, name) for name in (previous.manager, state.manager, *named)):
        quote = f"Programme manager: {current.manager}"
        yield Fact(Kind.MANAGER, current.review_date, name=current.manager, quote=quote)


def _same(one: str, other: str) -> bool:
    return one.casefold() == other.casefold()
