"""Progress in a file as facts, and a programme's progress for a file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta

from programmes.formats.imported import Progress
from programmes.scheduling.plan import Method, Plan
from reviews import rules
from reviews.rules import Fact, Kind, State

# Facts with one note id are counted together, upstream first, as a file's must be.
ONE_REPORT = 0


def progress_facts(
    plan: Plan, state: State, progress: Iterable[Progress], *, on: date
) -> list[Fact]:
    """What the dates in the progress say that the state does not know already."""
    positions = {each.key: each for each in rules.positions(plan, state)}
    unblocked = _finishes_if_unblocked(plan, state)
    before_baseline = {task.key for task in plan.tasks if task.done_date}
    promised = _promised_starts(state)

    def news(each: Progress) -> Iterator[tuple[Kind, date | None]]:
        now = positions.get(each.key)
        started_date = now and now.started_date
        known = (now and now.finish_date, unblocked.get(each.key))
        if each.key in state.done:
            if each.done and each.finish_date not in (None, *known):
                yield Kind.FORECAST, each.finish_date
            return
        if each.started_date not in (None, started_date):
            known = (None, None)  # A new start moves the finish that was known.
            yield Kind.STARTED, each.started_date
        elif each.expected_start_date not in (None, promised.get(each.key)) and not started_date:
            known = (None, None)
            yield Kind.WILL_START, each.expected_start_date
        if each.done:
            yield Kind.DONE, each.finish_date
        elif each.finish_date not in (None, *known):
            yield Kind.FORECAST, each.finish_date

    return [
        Fact(kind, on, each.key, date=day, note_id=ONE_REPORT)
        for each in progress
        if each.key not in before_baseline
        for kind, day in news(each)
    ]


def progress_of(plan: Plan, state: State) -> list[Progress]:
    """Each task that has begun or is promised, or that has moved by more than it inherited."""
    calendar, eve = rules.current_plan(plan, state).calendar, state.today - timedelta(1)
    unblocked, promised = _finishes_if_unblocked(plan, state), _promised_starts(state)
    found = []
    for each in rules.positions(plan, state):
        has_finish = each.done or state.spent.get(each.key)
        finish_date = unblocked[each.key] if has_finish else None
        progress = Progress(each.key, each.done, finish_date, each.started_date)
        if not (each.done or each.started_date):
            progress = replace(progress, expected_start_date=promised.get(each.key))
        elif not each.done and each.finish_date and each.finish_date > eve:
            days = (each.finish_date - eve).days
            if plan.method == Method.NETWORK and each.in_working_days:
                days = calendar.working_days_between(eve, each.finish_date)
            progress = replace(progress, remaining_days=days)
        if progress != Progress(each.key):
            found.append(progress)
    return found


def _finishes_if_unblocked(plan: Plan, state: State) -> dict[str, date | None]:
    """An open block moves dates by the day, so a file has them without it, and does not age."""
    closed = tuple(each for each in state.blocks if each.until_date)
    positions = rules.positions(plan, replace(state, blocks=closed))
    return {each.key: each.finish_date for each in positions}


def _promised_starts(state: State) -> dict[str, date]:
    floors = state.not_before
    return floors | {key: max(day, floors.get(key, day)) for key, day in state.will_start.items()}
