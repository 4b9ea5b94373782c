"""What changes would do. What-if, every preview and recording itself all run this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from programmes.scheduling.plan import Plan
from reviews.rules.caps import with_caveats
from reviews.rules.changes import advance
from reviews.rules.facts import Fact, Kind
from reviews.rules.objections import objection
from reviews.rules.outcome import Outcome
from reviews.rules.plans import current_plan
from reviews.rules.state import State
from reviews.rules.told import Told
from reviews.rules.verdicts import judge
from reviews.rules.wording import describe

# The state of the baseline before any change, and every change counted since.
History = tuple[State, Sequence[Fact]]


class Objection(ValueError):
    """Changes that cannot be counted. The message gives every cause."""


@dataclass(frozen=True, slots=True)
class Report:
    """Facts that were given together, as they would be stored, and the state that they leave."""

    facts: tuple[Fact, ...]
    description: str
    state: State


@dataclass(frozen=True)
class Trial:
    """A programme as it stands `on` a day, with the reports tried on it so far."""

    baseline_plan: Plan
    before: State
    on: date
    # Called only to put a back-dated report in its place. With none, each counts last.
    history: Callable[[], History] | None = None
    reports: tuple[Report, ...] = ()

    @property
    def state(self) -> State:
        return self.reports[-1].state if self.reports else self.before

    @property
    def current_plan(self) -> Plan:
        return current_plan(self.baseline_plan, self.state)

    @property
    def facts(self) -> list[Fact]:
        return [fact for report in self.reports for fact in report.facts]

    @property
    def caveats(self) -> list[str]:
        """Whatever would not count just as it was given, and why."""
        return [fact.caveat for fact in self.facts if fact.caveat]

    def outcome(self, told: Told | None = None) -> Outcome:
        return judge(self.baseline_plan, self.state, told or Told(), self.on)

    def tried(self, facts: Sequence[Fact], *, in_turn: bool = False) -> "Trial":
        """With these facts too, or an `Objection` unless all of them can be counted.

        They count as one note's do, where a follower's slip includes the knock-on, unless
        `in_turn`, when each counts on top of the one before.
        """
        trial, causes = self, []
        for report in [[fact] for fact in facts] if in_turn else [facts]:
            if found := trial.objections(report):
                causes += [reason for _, reason in found]
            elif report:
                trial = trial.counted(report)
        if causes:
            raise Objection(" ".join(dict.fromkeys(causes)))
        return trial

    def objections(self, facts: Sequence[Fact]) -> list[tuple[Fact, str]]:
        """Each fact that cannot be in the next report, and why. Amendments hold as they come."""
        trial, found = self, []
        for fact in facts:
            if reason := trial.objection(fact):
                found.append((fact, reason))
            elif fact.kind == Kind.PLAN_AMENDED:
                state = advance(self.baseline_plan, trial.state, [fact])
                trial = replace(trial, reports=(*trial.reports, Report((fact,), "", state)))
        return found

    def objection(self, fact: Fact) -> str | None:
        if fact.on > self.on:
            return f"A change cannot be reported on {fact.on}, which is still to come."
        if reason := objection(self.baseline_plan, self.state, fact):
            return reason
        if self._is_backdated(fact) and (
            reason := objection(self.baseline_plan, self._replayed(through=fact.on), fact)
        ):
            return f"It is dated {fact.on}, and as things stood then: {reason}"
        return None

    def counted(self, facts: Sequence[Fact]) -> "Trial":
        """With one more report, to which there is no objection."""
        plan, current = self.baseline_plan, self.current_plan
        # No stored report has such an id: it has its note's, or a large negative one.
        facts = [fact.in_report(-1 - len(self.reports)) for fact in facts]
        backdated = any(map(self._is_backdated, facts))
        then = self._replayed(through=facts[0].on) if backdated else self.state
        state = advance(plan, then, facts)
        facts = with_caveats(plan, then, state, facts)
        if backdated:
            state = self._replayed(facts)
        report = Report(tuple(facts), "; ".join(describe(fact, current) for fact in facts), state)
        return replace(self, reports=(*self.reports, report))

    def _is_backdated(self, fact: Fact) -> bool:
        return self.history is not None and fact.on < (self.state.through_date or date.min)

    def _replayed(self, more: Sequence[Fact] = (), *, through: date = date.max) -> State:
        assert self.history is not None
        opening, counted = self.history()
        facts = (fact for fact in (*counted, *self.facts, *more) if fact.on <= through)
        return advance(self.baseline_plan, opening, facts)
