"""The geometry of the delay log's waterfall, from the first target to the forecast."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from openclose_site.pages.axes import Scale, Tick, round_step
from programmes.scheduling.words import counted
from reviews.models import DelayRow
from reviews.queries.delays import DelayLog
from reviews.rules.delays import Effect

# With more rows than this, the bars are by task, and the smaller tasks share one.
MOST_BARS, TASKS_NAMED = 12, 4

# An effect, a name and days.
Part = tuple[Effect, str, int]


@dataclass(frozen=True, slots=True)
class Bar:
    effect: Effect
    name: str
    days: int
    left: float
    width: float
    # Where the next bar begins.
    end: float


@dataclass(frozen=True)
class Waterfall:
    bars: list[Bar]
    is_by_task: bool
    ticks: list[Tick]
    zero: float
    # The bar from the first target to where the others end.
    total_left: float
    total_width: float
    # Set if the target in force is not the first.
    target: float | None


def waterfall_of(found: DelayLog) -> Waterfall | None:
    rows = [row for row in found.rows if row.days]
    if not rows:
        return None
    is_by_task = len(rows) > MOST_BARS
    parts = _by_task(rows) if is_by_task else [_part(row) for row in rows]
    edges = list(accumulate((days for _, _, days in parts), initial=0))
    first, target = found.log.first_target_date, found.log.target_date
    moved = (target - first).days if first and target else 0
    low, high = min(*edges, moved), max(*edges, moved)
    step = round_step(high - low, most=5)
    low = low // step * step
    high = max(-(-high // step) * step, low + step)
    scale = Scale(low, high)

    def placed(one: int, other: int) -> tuple[float, float]:
        return scale.at(min(one, other)), scale.at(low + abs(other - one))

    return Waterfall(
        [
            Bar(effect, name, days, *placed(edge, edge + days), scale.at(edge + days))
            for (effect, name, days), edge in zip(parts, edges, strict=False)
        ],
        is_by_task,
        [
            Tick(scale.at(days), f"{days:+}".replace("-", "−") if days else "0")
            for days in range(low, high + 1, step)
        ],
        scale.at(0),
        *placed(0, edges[-1]),
        scale.at(moved) if moved else None,
    )


def _part(row: DelayRow) -> Part:
    return Effect(row.effect), row.task_name or row.what, row.days


def _by_task(rows: Sequence[DelayRow]) -> list[Part]:
    parts = []
    for effect in Effect:
        days = Counter[str]()
        for _, name, each in (_part(row) for row in rows if row.effect == effect):
            days[name] += each
        largest = sorted(days.items(), key=lambda each: -abs(each[1]))
        if len(rest := largest[TASKS_NAMED:]) > 1:
            largest[TASKS_NAMED:] = [(counted(len(rest), "other"), sum(n for _, n in rest))]
        parts += [(effect, name, each) for name, each in largest if each]
    return parts
