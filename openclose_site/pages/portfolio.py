"""Which programmes the portfolio holds, and in what order.

This looks at every programme, so it reads only a few columns. `rows` fills in the page shown.
"""

import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from openclose_site.pages.badges import BADGES, FLAGGED, UNREAD, Badge, status_badge, verdict_badge
from openclose_site.pages.filters import PortfolioFilters, monday_of
from programmes.models import Programme
from programmes.scheduling.words import counted
from reviews.actions.changes import ENDED
from reviews.models import Reading, RunEntry
from reviews.rules import Verdict
from reviews.timetable import WEEK, due_slots

PLACES = {key: place for place, key in enumerate(BADGES)}
UNKNOWN = (FLAGGED.key, UNREAD.key, Verdict.CONTEXT_INCOMPLETE)
NOT_READ_THAT_WEEK = replace(UNREAD, label="Not read")

PROGRAMME_COLUMNS = ("pk", "reference", "store", "status", "region", "manager__name")
READING_COLUMNS = (
    "pk",
    "programme_id",
    "review_date",
    "verdict",
    "flagged",
    "impact_days",
    "binding_task",
    "binding_task_name",
    "owner_name",
)


@dataclass(frozen=True, slots=True)
class Entry:
    programme_id: int
    reference: str
    store: str
    reading_id: int | None
    impact_days: int
    badge: Badge
    # It is owed a reading that it has not had.
    owed: bool


@dataclass(frozen=True)
class Portfolio:
    # The Monday of the week asked for, or `None` for the latest readings.
    week: date | None
    # What every filter but the verdict lets through, worst first, and as a query.
    in_scope: list[Entry]
    programmes: QuerySet[Programme]
    # What the verdict filter lets through as well.
    entries: list[Entry]

    @property
    def owed(self) -> list[Entry]:
        """Whatever the verdict filter, since nobody knows what their verdicts would be."""
        return [entry for entry in self.in_scope if entry.owed]


def totals_of(entries: list[Entry]) -> list[tuple[Badge, int]]:
    counts = Counter(entry.badge.key for entry in entries)
    return [(badge, counts[key]) for key, badge in BADGES.items() if counts[key]]


def headline_of(entries: list[Entry]) -> str:
    """The one sentence for Monday morning. It claims nothing about a programme that is unknown."""
    counts = Counter(entry.badge.key for entry in entries)
    if not entries:
        return "No programme matches"
    whole = counted(len(entries), "programme")
    if slipping := counts[Verdict.CRITICAL_PATH_SLIP]:
        return f"{slipping} of {whole} {'is' if slipping == 1 else 'are'} slipping past target"
    if unknown := sum(entry.owed or entry.badge.key in UNKNOWN for entry in entries):
        return f"{unknown} of {whole} cannot be vouched for"
    if moved := counts[Verdict.DATE_MOVED]:
        return f"{moved} of {whole} {'has' if moved == 1 else 'have'} a moved date"
    return f"{whole}, none slipping"


def select(filters: PortfolioFilters) -> Portfolio:
    programmes, week = filters.programmes(), filters.chosen("week")
    verdict, words = filters.chosen("verdict"), _folded(filters.chosen("q") or "").split()
    during = {"review_date__range": (week, week + timedelta(6))} if week else {}
    latest = Reading.objects.latest_of(programmes, **during)
    readings = {row.programme_id: row for row in latest.values_list(*READING_COLUMNS, named=True)}
    owed = _owed(programmes, week, set(readings))
    seeks_ended = bool(words) or verdict in (Verdict.COMPLETE, Programme.Status.CANCELLED)
    week_ago = timezone.localdate() - WEEK

    in_scope = []
    for programme in programmes.order_by().values_list(*PROGRAMME_COLUMNS, named=True):
        reading = readings.get(programme.pk)
        if week:
            belongs = reading is not None or programme.pk in owed
        else:
            belongs = programme.status not in ENDED or seeks_ended or _completed(reading, week_ago)
        if belongs and _matches(words, programme, reading):
            in_scope.append(_entry(programme, reading, week, owed=programme.pk in owed))

    in_scope.sort(key=lambda each: (PLACES[each.badge.key], -each.impact_days, each.reference))
    if words:
        programmes = programmes.filter(pk__in=[entry.programme_id for entry in in_scope])
    entries = [entry for entry in in_scope if verdict in (None, entry.badge.key)]
    return Portfolio(week, in_scope, programmes, entries)


def _completed(reading: Any, since: date) -> bool:
    return bool(reading) and reading.verdict == Verdict.COMPLETE and reading.review_date > since


def _entry(programme: Any, reading: Any, week: date | None, *, owed: bool) -> Entry:
    badge = NOT_READ_THAT_WEEK if week else UNREAD
    if reading:
        badge = verdict_badge(reading.verdict, flagged=reading.flagged)
    if not week:
        badge = status_badge(programme.status) or badge
    return Entry(
        programme_id=programme.pk,
        reference=programme.reference,
        store=programme.store,
        reading_id=reading.pk if reading else None,
        impact_days=reading.impact_days if reading else 0,
        badge=badge,
        owed=owed,
    )


def _owed(programmes: QuerySet[Programme], week: date | None, read: set[int]) -> set[int]:
    """Those that are due now or, for one week, that were due in it and have no reading in it."""
    due = due_slots(programmes)
    if week is None:
        return {slot.programme_id for slot in due}
    entries = RunEntry.objects.filter(
        programme__in=programmes, run__review_date__range=(week, week + timedelta(6))
    )
    owed = set(entries.exclude(status=RunEntry.Status.READ).values_list("programme", flat=True))
    # Until the worker comes back, the weeks of an outage have no entries.
    now = timezone.now()
    for slot in due:
        today = slot.today(now)
        if week in map(monday_of, [*slot.missed_dates(today), slot.week_start(today)]):
            owed.add(slot.programme_id)
    return owed - read


def _matches(words: list[str], programme: Any, reading: Any) -> bool:
    if not words:
        return True
    texts = [programme.reference, programme.store, programme.region, programme.manager__name]
    if reading:
        texts += [reading.binding_task, reading.binding_task_name, reading.owner_name]
    text = _folded(" ".join(texts))
    return all(word in text for word in words)


def _folded(text: str) -> str:
    """Without case, accents or curly apostrophes, so that "cafe" finds "Café"."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
