"""The portfolio's rows in full, in a number of queries that does not grow with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.db.models import DateField, ExpressionWrapper, OuterRef, QuerySet, Subquery
from django.db.models.functions import TruncWeek
from django.utils import timezone

from openclose_site.pages.portfolio import Entry
from openclose_site.pages.weeks import days_of, late_reviews
from programmes.models import Programme
from reviews.badges import BLOCKED, FLAGGED, SLIPPING, Badge
from reviews.models import Delivery, Escalation, Reading, Summary
from reviews.rules import FOLLOW_UPS, SITE, NoticeKind, Verdict
from reviews.rules.phrases import day
from reviews.wording import movement_between

# What `movement_between` reads of the earlier reading.
COMPARED = (
    *("programme", "baseline", "verdict", "flagged", "blocked", "forecast_date", "impact_days"),
    *("binding_task", "binding_task_name", "late_count"),
)
# The notices that ask someone for an answer, by the badge that they stand beside.
ASKED_BY_BADGE = {
    BLOCKED.key: {NoticeKind.BLOCKED, NoticeKind.SLIP, *FOLLOW_UPS},
    SLIPPING.key: {NoticeKind.BLOCKED, NoticeKind.SLIP, *FOLLOW_UPS},
    Verdict.DATE_MOVED.value: {NoticeKind.MOVED_DATE_OVERRUN},
    FLAGGED.key: {NoticeKind.UNCONFIRMED},
}


@dataclass(frozen=True)
class Reply:
    """What the owner has answered, or why they have not."""

    said: str = ""
    is_answer: bool = False
    promise: str = ""
    promise_date: date | None = None


@dataclass(frozen=True)
class Row:
    programme: Programme
    # Today's summary, or the chosen week's reading. `None` if that week's review was missed.
    standing: Summary | Reading | None
    badge: Badge
    doubts: list[str]
    read_date: date | None = None
    # What has changed since that reading.
    news: Sequence[str] = ()
    # How it differs from the last reading of an earlier week.
    movement: Sequence[str] = ()
    reply: Reply = Reply()

    @property
    def has_borrowed_odds(self) -> bool:
        """Whether it has odds, and they are from other firms' projects."""
        standing = self.standing
        return bool(standing and standing.p80_date and not standing.has_own_odds)


def rows_of(entries: Sequence[Entry], week: date | None) -> list[Row]:
    """Nothing that happened after a chosen `week` shows in its rows."""
    ids = [entry.programme_id for entry in entries]
    programmes = Programme.objects.in_bulk(ids)
    # Choosing the entries has brought their summaries up to date.
    summaries = {} if week else Summary.objects.defer("driving_path").in_bulk(ids)
    last_ids = [each.last_reading_id for each in summaries.values()]
    read = Reading.objects.filter(
        pk__in=[each.reading_id for each in entries] if week else last_ids
    )
    shown = read.defer("driving_path") if week else read.only(*COMPARED, "review_date", "caveats")
    readings = {reading.programme_id: reading for reading in shown}
    previous = {reading.programme_id: reading for reading in _earlier(read).only(*COMPARED)}
    standings: Mapping[int, Summary | Reading] = readings if week else summaries
    replies = _replies(entries, standings, week)
    late = late_reviews(Programme.objects.filter(pk__in=ids), week) if week else {}

    def row(entry: Entry) -> Row:
        pk = entry.programme_id
        standing, reading = standings.get(pk), readings.get(pk)
        if standing is None:
            return Row(programmes[pk], None, entry.badge, ["Review missed"])
        standing.programme = programmes[pk]
        doubts = standing.doubts
        if week and pk in late:
            doubts.insert(0, f"Reviewed late, on {day(late[pk][1], week)}")
        news = [] if week else summaries[pk].news
        before = previous.get(pk) or (reading if news else None)
        return Row(
            programme=programmes[pk],
            standing=standing,
            badge=standing.badge,
            doubts=doubts,
            read_date=reading.review_date if reading else None,
            news=news,
            movement=[*movement_between(before, standing), *reading.remarks] if reading else (),
            reply=replies.get(pk, Reply()),
        )

    return [row(entry) for entry in entries]


def _earlier(readings: QuerySet[Reading]) -> QuerySet[Reading]:
    """For each reading, the last of an earlier week."""
    monday = TruncWeek(ExpressionWrapper(OuterRef("review_date"), output_field=DateField()))
    earlier = Reading.objects.filter(programme=OuterRef("programme"), review_date__lt=monday)
    last = Subquery(earlier.order_by("-review_date").values("pk")[:1])
    return Reading.objects.filter(pk__in=readings.values(earlier=last))


def _replies(
    entries: Sequence[Entry], standings: Mapping[int, Summary | Reading], week: date | None
) -> dict[int, Reply]:
    keys = {e.programme_id: e.badge.key for e in entries if e.badge.key in ASKED_BY_BADGE}

    def is_known(pk: int, at: datetime | None) -> bool:
        """A week ends on its Sunday, or with its reading if that came later."""
        last_date = week and max(days_of(week)[1], standings[pk].as_of_date)
        return at is None or last_date is None or timezone.localdate(at) <= last_date

    raised = Escalation.objects.filter(
        baseline__in=[standings[pk].baseline_id for pk in keys],
        kind__in=set().union(*ASKED_BY_BADGE.values()),
    )
    # A block that was told while another slip stood did not escalate that slip.
    slipping = [pk for pk, key in keys.items() if key == SLIPPING.key]
    raised = raised.exclude(programme__in=slipping, kind=NoticeKind.BLOCKED, noticed__cause="")
    columns = ("pk", "programme", "kind", "person", "answered_at", "reading__review_date")
    latest: dict[int, Any] = {}
    answered = set()
    for each in raised.values_list(*columns, named=True):
        pk, read_date = each.programme, each.reading__review_date
        in_time = read_date <= standings[pk].as_of_date if read_date else week is None
        if not in_time or each.kind not in ASKED_BY_BADGE[keys[pk]]:
            continue
        if each.answered_at and is_known(pk, each.answered_at):
            answered.add(each.pk)
        # An answer stands while the slip only grows, until its owner gives another.
        known = latest.get(pk)
        stands = known and known.pk in answered and known.person == each.person
        if each.pk in answered or each.kind != NoticeKind.GROWN or not stands:
            latest[pk] = each

    asked = Escalation.objects.filter(pk__in=[each.pk for each in latest.values()])
    sent = Delivery.objects.filter(escalation__in=asked, status=Delivery.Status.SENT)
    sendings = sent.values_list("escalation", "escalation__programme", "sent_at", "person", "role")
    known = [(each, who, role) for each, pk, at, who, role in sendings if is_known(pk, at)]
    sent_ids = {each for each, _, _ in known}
    owners_told = {(each, who) for each, who, role in known if role == Delivery.Role.OWNER}
    replies = dict.fromkeys(slipping, Reply("Not yet told"))
    for each in asked:
        standing = standings[each.programme_id]
        # A leaver's escalation passes to their successor, and their answer does not.
        is_handed_on = standing.owner_id != each.person_id and (
            (each.pk, standing.owner_id) in owners_told
        )
        if not _still_applies(each, standing, is_handed_on=is_handed_on):
            continue
        is_leavers = is_handed_on and each.answered_by_id == each.person_id
        replies[each.programme_id] = (
            Reply(each.get_answer_display(), True, each.promise, each.promise_date)
            if each.pk in answered and not is_leavers
            else Reply("No answer yet" if each.pk in sent_ids else "Not sent")
        )
    return replies


def _still_applies(
    escalation: Escalation, standing: Summary | Reading, *, is_handed_on: bool
) -> bool:
    """Between reviews a slip can come back, change its cause or pass to another owner."""
    if escalation.kind == NoticeKind.UNCONFIRMED:
        return any(each.task == escalation.task for each in standing.unconfirmed_tasks)
    if escalation.kind == NoticeKind.MOVED_DATE_OVERRUN:
        return True
    if any(
        each.task == (escalation.notice.cause or escalation.task) for each in standing.open_blocks
    ):
        return escalation.kind != NoticeKind.CLEARED
    return (
        escalation.kind != NoticeKind.CLEARED
        and escalation.notice.cause == standing.cause
        and (
            standing.cause == SITE
            or is_handed_on
            or standing.owner_id in (None, escalation.person_id)
        )
    )
