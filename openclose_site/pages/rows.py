"""The portfolio's rows in full, in a number of queries that does not grow with them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import DateField, ExpressionWrapper, OuterRef, Subquery
from django.db.models.functions import TruncWeek

from openclose_site.pages.badges import FLAGGED, Badge, verdict_badge
from openclose_site.pages.portfolio import Entry
from programmes.models import Baseline, Programme
from programmes.scheduling.words import count_days, counted
from reviews.actions.changes import ENDED
from reviews.caveats import CaveatKind
from reviews.models import Change, Escalation, Reading
from reviews.queries.snapshots import by_programme
from reviews.rules import FOLLOW_UPS, Kind, NoticeKind, Verdict
from reviews.rules.phrases import day
from reviews.timetable import WEEK
from slackbot.models import Delivery

CAVEAT_NOUNS = {
    CaveatKind.UNREAD_NOTE: "unread note",
    CaveatKind.OPEN_QUESTION: "open question",
    CaveatKind.PROPOSAL: "waiting proposal",
}
# Any other change since a reading may have spoilt it.
HARMLESS = frozenset({Kind.DONE, Kind.RECOVERY, Kind.MANAGER})
WAS = {
    Verdict.CRITICAL_PATH_SLIP.value: "slipping",
    Verdict.CONTEXT_INCOMPLETE.value: "not judged",
    Verdict.DATE_MOVED.value: "on a moved date",
    Verdict.SLIP_ABSORBED.value: "within float",
}
# The notices that ask someone for an answer, by the badge that they stand beside.
ASKED_BY_BADGE = {
    Verdict.CRITICAL_PATH_SLIP.value: {NoticeKind.SLIP, *FOLLOW_UPS},
    Verdict.DATE_MOVED.value: {NoticeKind.MOVED_DATE_OVERRUN},
    FLAGGED.key: {NoticeKind.UNCONFIRMED},
}


@dataclass(frozen=True)
class Row:
    programme: Programme
    reading: Reading | None
    # The last reading of an earlier week.
    previous: Reading | None
    target_date: date | None
    first_target_date: date | None
    badge: Badge
    # What qualifies the verdict, and what has merely happened since it was given.
    doubts: list[str]
    news: list[str]
    # The message whose answer is wanted.
    escalation: Escalation | None
    is_sent: bool

    @property
    def drift_days(self) -> int | None:
        if self.target_date and self.first_target_date:
            return (self.target_date - self.first_target_date).days
        return None

    @property
    def is_judged(self) -> bool:
        """Whether its impact and its count of late tasks are known, rather than zero for want."""
        return self.reading is not None and self.reading.verdict != Verdict.CONTEXT_INCOMPLETE

    @property
    def movement(self) -> list[str]:
        return movement_between(self.previous, self.reading) if self.reading else []

    @property
    def answer(self) -> str:
        if self.escalation is None:
            return ""
        if self.escalation.answer:
            return self.escalation.get_answer_display()
        return "No answer yet" if self.is_sent else "Not sent"


def rows_of(entries: Sequence[Entry], *, latest: bool) -> list[Row]:
    """`latest` is false for an earlier week, which nothing since then qualifies."""
    ids = [entry.programme_id for entry in entries]
    programmes = Programme.objects.select_related("manager").in_bulk(ids)
    plans = Baseline.objects.filter(programme__in=ids).only("programme", "target_date")
    baselines = by_programme(plans.order_by("number"))
    readings, previous = _readings([entry.reading_id for entry in entries if entry.reading_id])
    uncounted = _uncounted(ids if latest else [])
    asked = _asked(entries, readings, latest=latest)
    sent = Delivery.objects.filter(escalation__in=asked.values(), status=Delivery.Status.SENT)
    sent_ids = set(sent.values_list("escalation", flat=True))

    def row(entry: Entry) -> Row:
        pk = entry.programme_id
        reading, current = readings.get(pk), baselines[pk][-1]
        doubts = ["Review overdue" if latest else "Review missed"] if entry.owed else []
        news = []
        if reading:
            doubts += doubts_about(reading)
            if entry.badge == FLAGGED:
                doubts.append(f"{reading.get_verdict_display()} on paper")
            if latest and not entry.owed and _is_stale(reading, programmes[pk]):
                doubts.append(f"Last read on {day(reading.review_date, programmes[pk].today())}")
            if latest and reading.baseline_id != current.pk:
                news.append("Re-baselined since")
            news += _remarks(reading, uncounted[pk])
        is_doubted = doubts or not HARMLESS.issuperset(uncounted[pk])
        return Row(
            programme=programmes[pk],
            reading=reading,
            previous=previous.get(pk),
            target_date=reading.target_date if reading else current.target_date,
            first_target_date=next((b.target_date for b in baselines[pk] if b.target_date), None),
            badge=entry.badge.doubted() if is_doubted else entry.badge,
            doubts=doubts,
            news=news,
            escalation=asked.get(pk),
            is_sent=pk in asked and asked[pk].pk in sent_ids,
        )

    return [row(entry) for entry in entries]


def doubts_about(reading: Reading) -> list[str]:
    """What the reading could not count, in a few words each."""
    kinds = Counter(each["kind"] for each in reading.caveats)
    doubts = [counted(kinds[kind], noun) for kind, noun in CAVEAT_NOUNS.items() if kinds[kind]]
    if reading.unconfirmed:
        doubts.append(counted(len(reading.unconfirmed), "unconfirmed task"))
    target_date, forecast_date = reading.target_date or date.max, reading.forecast_date or date.min
    if reading.verdict == Verdict.DATE_MOVED and forecast_date > target_date:
        doubts.append(f"{count_days((forecast_date - target_date).days)} past the new date")
    return doubts


def movement_between(before: Reading | None, after: Reading) -> list[str]:
    """What differs between two readings, the most telling first."""
    if before is None:
        return ["First reading"]
    said = []
    if before.baseline_id != after.baseline_id:
        said.append("Re-baselined")
    if days := _days_later(before, after):
        said.append(f"{count_days(abs(days))} {'later' if days > 0 else 'earlier'}")
    was, now = (verdict_badge(each.verdict, flagged=each.flagged) for each in (before, after))
    if was != now:
        said.append(f"Was {WAS.get(was.key, was.label.lower())}")
    elif before.binding_task not in ("", after.binding_task):
        said.append(f"Was {before.binding_task_name}")
    if not said and not after.missing and (more := after.late_count - before.late_count):
        tasks = "task" if abs(more) == 1 else "tasks"
        said.append(f"{abs(more)} {'more' if more > 0 else 'fewer'} late {tasks}")
    return said or ["No change"]


def _days_later(before: Reading, after: Reading) -> int:
    if before.forecast_date and after.forecast_date:
        return (after.forecast_date - before.forecast_date).days
    both_slipping = before.verdict == after.verdict == Verdict.CRITICAL_PATH_SLIP
    return after.impact_days - before.impact_days if both_slipping else 0


def _is_stale(reading: Reading, programme: Programme) -> bool:
    """One that is on hold, just resumed or waiting for an extract is owed nothing, but ages."""
    return programme.status not in ENDED and programme.today() - reading.review_date > WEEK


def _uncounted(ids: list[int]) -> dict[int, list[str]]:
    """By programme id, the kind of each change that no reading has counted."""
    changes = Change.objects.filter(
        programme__in=ids, status=Change.Status.ACCEPTED, counted_in=None
    )
    kinds = defaultdict(list)
    for programme_id, kind in changes.order_by().values_list("programme", "kind"):
        kinds[programme_id].append(kind)
    return kinds


def _remarks(reading: Reading, uncounted: list[str]) -> list[str]:
    kinds = Counter(each["kind"] for each in reading.caveats)
    remarks = ["Follows a missed review"] if kinds[CaveatKind.MISSED_REVIEW] else []
    if corrections := kinds[CaveatKind.CORRECTION]:
        remarks.append(counted(corrections, "correction"))
    if uncounted:
        remarks.append(counted(len(uncounted), "newer change"))
    return remarks


def _readings(ids: list[int]) -> tuple[dict[int, Reading], dict[int, Reading]]:
    """By programme id: these readings, and the last of an earlier week than each."""
    monday = TruncWeek(ExpressionWrapper(OuterRef("review_date"), output_field=DateField()))
    earlier = Reading.objects.filter(programme=OuterRef("programme"), review_date__lt=monday)
    readings = Reading.objects.filter(pk__in=ids)
    earlier_ids = readings.values(
        earlier=Subquery(earlier.order_by("-review_date").values("pk")[:1])
    )
    return (
        {reading.programme_id: reading for reading in readings},
        {reading.programme_id: reading for reading in Reading.objects.filter(pk__in=earlier_ids)},
    )


def _asked(
    entries: Sequence[Entry], readings: dict[int, Reading], *, latest: bool
) -> dict[int, Escalation]:
    kinds = {
        e.programme_id: ASKED_BY_BADGE[e.badge.key]
        for e in entries
        if e.badge.key in ASKED_BY_BADGE
    }
    raised = Escalation.objects.filter(
        baseline__in=[readings[pk].baseline_id for pk in kinds],
        kind__in=set().union(*kinds.values()),
    )
    columns = ("pk", "programme", "kind", "person", "answer", "reading__review_date")
    asked: dict[int, Any] = {}
    for each in raised.values_list(*columns, named=True):
        pk, read_date = each.programme, each.reading__review_date
        in_time = read_date <= readings[pk].review_date if read_date else latest
        if not in_time or each.kind not in kinds[pk]:
            continue
        # An answer stands while the slip only grows, until its owner gives another.
        known = asked.get(pk)
        stands = known and known.answer and known.person == each.person
        if each.answer or each.kind != NoticeKind.GROWN or not stands:
            asked[pk] = each
    wanted = Escalation.objects.filter(pk__in=[each.pk for each in asked.values()])
    return {each.programme_id: each for each in wanted.defer("noticed")}
