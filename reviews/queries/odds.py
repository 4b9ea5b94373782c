"""Giving standings their odds. Nothing here is saved."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from django.utils import timezone

from programmes.models import Baseline
from programmes.plans import baseline_plans
from reviews import rules
from reviews.models import PlaybookOdds, Reading
from reviews.models.standings import Standing
from reviews.odds_words import why_none
from reviews.queries.snapshots import Snapshot
from reviews.rules import Outcome, State, TaskPosition
from reviews.rules.odds.model import NO_SHIFT, odds_of
from reviews.rules.odds.signs import signs_of


def give_odds(
    standings: Sequence[Standing], snapshots: Sequence[Snapshot], outcomes: Sequence[Outcome]
) -> None:
    """The standings have their caveats already."""
    playbook_ids = {each.programme.playbook_id for each in snapshots}
    learnt = PlaybookOdds.objects.in_bulk(playbook_ids - {None})
    first = as_first_planned(each.baseline for each in snapshots)
    for standing, snapshot, outcome in zip(standings, snapshots, outcomes, strict=True):
        if why_none(standing, snapshot.programme.status):
            continue
        on = snapshot.on if isinstance(standing, Reading) else _last_news_date(snapshot, outcome)
        end_key, planned = snapshot.current_plan.end_key, first.get(snapshot.baseline.pk, ())
        if signs := signs_of(outcome, on, end_key, planned):
            own = learnt.get(snapshot.programme.playbook_id)
            odds = odds_of(signs, own.shift if own else NO_SHIFT)
            standing.chance_on_time, standing.p80_date = odds.chance_on_time, odds.p80_date
            standing.odds_signs = str(signs)
            standing.odds_finished = own.finished_count if own else 0


def as_first_planned(baselines: Iterable[Baseline]) -> dict[int, tuple[TaskPosition, ...]]:
    """By the id of each that is not its programme's first, the tasks of the one that is."""
    later = [each for each in baselines if each.number > 1]
    first = list(Baseline.objects.filter(programme__in={b.programme_id for b in later}, number=1))
    plans = baseline_plans(first)
    tasks = {each.programme_id: rules.positions(plans[each.pk], State()) for each in first}
    return {each.pk: tasks[each.programme_id] for each in later}


def _last_news_date(snapshot: Snapshot, outcome: Outcome) -> date:
    """A quiet day is no news, so a summary's odds wait for a review, a change or a missed date."""
    if outcome.unconfirmed:
        return snapshot.on
    dates = [timezone.localdate(snapshot.baseline.created_at), snapshot.state.through_date]
    if snapshot.last_reading:
        dates.append(snapshot.last_reading.review_date)
    if outcome.target_date and outcome.target_date < snapshot.on:
        dates.append(outcome.target_date + timedelta(1))
    return min(snapshot.on, max(filter(None, dates)))
