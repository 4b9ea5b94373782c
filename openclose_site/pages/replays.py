"""Earlier weeks worked out again, for what their published readings cannot say."""

from dataclasses import dataclass, field, replace
from datetime import date

from django.db.models import F, Q, QuerySet

from programmes.models import Baseline, Programme
from programmes.plans import baseline_plans
from programmes.scheduling.plan import Plan
from reviews import rules
from reviews.models import Change
from reviews.queries.snapshots import opening_state
from reviews.rules import SITE, Fact, NoticeKind, Outcome, Policy, State, Told


@dataclass
class Replay:
    """One baseline, as if no change that has since been voided had ever been counted."""

    plan: Plan
    opening: State
    # Each change that stands, with the date of the first reading to count it.
    facts: list[tuple[date, Fact]] = field(default_factory=list)
    # For each voided change, the first reading to count it and the first to leave it out.
    spoilt: list[tuple[date, date]] = field(default_factory=list)

    def corrected(
        self, last: date | None, on: date
    ) -> tuple[Outcome, list[tuple[str, int]]] | None:
        """A reading's outcome and the days that tasks added since `last`, if a void alters them."""
        if not any(since <= on <= until for since, until in self.spoilt):
            return None
        judged = rules.review(self.plan, self._state(last), self._state(on), Told(), on, Policy())
        added = [each for each in judged.notices if each.kind == NoticeKind.ADDED_DELAY]
        return judged.outcome, [(each.task, each.impact_days) for each in added]

    def stoppage_days(self, on: date | None) -> int:
        """How much of a reading's impact there would not be had the site never stopped."""
        state = self._state(on)
        working = replace(state, blocks=tuple(b for b in state.blocks if b.task != SITE))
        if on is None or working == state:
            return 0
        stopped, free = (rules.judge(self.plan, each, Told(), on) for each in (state, working))
        return stopped.impact_days - free.impact_days

    def _state(self, on: date | None) -> State:
        if on is None:
            return self.opening
        counted = [fact for since, fact in self.facts if since <= on]
        return rules.as_of(rules.advance(self.plan, self.opening, counted), on)


def replays_of(programmes: QuerySet[Programme]) -> dict[int, Replay]:
    """By baseline id, for the programmes in which a reading counted a stoppage or a mistake."""
    counted = Change.objects.filter(programme__in=programmes).exclude(counted_in=None)
    telling = counted.filter(Q(status=Change.Status.VOIDED) | Q(task=SITE)).values("programme")
    baselines = list(
        Baseline.objects.filter(programme__in=telling).select_related("manager", "opening")
    )
    plans = baseline_plans(baselines)
    replays = {b.pk: Replay(plans[b.pk], opening_state(b, plans[b.pk])) for b in baselines}
    for change in counted.filter(baseline__in=replays).annotate(
        since=F("counted_in__review_date"), until=F("corrected_in__review_date")
    ):
        replay = replays[change.baseline_id]
        if change.status == Change.Status.VOIDED:
            replay.spoilt.append((change.since, change.until or date.max))
        else:
            replay.facts.append((change.since, change.as_fact()))
    return replays
