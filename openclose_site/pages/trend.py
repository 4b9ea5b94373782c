"""The geometry of the two charts that show forecast and float week by week."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from django.utils.dateformat import format as format_date

from openclose_site.pages.axes import Scale, Tick, date_ticks, round_step
from programmes.models import Programme
from reviews.models import Reading, RunEntry

READINGS_SHOWN = 104


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    reading: Reading
    # On the wrong side of the target, or of zero.
    late: bool


@dataclass(frozen=True)
class Chart:
    ticks: list[Tick]
    points: list[Point]
    # Neighbouring points of the series, and of the line that it is measured against.
    joins: list[tuple[Point, Point]]
    limits: list[tuple[Point, Point]]


@dataclass(frozen=True)
class Trend:
    readings: list[Reading]
    ticks: list[Tick]
    missed: list[Tick]
    rebaselined: list[Tick]
    forecast: Chart | None
    spare: Chart | None


def trend_of(programme: Programme) -> Trend | None:
    """`None` until there are two readings to join."""
    readings = list(programme.readings.order_by("-review_date")[:READINGS_SHOWN])[::-1]
    if len(readings) < 2:
        return None
    first, last = readings[0].review_date, readings[-1].review_date
    margin = max(4, (last - first).days // 25)
    weeks = Scale(first.toordinal() - margin, last.toordinal() + margin)
    missed = programme.run_entries.filter(
        status=RunEntry.Status.MISSED, run__review_date__range=(first, last)
    ).order_by("run__review_date")

    def mark(day: date) -> Tick:
        return Tick(weeks.at(day.toordinal()), format_date(day, "j M Y"))

    return Trend(
        readings=readings,
        ticks=date_ticks(weeks, most=5, weekday=programme.review_weekday),
        missed=[mark(day) for day in missed.values_list("run__review_date", flat=True)],
        rebaselined=[
            mark(after.review_date)
            for before, after in pairwise(readings)
            if before.baseline_id != after.baseline_id
        ],
        forecast=_chart(
            weeks,
            [(r, _ordinal(r.forecast_date), _ordinal(r.target_date)) for r in readings],
            label=lambda value: format_date(date.fromordinal(value), "j M"),
            late_side=1,
        ),
        spare=_chart(
            weeks,
            [(r, r.least_float_days, 0) for r in readings],
            label=lambda days: str(days).replace("-", "−"),
            late_side=-1,
        ),
    )


def _chart(
    weeks: Scale,
    series: Sequence[tuple[Reading, int | None, int | None]],
    *,
    label: Callable[[int], str],
    late_side: int,
) -> Chart | None:
    """`series` has each reading's value and its limit. An unknown value leaves a gap."""
    if all(value is None for _, value, _ in series):
        return None
    values = [each for _, *pair in series for each in pair if each is not None]
    step = round_step(max(values) - min(values), most=4)
    # Counted from the latest limit, so that it has a gridline and a label.
    origin = next((limit for *_, limit in reversed(series) if limit is not None), values[0])
    low = origin + (min(values) - origin - 1) // step * step
    high = origin + ((max(values) - origin) // step + 1) * step
    heights = Scale(high, low)

    def point(reading: Reading, value: int | None, limit: int | None) -> Point | None:
        if value is None:
            return None
        late = limit is not None and (value - limit) * late_side > 0
        return Point(weeks.at(reading.review_date.toordinal()), heights.at(value), reading, late)

    points = [point(*each) for each in series]
    limits = [found for reading, _, limit in series if (found := point(reading, limit, None))]
    return Chart(
        ticks=[Tick(heights.at(value), label(value)) for value in range(low, high + 1, step)],
        points=[each for each in points if each],
        joins=[(one, other) for one, other in pairwise(points) if one and other],
        limits=list(pairwise(_corners(limits))),
    )


def _corners(points: list[Point]) -> list[Point]:
    """A line through the points from edge to edge, unbroken where it is level."""
    if not points:
        return []
    corners = [replace(points[0], x=0)]
    for one, other in pairwise(points):
        if one.y != other.y:
            corners += [replace(one, x=other.x), other]
    return [*corners, replace(points[-1], x=100)]


def _ordinal(day: date | None) -> int | None:
    return day.toordinal() if day else None
