"""What changes would do. What-if, every preview and recording itself all run this."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from programmes.scheduling.amendments import Rename, SetOffSite, SetOwner, SetShortest, SetSoftLink
from programmes.scheduling.plan import Method, Plan
from reviews.rules.caps import with_caveats
from reviews.rules.changes import advance
from reviews.rules.evidence import done_as_planned
from reviews.rules.facts import Fact, Kind
from reviews.rules.last_days import LastDays, last_days
from reviews.rules.objections import objection, year_objection
from reviews.rules.outcome import Outcome, TaskPosition
from reviews.rules.phrases import day
from reviews.rules.plans import current_plan, positions
from reviews.rules.state import State, as_of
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
    # Set if its date puts it before later news, with a result that its writer would not expect.
    warning: str = ""


@dataclass(frozen=True)
class Trial:
    """A programme as it stands `on` a day, with the reports tried on it so far."""

    baseline_plan: Plan
    before: State
    on: date
    # Called only to put a back-dated report in its place. With none, each counts last.
    history: Callable[[], History] | None = None
    # False only where no day is known to be today, so that no work can be said to be in the past.
    guards: bool = True
    reports: tuple[Report, ...] = ()

    @property
    def state(self) -> State:
        return as_of(self.reports[-1].state if self.reports else self.before, self.on)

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

    @property
    def warnings(self) -> list[str]:
        """Those of the caveats that a person should see before anything is recorded."""
        return [report.warning for report in self.reports if report.warning]

    @cached_property
    def positions(self) -> tuple[TaskPosition, ...]:
        return positions(self.baseline_plan, self.state)

    @cached_property
    def last_days(self) -> dict[str, LastDays]:
        return last_days(self.baseline_plan, self.state, self.on)

    def overdue_before(self) -> list[Fact]:
        """What to offer as done as planned, now that later work has started or finished."""
        return done_as_planned(self.baseline_plan, self.state, self.facts, self.on)

    def outcome(self, told: Told | None = None) -> Outcome:
        return judge(self.baseline_plan, self.state, told or Told(), self.on)

    def tried(self, facts: Sequence[Fact], *, in_turn: bool = False) -> "Trial":
        """With these facts too, or an `Objection` unless all of them can be counted.

        They count as one note's do, where a follower's slip includes the knock-on, unless
        `in_turn`, when each counts on top of the one before.
        """
        trial, causes = self, []
        finishing = {fact.task for fact in facts if fact.kind == Kind.DONE}
        for report in _one_by_one(facts) if in_turn else [facts]:
            if found := trial.objections(report):
                causes += [reason for _, reason in found]
            elif report:
                trial = trial.counted(report, finishing=finishing)
        if causes:
            raise Objection(" ".join(dict.fromkeys(causes)))
        return trial

    def objections(self, facts: Sequence[Fact]) -> list[tuple[Fact, str]]:
        """Each fact that cannot be in the next report, and why.

        Amendments, blocks and the dates of starts add up.
        """
        trial, found = self, []
        for fact in facts:
            if reason := trial.objection(fact):
                found.append((fact, reason))
                continue
            if fact.kind in (Kind.PLAN_AMENDED, Kind.BLOCKED):
                state = advance(self.baseline_plan, trial.state, [fact])
            elif fact.kind == Kind.STARTED and fact.date:
                state = replace(trial.state, started=trial.state.started | {fact.task: fact.date})
            else:
                continue
            trial = replace(trial, reports=(*trial.reports, Report((fact,), "", state)))
        return found

    def objection(self, fact: Fact) -> str | None:
        if fact.on > self.on:
            return f"A change cannot be reported on {fact.on}, which is still to come."
        if fact.on < self.on and (reason := year_objection(self.current_plan, fact.on, self.on)):
            return reason
        if reason := objection(self.baseline_plan, self.state, fact):
            return reason
        if self.is_backdated(fact) and (
            reason := objection(self.baseline_plan, self._replayed(through=fact.on), fact)
        ):
            return f"It is dated {fact.on}, and as things stood then: {reason}"
        return None

    def counted(self, facts: Sequence[Fact], *, finishing: Collection[str] = ()) -> "Trial":
        """With one more report, to which there is no objection.

        `finishing` has any tasks that a report given with it will say are done.
        """
        plan, current = self.baseline_plan, self.current_plan
        # No stored report has such an id: it has its note's, or a large negative one.
        facts = [f.in_report(-1 - len(self.reports)) for f in self.guarded(facts, finishing)]
        backdated = any(map(self.is_backdated, facts))
        then = self._replayed(through=facts[0].on) if backdated else self.state
        state = advance(plan, then, facts)
        facts = with_caveats(plan, then, state, facts)
        description = "; ".join(describe(fact, current) for fact in facts)
        report = Report(tuple(facts), description, self._replayed(facts) if backdated else state)
        if backdated:
            report = self._with_its_order_explained(report)
        return replace(self, reports=(*self.reports, report))

    def guarded(self, facts: Sequence[Fact], finishing: Collection[str] = ()) -> list[Fact]:
        """One report's facts, each with the day before which it may put no work."""
        ended = {*finishing, *self.state.done, *(f.task for f in facts if f.kind == Kind.DONE)}
        return [self._guarded(fact, ended) for fact in facts]

    def _guarded(self, fact: Fact, ended: Collection[str]) -> Fact:
        if fact.guard_date or not self.guards or self.baseline_plan.method != Method.NETWORK:
            return fact
        # To mark a task off site is to say that a stoppage never held it.
        is_exempt = fact.task in ended or isinstance(
            fact.amendment, SetOwner | Rename | SetOffSite | SetShortest | SetSoftLink
        )
        return replace(fact, guard_date=fact.on) if fact.spec.guarded and not is_exempt else fact

    def _with_its_order_explained(self, report: Report) -> Report:
        """R-5's order stays, but nobody expects a slip to bring the date forward."""
        plan, first = self.baseline_plan, report.facts[0]
        as_if_last = advance(plan, self.state, report.facts)
        was, now, expected = (
            judge(plan, state, Told(), self.on).forecast_date
            for state in (self.state, report.state, as_if_last)
        )
        if not (was and now and expected and now < expected):
            return report
        effect = f"the date {'stays at' if now == was else 'moves only to'} {day(now, self.on)}"
        if now < was:
            effect = f"the date comes forward from {day(was, self.on)} to {day(now, self.on)}"
        text = (
            f"“{report.description}” is dated {day(first.on, self.on)}, so it counts before later "
            f"reports that say where tasks stand, and {effect}."
        )
        facts = (replace(first, caveat=f"{first.caveat} {text}".strip()), *report.facts[1:])
        return replace(report, facts=facts, warning=text if now < was else "")

    def is_backdated(self, fact: Fact) -> bool:
        return self.history is not None and fact.on < (self.state.through_date or date.min)

    def _replayed(self, more: Sequence[Fact] = (), *, through: date = date.max) -> State:
        assert self.history is not None
        opening, counted = self.history()
        facts = (fact for fact in (*counted, *self.facts, *more) if fact.on <= through)
        return advance(self.baseline_plan, opening, facts)


def _one_by_one(facts: Sequence[Fact]) -> list[list[Fact]]:
    """A per cent stays with a firmer figure that came before it for its task, so that this wins."""
    reports: list[list[Fact]] = []
    firm: dict[tuple[str, date], list[Fact]] = {}
    for fact in facts:
        if fact.kind == Kind.PERCENT and (report := firm.get((fact.task, fact.on))):
            report.append(fact)
            continue
        reports.append([fact])
        if fact.is_firm:
            firm[fact.task, fact.on] = reports[-1]
    return reports
