"""Fitting the default odds to real projects, and scoring them on projects that were held out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from math import sqrt
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from programmes.formats.imported import ImportedPlan, Progress
from programmes.scheduling.plan import Link, LinkKind, Plan, Task
from reviews.importing.status import EVERY_DAY
from reviews.importing.what_if import what_if
from reviews.rules.odds import model
from reviews.rules.odds.model import SURE, Model, Odds
from reviews.rules.odds.signs import Signs

DAY_ZERO = date(2027, 1, 4)
# Projects that share this much of their links were built from one plan.
ALIKE = 0.6
# The ridge penalty, on terms scaled to a standard deviation of one.
PENALTY = 2.0

Floats = NDArray[np.float64]


class _Task(BaseModel):
    id: str
    days: int
    links: list[tuple[str, LinkKind, int]]
    not_before: int


class _Begun(BaseModel):
    start: int
    finish: int | None = None
    remaining: int | None = None


class _Status(BaseModel):
    day: int
    tasks: dict[str, _Begun]


class Project(BaseModel):
    """Days are counted from 0, and every one is worked."""

    id: str
    planned_days: int
    actual_days: int
    tasks: list[_Task]
    statuses: list[_Status]


@dataclass(frozen=True, slots=True)
class Report:
    project: Project
    signs: Signs
    # The projects that were built from the same plan, itself among them.
    family: frozenset[str]

    @property
    def overrun_days(self) -> int:
        return (_day(self.project.actual_days - 1) - self.signs.due_date).days

    @property
    def weight(self) -> float:
        """One builder's eleven copies of a house are not eleven pieces of evidence."""
        return float(len(self.family) ** -0.5)


@dataclass(frozen=True, slots=True)
class Marks:
    p80_met: float
    brier: float
    # At 0.8, as a percentage of the planned length.
    pinball: float


def reports_of(projects: Sequence[Project]) -> Iterator[Report]:
    links = {p.id: {(t.id, link[0]) for t in p.tasks for link in t.links} for p in projects}
    for project in projects:
        own = links[project.id]
        alike = (key for key, other in links.items() if len(own & other) > ALIKE * len(own | other))
        family = frozenset({project.id, *alike})
        for status in project.statuses:
            result = what_if(_imported(project, status), [], today=DAY_ZERO, week_given=True)
            if result.signs:
                yield Report(project, result.signs, family)


def fit(reports: Sequence[Report]) -> Model:
    late = [each for each in reports if each.overrun_days > 0]
    terms = np.array([model.overrun_terms(each.signs) for each in late], float)
    roots = np.sqrt([each.overrun_days / each.signs.days_left for each in late])
    weights = np.array([each.weight for each in late])
    overrun = _ridge(terms, roots, weights, _penalties(terms, weights))
    variance = weights @ (roots - terms @ overrun) ** 2 / (weights.sum() - len(overrun))
    return Model(_rounded(_fit_hold(reports)), _rounded(overrun), round(sqrt(variance), 2))


def held_out(reports: Sequence[Report]) -> list[Odds]:
    """Each report's odds, from a fit that has seen neither its project nor any that is alike."""
    models = {
        family: fit([each for each in reports if each.project.id not in family])
        for family in {each.family for each in reports}
    }
    return [model.odds_of(each.signs, model=models[each.family]) for each in reports]


def scaled_time_left(reports: Sequence[Report]) -> list[Odds]:
    """The method to beat: the time left, scaled by the errors seen on the other projects."""
    odds = []
    for report in reports:
        others = (each for each in reports if each.project.id not in report.family)
        signs, ratios = report.signs, np.array([_ratio(each) for each in others])
        chance = np.mean(ratios * signs.days_left <= signs.days_left + signs.days_in_hand)
        more_days = np.ceil((np.quantile(ratios, SURE) - 1) * signs.days_left)
        odds.append(Odds(float(chance), signs.forecast_date + timedelta(int(more_days))))
    return odds


def marks(reports: Sequence[Report], odds: Sequence[Odds]) -> Marks:
    pairs = [(report.project, each) for report, each in zip(reports, odds, strict=True)]
    misses = [(_day(p.actual_days - 1) - o.p80_date).days / p.planned_days for p, o in pairs]
    return Marks(
        p80_met=fmean(miss <= 0 for miss in misses),
        brier=fmean((o.chance_on_time - (p.actual_days <= p.planned_days)) ** 2 for p, o in pairs),
        pinball=100 * fmean(max(SURE * miss, (SURE - 1) * miss) for miss in misses),
    )


def _fit_hold(reports: Sequence[Report]) -> Floats:
    """Logistic regression, by reweighted least squares."""
    terms = np.array([model.hold_terms(each.signs) for each in reports], float)
    offsets = np.array([model.hold_offset(each.signs) for each in reports])
    held = np.array([each.overrun_days <= 0 for each in reports])
    weights = np.array([each.weight for each in reports])
    fitted, penalties = np.zeros(terms.shape[1]), _penalties(terms, weights)
    for _ in range(10):
        chances = 1 / (1 + np.exp(-terms @ fitted - offsets))
        slopes = chances * (1 - chances)
        wanted = terms @ fitted + (held - chances) / slopes
        fitted = _ridge(terms, wanted, weights * slopes, penalties)
    return fitted


def _penalties(terms: Floats, weights: Floats) -> Floats:
    centred = terms - np.average(terms, axis=0, weights=weights)
    return np.diag(PENALTY * np.average(centred**2, axis=0, weights=weights))


def _ridge(terms: Floats, wanted: Floats, weights: Floats, penalties: Floats) -> Floats:
    weighted = terms.T * weights
    return np.linalg.lstsq(weighted @ terms + penalties, weighted @ wanted)[0].astype(float)


def _rounded(weights: Floats) -> tuple[float, ...]:
    return tuple(weights.round(2).tolist())


def _ratio(report: Report) -> float:
    signs = report.signs
    return ((_day(report.project.actual_days - 1) - signs.on).days + 1) / signs.days_left


def _imported(project: Project, status: _Status) -> ImportedPlan:
    tasks = tuple(
        Task(
            task.id,
            duration_days=task.days,
            links=tuple(Link(*link) for link in task.links),
            not_before_date=_day(task.not_before) if task.not_before else None,
        )
        for task in project.tasks
    )
    progress = tuple(
        Progress(
            key,
            done=begun.finish is not None,
            finish_date=None if begun.finish is None else _day(begun.finish),
            started_date=_day(begun.start),
            remaining_days=begun.remaining,
        )
        for key, begun in status.tasks.items()
    )
    target_date = _day(project.planned_days - 1)
    plan = Plan(tasks, start_date=DAY_ZERO, target_date=target_date, calendar=EVERY_DAY)
    return ImportedPlan(plan, project.id, progress, status_date=_day(status.day))


def _day(number: int) -> date:
    return DAY_ZERO + timedelta(number)
