"""Progress in a file as facts, and a programme's progress for a file."""

from collections.abc import Iterable
from datetime import date

from programmes.formats.imported import Progress
from programmes.scheduling.plan import Plan
from reviews import rules
from reviews.rules import Fact, Kind, State

# Facts with one note id are counted together, upstream first, as a file's must be.
ONE_REPORT = 0


def progress_facts(
    plan: Plan, state: State, progress: Iterable[Progress], *, on: date
) -> list[Fact]:
    """What the progress says that the state does not know already."""
    finishes = {each.key: each.finish_date for each in rules.positions(plan, state)}
    before_baseline = {task.key for task in plan.tasks if task.done_date}
    facts = []
    for each in progress:
        is_news = each.finish_date not in (None, finishes.get(each.key))
        if each.key in before_baseline or (each.key in state.done and not each.done):
            continue
        if each.done and each.key not in state.done:
            facts.append(Fact(Kind.DONE, on, each.key, date=each.finish_date, note_id=ONE_REPORT))
        elif is_news:
            facts.append(
                Fact(Kind.FORECAST, on, each.key, date=each.finish_date, note_id=ONE_REPORT)
            )
    return facts


def progress_of(plan: Plan, state: State) -> list[Progress]:
    """Each task that is done, or that has moved by more than it inherited."""
    return [
        Progress(each.key, each.done, each.finish_date)
        for each in rules.positions(plan, state)
        if each.done or state.spent.get(each.key)
    ]
