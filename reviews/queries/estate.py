"""Across programmes, for a period: how many finished on time, and where the days went."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Sum
from django.utils import timezone

from programmes.models import Programme
from reviews.models import DelayRow, StoredLog, Summary
from reviews.models.delays import reason_label
from reviews.queries.summaries import summaries_of
from reviews.rules.delays import Effect

LOST, WON = Q(effect=Effect.LOST), Q(effect=Effect.WON)
ON_TIME = {
    "target": Q(complete_date__lte=F("target_date")),
    "first": Q(complete_date__lte=F("first_target_date")),
}


@dataclass(frozen=True)
class Period:
    """Both days are in it. Either end may be open."""

    since_date: date | None = None
    until_date: date | None = None

    def holds(self, field: str) -> Q:
        return Q(**{f"{field}__range": (self.since_date or date.min, self.until_date or date.max)})


@dataclass(frozen=True)
class Grouping:
    label: str
    # The columns of a row that hold its key and its name.
    key: str
    name: str
    # What to call the rows that have none.
    lacking: str


GROUPINGS = {
    "reason": Grouping("Reason", "reason", "reason", "No reason given"),
    "firm": Grouping("Firm", "owner__firm", "owner__firm__name", "No firm"),
    "task": Grouping("Task", "task", "task_name", "No task: the day of completion"),
    "region": Grouping("Region", "programme__region", "programme__region", "No region"),
}


@dataclass(frozen=True)
class Figure:
    """The days lost by one reason, firm, task or region, and the programmes that lost them."""

    # "" for the rows that have none. Plans from files share keys, so the name tells tasks apart.
    key: str
    name: str
    lost_days: int
    won_days: int
    programmes: int


@dataclass(frozen=True)
class Total:
    effect: Effect
    days: int
    programmes: int


@dataclass(frozen=True)
class Share:
    on_time: int
    finished: int

    @property
    def percent(self) -> int | None:
        """Never all, or none, by rounding."""
        if self.on_time in (0, self.finished):
            return 100 * self.on_time // self.finished if self.finished else None
        return min(99, max(1, round(100 * self.on_time / self.finished)))


def delay_rows(programmes: QuerySet[Programme], period: Period) -> QuerySet[DelayRow]:
    """As last stored. Call `stored_delays.refresh_logs` first, and say if it left any."""
    return DelayRow.objects.filter(period.holds("on"), programme__in=_ids(programmes))


def figures_by(rows: QuerySet[DelayRow], by: str) -> list[Figure]:
    """Most days lost first."""
    grouping = GROUPINGS[by]
    sums = rows.values_list(grouping.key, grouping.name).annotate(
        lost=Sum("days", filter=LOST, default=0),
        won=Sum("days", filter=WON, default=0),
        count=Count("programme", distinct=True, filter=LOST & Q(days__gt=0)),
    )
    figures = [
        Figure(
            key=str(key or ""),
            name=(reason_label(name) if by == "reason" else name) if key else grouping.lacking,
            lost_days=lost,
            won_days=-won,
            programmes=count,
        )
        for key, name, lost, won, count in sums
    ]
    return sorted(
        (each for each in figures if each.lost_days or (each.won_days and by != "reason")),
        key=lambda each: (-each.lost_days, each.name, each.key),
    )


def worst_by_task(rows: QuerySet[DelayRow]) -> list[tuple[Figure, int]]:
    """Each task that has lost days, with the most that it has lost in one programme."""
    sums = rows.filter(LOST).values_list("task", "task_name", "programme").annotate(n=Sum("days"))
    worst = {(key, name): days for key, name, _, days in sums.order_by("n")}
    tasks = (each for each in figures_by(rows, "task") if each.key and each.lost_days)
    return [(each, worst.get((each.key, each.name), 0)) for each in tasks]


def rows_behind(rows: QuerySet[DelayRow], by: str, key: str, name: str) -> QuerySet[DelayRow]:
    """Those of one `Figure`."""
    if by == "firm":
        return rows.filter(owner__firm=int(key)) if key else rows.filter(owner__firm=None)
    rows = rows.filter(**{GROUPINGS[by].key: key})
    return rows.filter(task_name=name) if by == "task" and key and name else rows


def totals_of(rows: QuerySet[DelayRow]) -> dict[str, Total]:
    sums = rows.exclude(days=0).values_list("effect")
    found = sums.annotate(Sum("days"), Count("programme", distinct=True)).order_by("effect")
    return {each.value: Total(each, 0, 0) for each in (Effect.LOST, Effect.WON, Effect.EDIT)} | {
        effect: Total(Effect(effect), days, count) for effect, days, count in found
    }


def coverage_of(programmes: QuerySet[Programme], period: Period) -> dict[str, int]:
    """How many `ran` in the period, and how many of those are `unjudged`, having no forecast."""
    had_not_ended = Q(until_date=None) | Q(until_date__gte=period.since_date or date.min)
    logs = StoredLog.objects.filter(
        had_not_ended, since_date__lte=period.until_date or date.max, programme__in=_ids(programmes)
    )
    return logs.aggregate(ran=Count("pk"), unjudged=Count("pk", filter=Q(is_whole=False)))


def finished_in(programmes: QuerySet[Programme], period: Period) -> QuerySet[Summary]:
    return summaries_of(programmes).filter(_finished(period))


def overdue_in(programmes: QuerySet[Programme], period: Period) -> QuerySet[Summary]:
    """Still open and past a target in the period. A share of the finished alone would flatter."""
    running = (Programme.Status.LIVE, Programme.Status.ON_HOLD)
    return summaries_of(programmes).filter(
        period.holds("target_date"), status__in=running, target_date__lt=timezone.localdate()
    )


def shares_of(finished: QuerySet[Summary]) -> dict[str, Share]:
    """By the `target` in force, and by the `first`. One that never had a target is in neither."""
    counts = finished.aggregate(
        target=Count("pk", filter=ON_TIME["target"]),
        first=Count("pk", filter=ON_TIME["first"]),
        with_target=Count("target_date"),
        with_first=Count("first_target_date"),
    )
    return {name: Share(counts[name], counts[f"with_{name}"]) for name in ON_TIME}


def _finished(period: Period) -> Q:
    return period.holds("complete_date") & Q(status=Programme.Status.COMPLETE)


def _ids(programmes: QuerySet[Programme]) -> Any:
    return programmes.order_by().values("pk")
