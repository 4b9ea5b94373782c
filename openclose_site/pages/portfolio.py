"""Which programmes the portfolio holds, and in what order.

This looks at every programme, so it reads only a few columns. `rows` fills in the page shown.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from openclose_site.pages import weeks
from openclose_site.pages.filters import BY_COST, PortfolioFilters
from programmes.folding import fold
from programmes.models import Programme
from programmes.scheduling.words import counted
from reviews.badges import BADGES, BLOCKED, FLAGGED, QUERIED, SLIPPING, UNREAD, Badge, badge_of
from reviews.models import Reading, Summary
from reviews.models.standings import costly_days
from reviews.queries.summaries import overdue, summaries_of
from reviews.rules import Verdict
from reviews.timetable import WEEK
from reviews.wording import is_queried

UNKNOWN = (FLAGGED.key, QUERIED.key, Verdict.CONTEXT_INCOMPLETE)
ENDED = (Verdict.COMPLETE, Programme.Status.CANCELLED)
# The columns that a search looks in: the programme's, and its summary's or reading's.
NAMES = ("reference", "store", "region")
SEARCHED = ("manager_name", "binding_task", "binding_task_name", "owner_name")

Standings = QuerySet[Reading] | QuerySet[Summary]


class Entry(NamedTuple):
    programme_id: int
    reference: str
    store: str
    badge: Badge
    impact_days: int
    # It is owed a reading that it has not had.
    owed: bool = False
    # It is being watched, and has no reading at all or none in the week chosen.
    unread: bool = False
    # Its reading in the week chosen.
    reading_id: int | None = None

    def shows(self, key: str) -> bool:
        return self.unread if key == UNREAD.key else key == self.badge.key


@dataclass(frozen=True)
class Portfolio:
    # The Monday of the week asked for, or `None` for how things stand now.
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
    blocked, slipping = counts[BLOCKED.key], counts[SLIPPING.key]
    past_target = f"{'is' if slipping == 1 else 'are'} slipping past target"
    if blocked:
        others = f", and {slipping} more {past_target}" if slipping else ""
        return f"{blocked} of {whole} {'is' if blocked == 1 else 'are'} blocked{others}"
    if slipping:
        return f"{slipping} of {whole} {past_target}"
    if unknown := sum(each.owed or each.unread or each.badge.key in UNKNOWN for each in entries):
        return f"{unknown} of {whole} cannot be vouched for"
    if moved := counts[Verdict.DATE_MOVED]:
        return f"{moved} of {whole} {'has' if moved == 1 else 'have'} a moved date"
    return f"{whole}, none slipping"


def select(filters: PortfolioFilters) -> Portfolio:
    programmes, week = filters.programmes(), filters.chosen("week")
    verdict, words = filters.chosen("verdict"), fold(filters.chosen("q") or "").split()
    if week:
        found = _in_week(programmes, week, words)
    else:
        found = _now(programmes, words, seeks_ended=bool(words) or verdict in ENDED)
    in_scope = sorted(found, key=lambda each: (each.badge.rank, -each.impact_days, each.reference))
    if words:
        programmes = programmes.filter(pk__in=[entry.programme_id for entry in in_scope])
    entries = [entry for entry in in_scope if not verdict or entry.shows(verdict)]
    if order := filters.chosen("order"):
        # Choosing the entries has brought their summaries up to date.
        standings: Standings = (
            Reading.objects.filter(pk__in=[entry.reading_id for entry in entries])
            if week
            else Summary.objects.filter(programme__in=programmes)
        )
        entries = (_costliest_first if order == BY_COST else _least_likely_first)(
            entries, standings
        )
    return Portfolio(week, in_scope, programmes, entries)


def _least_likely_first(entries: list[Entry], standings: Standings) -> list[Entry]:
    """One whose trouble leaves it with no odds comes before any that has them."""
    chances = dict(standings.values_list("programme", "chance_on_time"))

    def chance(entry: Entry) -> float:
        if (known := chances.get(entry.programme_id)) is not None:
            return known
        return -1 if entry.badge.key in (BLOCKED.key, *UNKNOWN) or entry.unread else 2

    return sorted(entries, key=chance)


def _costliest_first(entries: list[Entry], standings: Standings) -> list[Entry]:
    """Lateness with no price is not free, so it comes after the priced and before the rest."""
    columns = ("programme__status", "first_target_date", "target_date", "forecast_date")
    places = {}
    for pk, cost, *dates in standings.values_list("programme", "programme__daily_cost", *columns):
        days = costly_days(*dates) or 0
        places[pk] = -days * (cost or 0), not (days and cost is None)
    return sorted(entries, key=lambda entry: places.get(entry.programme_id, (0, True)))


def _now(
    programmes: QuerySet[Programme], words: list[str], *, seeks_ended: bool
) -> Iterator[Entry]:
    summaries, week_ago = summaries_of(programmes), timezone.localdate() - WEEK
    owed = set(overdue(summaries).values_list("pk", flat=True))
    if not seeks_ended:
        recent = Q(complete_date__gt=week_ago) | Q(last_read_date__gt=week_ago)
        summaries = summaries.filter(
            ~Q(badge_key__in=ENDED) | Q(recent, badge_key=Verdict.COMPLETE)
        )
    columns = ("pk", "badge_key", "impact_days", "status", "last_reading", *_texts(words))
    for pk, key, impact_days, status, reading_id, *text in summaries.values_list(*columns):
        if _matches(words, text):
            unread = status == Programme.Status.LIVE and reading_id is None
            yield Entry(pk, text[0], text[1], BADGES[key], impact_days, pk in owed, unread)


def _in_week(programmes: QuerySet[Programme], week: date, words: list[str]) -> Iterator[Entry]:
    lacking = weeks.unread_in(programmes, week)
    late = weeks.late_reviews(lacking, week)
    in_week = Reading.objects.latest_of(programmes, review_date__range=weeks.days_of(week))
    afterwards = Reading.objects.filter(pk__in=[pk for pk, _ in late.values()])
    columns = ("pk", "programme", "verdict", "flagged", "blocked", "caveats", "impact_days")
    for readings in (in_week, afterwards):
        for row in readings.values_list(*columns, *_texts(words)):
            reading_id, pk, verdict, flagged, blocked, caveats, impact_days, *text = row
            if _matches(words, text):
                queried = is_queried(caveats)
                badge = badge_of(verdict, flagged=flagged, blocked=blocked, queried=queried)
                yield Entry(pk, text[0], text[1], badge, impact_days, reading_id=reading_id)
    missed = Programme.objects.filter(pk__in=weeks.owed_in(lacking, week) - late.keys())
    for pk, *text in missed.values_list("pk", *NAMES):
        if _matches(words, text):
            yield Entry(pk, text[0], text[1], weeks.NOT_READ, 0, owed=True, unread=True)


def _texts(words: list[str]) -> list[str]:
    """The reference and the store, and then whatever else a search looks in."""
    return [*(f"programme__{name}" for name in NAMES), *(SEARCHED if words else ())]


def _matches(words: list[str], texts: list[str]) -> bool:
    if not words:
        return True
    text = fold(" ".join(texts))
    return all(word in text for word in words)
