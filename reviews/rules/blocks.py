"""Opening and clearing blocks and risks, whatever the float method."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta

from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.plan import Task
from reviews.rules.facts import Fact, Kind, Unit
from reviews.rules.kinds import SITE
from reviews.rules.outcome import OpenBlock, OpenRisk, TaskPosition
from reviews.rules.state import Block, Risk, State

RISK_LIFE = timedelta(weeks=4)
SITE_NAME = "The site"

# From one day up to, but not including, another.
Span = tuple[date, date]


def blocked(state: State, fact: Fact) -> State:
    if (earlier := state.open_block(fact.task)) is None:
        block = Block(fact.task, fact.date or fact.on, reason=fact.reason)
        return replace(state, blocks=(*state.blocks, block))
    return _replaced(state, earlier, replace(earlier, reason=fact.reason or earlier.reason))


def unblocked(state: State, task: str, day: date) -> State:
    if (block := state.open_block(task)) is None:
        return state
    return _replaced(state, block, replace(block, until_date=max(day, block.first_lost_date)))


def site_slipped(state: State, fact: Fact, calendar: WorkCalendar) -> State:
    if not fact.days:
        return state
    return replace(state, blocks=(*state.blocks, Block(SITE, *days_before(fact, calendar))))


def days_before(fact: Fact, calendar: WorkCalendar) -> Span:
    """A slip of the whole site is a block over so many days before the report."""
    days = fact.days or 0
    if fact.unit == Unit.CALENDAR_DAYS:
        return fact.on - timedelta(days), fact.on
    last = calendar.add_working_days(fact.on, -1)
    return calendar.add_working_days(fact.on, -days), last + timedelta(1)


def at_risk(state: State, fact: Fact) -> State:
    return replace(state, risks=state.risks | {fact.task: Risk(fact.on, fact.reason)})


def without_risk(state: State, task: str) -> State:
    return replace(state, risks={key: risk for key, risk in state.risks.items() if key != task})


def ended(state: State, task: str) -> State:
    """A task that is no longer to be done is neither blocked nor at risk."""
    return without_risk(unblocked(state, task, state.today), task)


def settled_by(state: State, fact: Fact, task: Task) -> State:
    """Any news of a task closes its risk, and some news clears its block."""
    state = without_risk(state, task.key)
    if not fact.spec.clears_block or (block := state.open_block(task.key)) is None:
        return state
    day = fact.date if fact.spec.happened and fact.date else fact.on
    had_begun = state.start_of(task) or day < block.since_date
    return state if fact.kind == Kind.STARTED and had_begun else unblocked(state, task.key, day)


def stoppage_holds(task: Task) -> bool:
    return not (task.elapsed or task.fixed_length or task.off_site)


def spans_of(state: State, task: str) -> list[Span]:
    """The days blocked so far on a task, or on `SITE`. An open block ends on the day judged."""
    return [
        (each.first_lost_date, each.until_date or max(state.today, each.first_lost_date))
        for each in state.blocks
        if each.task == task
    ]


def spans_holding(state: State, task: Task) -> list[Span]:
    """As `spans_of`, by name or with the site. A day is lost once, however many blocks cover it."""
    return merged(
        spans_of(state, task.key) + (spans_of(state, SITE) if stoppage_holds(task) else [])
    )


def merged(spans: Iterable[Span]) -> list[Span]:
    found: list[Span] = []
    for first, stop in sorted(spans):
        if found and first <= found[-1][1]:
            found[-1] = found[-1][0], max(stop, found[-1][1])
        else:
            found.append((first, stop))
    return found


def within(spans: Iterable[Span], first: date, stop: date) -> tuple[Span, ...]:
    cut = ((max(first, start), min(stop, end)) for start, end in spans)
    return tuple((start, end) for start, end in cut if start < end)


def with_progress(
    position: TaskPosition, task: Task, state: State, due_to_start: date | None
) -> TaskPosition:
    """With its start and its blocks. A block holds it only from the day it was due to start."""
    started_date = state.start_of(task)
    position = replace(
        position,
        started_date=started_date,
        will_start_date=None if started_date or position.done else state.will_start.get(task.key),
    )
    if not state.blocks:
        return position
    block, finish_date = state.open_block(task.key), position.finish_date
    site = state.open_block(SITE) if stoppage_holds(task) and not position.done else None
    if due_to_start and finish_date:
        if site and due_to_start <= state.today and finish_date >= site.first_lost_date:
            block = block or site
        spans = within(spans_holding(state, task), due_to_start, finish_date + timedelta(1))
        position = replace(position, blocked_spans=spans)
    return replace(position, blocked_since_date=block.since_date) if block else position


def open_block(
    block: Block,
    positions: Iterable[TaskPosition],
    state: State,
    *,
    calendar: WorkCalendar | None,
    critical: bool = True,
    moves_from_date: date | None = None,
) -> OpenBlock:
    """`calendar` is that of the days in which it is counted, if they are working days."""
    held = [
        each
        for each in positions
        if (each.key == block.task or block.task == SITE) and each.blocked_since_date
    ]
    task = None if block.task == SITE else held[0]
    spans = [(block.first_lost_date, state.today)] if task is None else task.blocked_spans
    lost = [
        calendar.working_days_between(first - timedelta(1), stop - timedelta(1))
        if calendar
        else (stop - first).days
        for first, stop in within(spans, block.first_lost_date, state.today)
    ]
    return OpenBlock(
        task=block.task,
        name=task.name if task else SITE_NAME,
        owner=task.owner if task and task.owner else state.manager,
        owner_id=task.owner_id if task and task.owner else state.manager_id,
        since_date=block.since_date,
        reason=block.reason,
        lost_days=sum(lost),
        in_working_days=calendar is not None,
        critical=critical,
        moves_from_date=None if critical else moves_from_date,
        held=tuple(each.key for each in held),
    )


def open_risks(positions: Iterable[TaskPosition], state: State, on: date) -> tuple[OpenRisk, ...]:
    """Least float first."""
    risks = [
        OpenRisk(
            task=each.key,
            name=each.name,
            owner=each.owner or state.manager,
            since_date=risk.since_date,
            reason=risk.reason,
            float_days=each.float_days,
            in_working_days=each.in_working_days,
            expires_date=risk.since_date + RISK_LIFE,
        )
        for each in (positions if state.risks else ())
        if (risk := state.risks.get(each.key)) and on < risk.since_date + RISK_LIFE
    ]
    return tuple(sorted(risks, key=lambda each: (each.float_days is None, each.float_days or 0)))


def _replaced(state: State, old: Block, new: Block) -> State:
    return replace(state, blocks=tuple(new if each is old else each for each in state.blocks))
