"""Past readings beside what became of their programmes, for learning odds and for judging them."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from django.db.models import F, Min, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from programmes.models import Baseline, Programme
from programmes.plans import baseline_plans
from reviews import rules
from reviews.models import Reading
from reviews.models.readings import STATE_JSON
from reviews.queries.delays import cancelled_at
from reviews.queries.odds import as_first_planned
from reviews.queries.summaries import summaries_of
from reviews.rules import Told, Verdict
from reviews.rules.odds.endings import Ending
from reviews.rules.odds.learning import Case
from reviews.rules.odds.model import Odds
from reviews.rules.odds.scoring import Call
from reviews.rules.odds.signs import signs_of

# Shares of the first plan's length. Taking every week would count a late programme more often.
MOMENTS = (0.25, 0.5, 0.75)
# Learning judges each reading again, so it looks at no more programmes than this.
NEWEST = 200

OPEN_TO_ODDS = Q(blocked=False, target_date__gte=F("review_date")) & ~Q(
    verdict__in=[Verdict.COMPLETE, Verdict.CONTEXT_INCOMPLETE]
)


def calls_of(programmes: QuerySet[Programme]) -> list[Call]:
    """The odds as they were published, each from what was known at the time."""
    endings = _endings(programmes, timezone.localdate())
    chosen = _sampled(programmes, OPEN_TO_ODDS & Q(chance_on_time__isnull=False))
    columns = ("programme__reference", "programme__store", "review_date", "target_date")
    rows = chosen.values_list("programme", "chance_on_time", "p80_date", *columns, "forecast_date")
    return [
        Call(reference, store, on, target_date, forecast_date, Odds(chance, p80_date), endings[pk])
        for pk, chance, p80_date, reference, store, on, target_date, forecast_date in rows
        if pk in endings
    ]


def cases_of(programmes: QuerySet[Programme], today: date) -> Iterator[Case]:
    """Worked out from carried states, so that readings from before there were odds count too."""
    fell_due = Reading.objects.filter(OPEN_TO_ODDS, programme__in=programmes).filter(
        Q(target_date__lt=today) | Q(forecast_date__lt=today)
    )
    newest = programmes.filter(pk__in=fell_due.values("programme")).order_by("-pk")[:NEWEST]
    programmes = Programme.objects.filter(pk__in=list(newest.values_list("pk", flat=True)))
    endings = _endings(programmes, today)
    readings = list(_sampled(programmes, OPEN_TO_ODDS).select_related("baseline", "carried"))
    baselines = {reading.baseline for reading in readings}
    plans, first = baseline_plans(baselines), as_first_planned(baselines)
    for reading in readings:
        plan, on = plans[reading.baseline_id], reading.review_date
        state = STATE_JSON.validate_python(reading.carried.state)
        outcome = rules.judge(plan, state, Told(), on)
        end_key = rules.current_plan(plan, state).end_key
        if signs := signs_of(outcome, on, end_key, first.get(reading.baseline_id, ())):
            yield signs, endings[reading.programme_id]


def finished_count(programmes: QuerySet[Programme], today: date) -> int:
    """Less any that was entered only after the event, which has taught the odds nothing."""
    watched = Reading.objects.filter(OPEN_TO_ODDS, programme__in=programmes).values("programme")
    return summaries_of(programmes.filter(pk__in=watched)).filter(complete_date__lte=today).count()


def _endings(programmes: QuerySet[Programme], today: date) -> dict[int, Ending]:
    cancelled = cancelled_at(programmes.filter(status=Programme.Status.CANCELLED))
    return {
        pk: Ending(
            complete_date if complete_date and complete_date <= today else None,
            min(today, timezone.localdate(cancelled[pk])) if pk in cancelled else today,
        )
        for pk, complete_date in summaries_of(programmes).values_list("pk", "complete_date")
    }


def _sampled(programmes: QuerySet[Programme], usable: Q) -> QuerySet[Reading]:
    """Each programme's first usable reading from each of `MOMENTS` on."""
    first = Baseline.objects.filter(programme__in=programmes).exclude(target_date=None)
    first = first.annotate(begins=Coalesce("start_date", Min("tasks__baseline_finish_date")))
    spans = first.order_by("-number").values_list("programme", "begins", "target_date")
    moments = {
        pk: [begins + (ends - begins) * share for share in MOMENTS]
        for pk, begins, ends in spans
        if begins
    }
    weeks = defaultdict(list)
    readings = Reading.objects.filter(usable, programme__in=programmes).order_by("review_date")
    for pk, on, reading_id in readings.values_list("programme", "review_date", "pk"):
        weeks[pk].append((on, reading_id))
    chosen = {
        next((reading_id for on, reading_id in weeks[pk] if on >= moment), None)
        for pk, days in moments.items()
        for moment in days
    }
    return Reading.objects.filter(pk__in=chosen - {None}).order_by("pk")
