"""Working out summaries. Nothing here is saved."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from programmes.models import Programme
from programmes.scheduling.words import counted
from reviews import wording
from reviews.badges import badge_of
from reviews.caveats import lasting_caveats
from reviews.models import Reading, Summary
from reviews.models.standings import Standing
from reviews.queries.expiry import expiry_of
from reviews.queries.odds import give_odds
from reviews.queries.snapshots import Snapshot
from reviews.queries.standings import fields_of, fill_in
from reviews.rules import Outcome, Verdict
from reviews.timetable import review_due_at
from reviews.wording import LOOSE_ENDS, CaveatKind

Status = Programme.Status
RETRY_AFTER = timedelta(minutes=5)
SHARED_FIELDS = [field.attname for field in Standing._meta.fields]


def summarise(snapshots: Sequence[Snapshot], outcomes: Sequence[Outcome]) -> list[Summary]:
    summaries = [Summary(**fields_of(outcome)) for outcome in outcomes]
    fill_in(summaries, snapshots)
    give_odds(summaries, snapshots, outcomes)
    return [_placed(*each) for each in zip(summaries, snapshots, outcomes, strict=True)]


def summary_after(reading: Reading, snapshot: Snapshot, outcome: Outcome) -> Summary:
    """How a programme stands once this reading of it is published, with no second judging."""
    summary = Summary(**{name: getattr(reading, name) for name in SHARED_FIELDS})
    summary.escalate_now = False  # the reading has done so.
    lasting = lasting_caveats(reading)
    summary.caveats = [
        each for each in reading.caveats if each["kind"] in LOOSE_ENDS and each not in lasting
    ]
    read = replace(snapshot, last_reading=reading, new_changes=[], corrections=[])
    return _placed(summary, read, outcome)


def summary_of_fault(programme: Programme, error: Exception) -> Summary:
    """One programme's damaged records must neither hide it nor take the portfolio down."""
    baseline, manager = programme.baselines.get(is_current=True), programme.manager
    rationale = f"It could not be worked out ({type(error).__name__}). The log has the cause."
    outcome = Outcome(
        *(Verdict.CONTEXT_INCOMPLETE, "", "", manager.name, manager.pk, 0, False, rationale),
        target_date=baseline.target_date,
        forecast_date=None,
        missing=("a record that can be read",),
    )
    summary = Summary(**fields_of(outcome), baseline=baseline, manager_name=manager.name)
    summary.worked_out_date = programme.today()
    _stamp(summary, programme, programme.readings.order_by("review_date").last())
    summary.expires_at = summary.worked_out_at + RETRY_AFTER
    return summary


def _placed(summary: Summary, snapshot: Snapshot, outcome: Outcome) -> Summary:
    """Set a judged summary in its programme's life: its status, its reviews, and its news."""
    programme, reading = snapshot.programme, snapshot.last_reading
    summary.baseline, summary.worked_out_date = snapshot.baseline, snapshot.on
    summary.complete_date = snapshot.state.complete_date
    _stamp(summary, programme, reading)
    summary.expires_at = expiry_of(snapshot, outcome)
    summary.awaits_notices = summary.status == Status.LIVE and bool(outcome.blocks)
    summary.unread_count = sum(each["kind"] == CaveatKind.UNREAD_NOTE for each in summary.caveats)
    if reading:
        summary.caveats = [*lasting_caveats(reading), *summary.caveats]
        summary.news = wording.differences(reading, summary) + [
            counted(len(changes), noun)
            for noun, changes in (
                ("newer change", snapshot.new_changes),
                ("voided change", snapshot.corrections),
            )
            if changes
        ]
    return summary


def _stamp(summary: Summary, programme: Programme, reading: Reading | None) -> None:
    is_complete = summary.complete_date and programme.status != Status.CANCELLED
    summary.programme, summary.time_zone = programme, programme.time_zone
    summary.status = Status.COMPLETE if is_complete else programme.status
    badge = badge_of(
        summary.verdict,
        flagged=summary.flagged,
        blocked=summary.blocked,
        queried=summary.is_queried,
        status=summary.status,
    )
    summary.badge_key, summary.rank = badge.key, badge.rank
    summary.last_reading = reading
    summary.last_read_date = reading.review_date if reading else None
    summary.review_due_at = review_due_at(programme, summary.last_read_date)
    summary.worked_out_at, summary.programme_updated_at = timezone.now(), programme.updated_at
