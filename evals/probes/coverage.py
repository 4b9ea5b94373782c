"""Does every input on the rules' boundaries get one legal answer, and the right one?"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import product as every
from typing import Any

from evals.answers import Answer, differing, illegalities
from evals.arms.arm import Arm, Reply
from evals.arms.lineup import BUILTIN
from evals.arms.product import tags_only
from evals.corpus.reckoning import reckon
from evals.corpus.typed import Typed, with_typed
from evals.corpus.writing import complete_tag, date_moved_tag, movement_tag
from evals.probes.finding import Finding
from evals.rates import Rate
from programmes.scheduling.plan import Method, Plan, Task
from reviews.extracts import Entry, Extract
from reviews.extracts.weeks import news
from reviews.rules import SITE, SPECS, Fact, Field, Kind, Reason, Verdict

_FIRST, _SECOND, _TARGET = date(2027, 3, 1), date(2027, 3, 8), date(2027, 6, 1)


@dataclass(frozen=True, slots=True)
class Point:
    """Two weeks of a programme with two tasks. B has one day of float."""

    a_float: int | None
    a_first_week: int
    a_second_week: int
    b_second_week: int
    chain: tuple[str, ...] | None
    decisions: tuple[str, ...]
    # When both tasks are due, what is typed in either week, and float given to B in the second.
    finish_date: date = _TARGET
    typed: tuple[Typed, ...] = ()
    b_more_float: int = 0


GRID = [
    Point(*values)
    for values in every(
        (None, 0, 2),
        (-2, 0, 2, 3),
        (-1, 0, 1, 2),
        (0, 1, 2),
        (("A", "B"), ("B", "A"), None),
        ((), ("moved",), ("moved", "complete")),
    )
]


def _typed(day: int, kind: Kind, task: str = "A", **fields: Any) -> Typed:
    """Reported that many days after the first review."""
    return Typed(on=_FIRST + timedelta(day), kind=kind, task=task, **fields)


_OPENERS = [
    (),
    *((_typed(day, Kind.BLOCKED, task),) for day in (-3, 0) for task in ("A", SITE)),
    (_typed(-1, Kind.STARTED), _typed(0, Kind.BLOCKED, reason=Reason.DESIGN)),
    (_typed(0, Kind.RISK),),
]
_SEQUELS = [
    _typed(3, Kind.BEHIND, days=2),
    _typed(3, Kind.FORECAST, date=_SECOND + timedelta(9)),
    _typed(3, Kind.DONE),
    _typed(3, Kind.STARTED),
    _typed(3, Kind.WILL_START, date=_SECOND),
    _typed(3, Kind.REMAINING, days=7),
    _typed(3, Kind.PERCENT, percent=10),
    _typed(3, Kind.RISK, reason=Reason.SUPPLIER),
    _typed(3, Kind.RISK_CLOSED),
    _typed(3, Kind.MANAGER, "", name="Max"),
    _typed(3, Kind.SLIP, SITE, days=2, reason=Reason.WEATHER),
    *(_typed(3, Kind.BLOCKED, task, date=_FIRST + timedelta(1)) for task in ("A", SITE)),
    *(_typed(3, Kind.UNBLOCKED, task) for task in ("A", SITE)),
]
GRID += [
    Point(a_float, 0, 0, 0, ("A", "B"), (), _FIRST + timedelta(due), (*opener, sequel))
    # Overdue, due on the day, under way, coming under way during the week, and not yet.
    for a_float, due, opener, sequel in every((0, 3), (-5, 0, 8, 18, 30), _OPENERS, _SEQUELS)
]
GRID += [Point(2, 0, 0, days, ("A", "B"), (), b_more_float=1) for days in (1, 2, 3)]

# Every kind that the rules know must be tried: on a task, and on the site if it may be.
_KINDS = [
    *map(str, SPECS),
    *(f"{kind} of the site" for kind, spec in SPECS.items() if spec.whole_site),
    f"a {Field.REASON}",
]

# By rule, how the second week's answer shows that it has fired.
_RULES: dict[str, Callable[[Point, Answer], bool]] = {
    "R-1": lambda p, a: p.a_first_week < 0 and a.binding_task == "A",
    "R-2": lambda p, a: a.is_moving,
    "R-3": lambda p, a: a.verdict == Verdict.FLOAT_EXHAUSTED,
    "R-4": lambda p, a: a.verdict == Verdict.SLIP_ABSORBED,
    "R-5": lambda p, a: p.a_second_week <= 0 and a.binding_task == "A",
    "R-6": lambda p, a: a.verdict == Verdict.CONTEXT_INCOMPLETE,
    "R-7": lambda p, a: a.verdict == Verdict.DATE_MOVED,
    "R-8": lambda p, a: a.verdict == Verdict.COMPLETE,
    "R-9": lambda p, a: a.is_moving and not a.escalates,
}


def probe_coverage(grid: Sequence[Point] = GRID, arm: Arm = tags_only) -> Finding:
    faults, reached, fired = [], set(), set()
    for point in grid:
        answers, causes = _judged(arm, point)
        faults.append(f"{point}: {'; '.join(causes)}" if causes else "")
        reached |= {answer.verdict for answer in answers}
        fired |= {rule for rule, shows in _RULES.items() if answers and shows(point, answers[-1])}
    tried = {name for point in grid for fact in _facts(point) for name in _names(fact)}
    details = [
        *(f"{kind} is never tried" for kind in _KINDS if kind not in tried),
        *(f"{verdict} is never reached" for verdict in Verdict if verdict not in reached),
        *(f"{rule} never fires" for rule in _RULES if rule not in fired),
        *filter(None, faults),
    ]
    return Finding(
        "coverage",
        BUILTIN,
        Rate.among(map(bool, faults)),
        Rate.among(bool(_judged(_a_day_short, point)[1]) for point in grid),
        details,
        f"{len(reached)} of {len(Verdict)} verdicts reached; "
        f"{len(fired)} of {len(_RULES)} rules fired; "
        f"{len(tried & set(SPECS))} of {len(SPECS)} kinds of change tried.",
    )


def _facts(point: Point) -> list[Fact]:
    first, second = _weeks(point)
    return news(first, second, [e.fact for e in (*first.entries, *second.entries) if e.fact])


def _names(fact: Fact) -> Iterator[str]:
    yield f"{fact.kind} of the site" if fact.task == SITE else fact.kind
    if fact.reason:
        yield f"a {Field.REASON}"


def _judged(arm: Arm, point: Point) -> tuple[list[Answer], list[str]]:
    """The arm's answers, and what is wrong with them."""
    weeks = _weeks(point)
    answers = [reply.answer for reply in arm(weeks) if reply.answer]
    if len(answers) != len(weeks):
        return answers, [f"{len(answers)} answers to {len(weeks)} readings"]
    causes: list[str] = []
    for week, answer, key in zip(weeks, answers, reckon([(w, ()) for w in weeks]), strict=True):
        causes += illegalities(answer, week)
        causes += (f"{field} should be {getattr(key, field)}" for field in differing(key, answer))
    return answers, causes


def _weeks(point: Point) -> list[Extract]:
    tasks = (
        Task(
            "A",
            "Task A",
            owner="Ann",
            baseline_finish_date=point.finish_date,
            float_days=point.a_float,
        ),
        Task("B", "Task B", owner="Ben", baseline_finish_date=point.finish_date, float_days=1),
    )
    decisions = {
        "moved": date_moved_tag(_SECOND, "GRID", _TARGET + timedelta(7), 7),
        "complete": complete_tag(_SECOND, "GRID"),
    }
    first = Extract(
        reference="GRID",
        kind="opening",
        store="",
        region="",
        playbook="",
        manager="Mia",
        target_date=_TARGET,
        plan=Plan(tasks, Method.ALLOWANCE, target_date=_TARGET, chain=point.chain),
        review_date=_FIRST,
        previous_review_date=None,
        entries=_movements(_FIRST, A=point.a_first_week),
        site_notes="",
    )
    entries = _movements(_SECOND, A=point.a_second_week, B=point.b_second_week)
    entries += tuple(decisions[name] for name in point.decisions)
    plan = replace(
        first.plan, tasks=(tasks[0], replace(tasks[1], float_days=1 + point.b_more_float))
    )
    second = replace(
        first, plan=plan, review_date=_SECOND, previous_review_date=_FIRST, entries=entries
    )
    return [
        with_typed(first, (each for each in point.typed if each.on <= _FIRST)),
        with_typed(second, (each for each in point.typed if each.on > _FIRST)),
    ]


def _movements(on: date, **days_by_task: int) -> tuple[Entry, ...]:
    return tuple(movement_tag(on, task, days) for task, days in days_by_task.items() if days)


def _a_day_short(extracts: Sequence[Extract]) -> Iterator[Reply]:
    """The control: rules that are out by one, and take no float left for an overrun."""
    first = extracts[0]
    tasks = [replace(t, float_days=t.float_days and t.float_days - 1) for t in first.plan.tasks]
    plan = replace(first.plan, tasks=tuple(tasks))
    return tags_only([replace(extract, plan=plan) for extract in extracts])
