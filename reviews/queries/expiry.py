"""How long a summary stays true if nothing is recorded. It may err early, and never late."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from reviews.models import Change, Note, Summary
from reviews.models.summaries import READING_LASTS
from reviews.queries.snapshots import Snapshot
from reviews.rules import Outcome

DAY = timedelta(days=1)


def expiry_of(snapshot: Snapshot, outcome: Outcome) -> datetime:
    """The store's midnight before the first day on which the answer may be another."""
    first = min(day for day in _turning_days(snapshot, outcome) if day > snapshot.on)
    return midnight(first, snapshot.programme.time_zone)


def expire_before_later_news(summaries: Sequence[Summary]) -> None:
    """A store that is moved to a time zone further west may hold news that is dated tomorrow."""
    by_id = {summary.pk: summary for summary in summaries}
    earliest = min((summary.worked_out_date for summary in summaries), default=date.max)
    changes = Change.objects.filter(programme__in=by_id, reported_date__gt=earliest).order_by()
    notes = Note.objects.filter(programme__in=by_id, written_date__gt=earliest).order_by()
    dated = changes.values_list("programme", "reported_date")
    for pk, day in dated.union(notes.values_list("programme", "written_date")):
        summary = by_id[pk]
        if day > summary.worked_out_date:
            summary.expires_at = min(summary.expires_at, midnight(day, summary.time_zone))


def _turning_days(snapshot: Snapshot, outcome: Outcome) -> Iterator[date]:
    # A date is worded with its year once that is not this year.
    yield date(snapshot.on.year + 1, 1, 1)
    if snapshot.state.open_blocks or outcome.unconfirmed:
        yield snapshot.on + DAY
    if snapshot.state.complete_date:
        return
    if snapshot.last_reading:
        yield snapshot.last_reading.review_date + READING_LASTS + DAY
    if outcome.target_date and outcome.target_date < date.max:
        yield outcome.target_date + DAY
    yield from (risk.expires_date for risk in outcome.risks)
    for task in () if outcome.missing else outcome.positions:
        promised = task.will_start_date and max(task.will_start_date, task.start_date or date.min)
        yield from (day + DAY for day in (task.finish_date, promised) if day and not task.done)


def midnight(day: date, time_zone: str) -> datetime:
    return datetime.combine(day, time.min, ZoneInfo(time_zone))
