"""Each programme's delay log, worked out afresh from its baselines and changes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

from django.db.models import Max, prefetch_related_objects

from programmes.models import Baseline, Person, Programme, StatusChange
from programmes.plans import baseline_plans
from reviews.models import Change, DelayRow, Reading
from reviews.queries.snapshots import ACCEPTED, by_programme, opening_state
from reviews.rules.delays import Effect, Entry, Log, Move, Stage, Window, log_of


@dataclass(frozen=True)
class DelayLog:
    """Rows, oldest first, and their totals. All are signed calendar days: positive is later."""

    log: Log
    rows: list[DelayRow]
    # The last day that it covers, and that of any news which is dated later.
    on: date
    next_news_date: date | None = None

    @property
    def drift_days(self) -> int | None:
        """From the first target to the forecast or the finish. The rows add up to it."""
        first, last = self.log.first_target_date, self.log.forecast_date
        return (last - first).days if first and last else None

    @property
    def late_days(self) -> int | None:
        return None if self.drift_days is None else max(0, self.drift_days)

    @property
    def totals(self) -> dict[Effect, int]:
        return {each: sum(row.days for row in self.rows if row.effect == each) for each in Effect}

    @property
    def windows(self) -> list[tuple[Window, list[DelayRow]]]:
        """Only those in which something moved."""
        found = defaultdict(list)
        for move, row in zip(self.log.moves, self.rows, strict=True):
            found[move.window].append(row)
        return [(self.log.windows[at], rows) for at, rows in found.items()]


def delay_log(programme: Programme) -> DelayLog:
    [found] = delay_logs([programme])
    prefetch_related_objects(found.rows, *DelayRow.RELATED)
    return found


def delay_logs(programmes: Collection[Programme]) -> Iterator[DelayLog]:
    """In a number of queries that grows with neither programmes nor history."""
    baselines = list(
        Baseline.objects.filter(programme__in=programmes).select_related("manager", "opening")
    )
    plans, of_programme = baseline_plans(baselines), by_programme(baselines)
    reviews: dict[int, dict[int, date]] = defaultdict(dict)
    readings = Reading.objects.filter(programme__in=programmes)
    for baseline_id, pk, day in readings.values_list("baseline", "pk", "review_date"):
        reviews[baseline_id][pk] = day
    entries = defaultdict(list)
    for change in Change.objects.filter(ACCEPTED, programme__in=programmes):
        counted_date = reviews[change.baseline_id].get(change.counted_in_id or 0)
        entries[change.baseline_id].append(Entry(change.pk, change.as_fact(), counted_date))
    cancelled = cancelled_at(programmes)

    logs = []
    for programme in programmes:
        own = of_programme[programme.pk]
        read = [day for each in own for day in reviews[each.pk].values()]
        said = [entry.fact.on for each in own for entry in entries[each.pk]]
        ended_at = cancelled.get(programme.pk)
        on = max([_day_at(programme, ended_at) if ended_at else programme.today(), *read])
        began = [min(on, _day_at(programme, each.created_at)) for each in own]
        # A programme that was loaded with its history is older than its first baseline.
        began[0] = min([began[0], *read, *said])
        stages = [
            Stage(
                plan=plans[each.pk],
                opening=opening_state(each, plans[each.pk]),
                since_date=since_date,
                entries=[entry for entry in entries[each.pk] if entry.fact.on <= on],
                review_dates=list(reviews[each.pk].values()),
                baseline_id=each.pk,
            )
            for each, since_date in zip(own, began, strict=True)
        ]
        later = min((day for day in said if day > on), default=None)
        logs.append((programme, log_of(stages, on), on, later))
    people = _on_file(move.owner_id for _, log, _, _ in logs for move in log.moves)
    for programme, log, on, later in logs:
        yield DelayLog(log, [_row(programme, move, people) for move in log.moves], on, later)


def cancelled_at(programmes: Iterable[Programme]) -> dict[int, datetime]:
    """Of those that still are. Nothing that is left open then counts against them afterwards."""
    ended = [each for each in programmes if each.status == Programme.Status.CANCELLED]
    moves = StatusChange.objects.filter(programme__in=ended, status=Programme.Status.CANCELLED)
    return dict(moves.order_by().values_list("programme").annotate(Max("created_at")))


def _day_at(programme: Programme, moment: datetime) -> date:
    return moment.astimezone(ZoneInfo(programme.time_zone)).date()


def _on_file(ids: Iterable[int | None]) -> set[int]:
    """An amendment keeps a person's id in JSON, where nothing protects it."""
    return set(Person.objects.filter(pk__in=set(ids) - {None}).values_list("pk", flat=True))


def _row(programme: Programme, move: Move, people: Collection[int]) -> DelayRow:
    assert move.forecast_date is not None
    return DelayRow(
        programme=programme,
        on=move.on,
        effect=move.effect.value,
        days=move.days,
        what=move.what,
        task=move.task,
        task_name=move.task_name,
        owner_id=move.owner_id if move.owner_id in people else None,
        reason=move.reason,
        change_id=move.change_id,
        baseline_id=move.baseline_id,
        overlap_days=move.overlap_days,
        overlaps_with=list(move.overlaps_with),
        forecast_date=move.forecast_date,
        late_days=move.late_days,
    )
