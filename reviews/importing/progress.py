"""Progress in a file as facts, and a programme's progress for a file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta

from programmes.formats.imported import Progress
from programmes.scheduling.plan import Method, Plan
from reviews import rules
from reviews.rules import Fact, Kind, State
from reviews.rules.network import forecast_of

# Facts with one note id are counted together, upstream first, as a file's must be.
ONE_REPORT = 0


def progress_facts(
    plan: Plan, state: State, progress: Iterable[Progress], *, on: date
) -> list[Fact]:
    """What the dates in the progress say that the state does not know already."""
    positions = {each.key: each for each in rules.positions(plan, state)}
    unblocked = finishes_if_unblocked(plan, state)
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
        elif not started_date and _is_a_new_start(each, state, promised):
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
    unblocked, promised = finishes_if_unblocked(plan, state), _promised_starts(state)
    found = []
    for each in rules.positions(plan, state):
        has_finish = each.done or state.spent.get(each.key)
        finish_date = unblocked[each.key] if has_finish else None
        progress = Progress(each.key, each.done, finish_date, each.started_date)
        if finish_date and finish_date < (each.started_date or finish_date):
            # An allowance's start moves nothing, so it may be one that no file could hold.
            progress = replace(progress, started_date=None)
        elif not (each.done or each.started_date):
            progress = replace(progress, expected_start_date=promised.get(each.key))
        elif not each.done and each.finish_date and each.finish_date > eve:
            days = (each.finish_date - eve).days
            if plan.method == Method.NETWORK and each.in_working_days:
                days = calendar.working_days_between(eve, each.finish_date)
            progress = replace(progress, remaining_days=days)
        if progress != Progress(each.key):
            found.append(progress)
    return found


def finishes_if_unblocked(plan: Plan, state: State) -> dict[str, date | None]:
    """An open block moves dates by the day, so a file has them without it, and does not age."""
    return {
        each.key: each.finish_date for each in rules.positions(plan, without_open_blocks(state))
    }


def without_open_blocks(state: State) -> State:
    return replace(state, blocks=tuple(each for each in state.blocks if each.until_date))


def days_added(plan: Plan, state: State) -> dict[str, int]:
    """How much longer than its duration each task has become, by slips and by past blocks."""
    try:
        forecast = forecast_of(plan, without_open_blocks(state))
    except ValueError:  # No task has dates.
        return state.spent
    return dict(zip(forecast.network.keys, forecast.lengthened, strict=True))


def _is_a_new_start(news: Progress, state: State, promised: dict[str, date]) -> bool:
    """No promise can bring a task ahead of the day to which the guard has held it."""
    day, floor = news.expected_start_date, state.not_before.get(news.key, date.min)
    return day is not None and max(day, floor) != promised.get(news.key)


def _promised_starts(state: State) -> dict[str, date]:
    floors = state.not_before
    return floors | {key: max(day, floors.get(key, day)) for key, day in state.will_start.items()}
