"""Each programme's plan and state on a day: the last carried state, plus the news since."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, reduce
from operator import attrgetter
from typing import Protocol, TypeVar

from django.db.models import Q

from programmes.models import Baseline, Programme
from programmes.plans import baseline_plans
from programmes.scheduling.plan import Plan
from reviews import rules, wording
from reviews.models import Change, Escalation, Note, Question, Reading
from reviews.models.changes import CHANGE_ORDER
from reviews.models.readings import STATE_JSON, TOLD_JSON
from reviews.rules import Fact, Judgement, Kind, Outcome, Policy, State, TaskPosition, Told
from reviews.rules.evidence import done_as_planned
from reviews.rules.last_days import LastDays, last_days
from reviews.rules.state import Block, Risk
from reviews.rules.trial import History, Trial

ACCEPTED = Q(status=Change.Status.ACCEPTED)
NOT_YET_CORRECTED = Q(status=Change.Status.VOIDED, counted_in__isnull=False, corrected_in=None)


@dataclass
class Snapshot:
    programme: Programme
    on: date
    baseline: Baseline
    # The released name of `baseline_plan`.
    plan: Plan
    last_reading: Reading | None
    # The state at the last reading on this baseline, and the state now.
    before: State
    state: State
    told: Told
    # What no reading has yet taken account of.
    new_changes: list[Change]
    corrections: list[Change]
    new_escalations: list[Escalation]

    @property
    def baseline_plan(self) -> Plan:
        """With no amendments made, which is how the rules take it."""
        return self.plan

    @cached_property
    def current_plan(self) -> Plan:
        return rules.current_plan(self.baseline_plan, self.state)

    @cached_property
    def positions(self) -> tuple[TaskPosition, ...]:
        return rules.positions(self.baseline_plan, self.state)

    @cached_property
    def outcome(self) -> Outcome:
        """What a review would say now."""
        return rules.judge(self.baseline_plan, self.state, self.told, self.on)

    @cached_property
    def last_days(self) -> dict[str, LastDays]:
        is_cancelled = self.programme.status == Programme.Status.CANCELLED
        return {} if is_cancelled else last_days(self.baseline_plan, self.state, self.on)

    @cached_property
    def counted_changes(self) -> list[Change]:
        """Every change whose sum is `state`, in order."""
        accepted = self.baseline.changes.filter(ACCEPTED).select_related("author", "decided_by")
        return [each for each in accepted if each.counted_in_id or each.reported_date <= self.on]

    def state_after(self, changes: Iterable[Change]) -> State:
        """The state had these been the baseline's only changes."""
        start = opening_state(self.baseline, self.baseline_plan)
        facts = [change.as_fact() for change in changes]
        return rules.as_of(rules.advance(self.baseline_plan, start, facts), self.on)

    @property
    def is_queried(self) -> bool:
        """Whether a question waits on what may be bad news."""
        waiting = Question.objects.waiting().filter(note__programme=self.programme)
        return waiting.filter(is_bad_news=True).exists()

    def effect_of(self, note: Note) -> str:
        """What the date owes to one note: how things stand, against how they would without it."""
        others = [change for change in self.counted_changes if change.note_id != note.pk]
        if len(others) == len(self.counted_changes):
            return ""
        said = rules.consequence(self.baseline_plan, self.state_after(others), self.state, self.on)
        return wording.effect_in_question(said) if self.is_queried else said

    def overdue_before(self, changes: Iterable[Change]) -> list[Fact]:
        """What to offer as done as planned, now that these changes have been recorded."""
        facts = [change.as_fact() for change in changes]
        return done_as_planned(self.baseline_plan, self.state, facts, self.on)

    def trial(self) -> Trial:
        def history() -> History:
            return self.state_after([]), [change.as_fact() for change in self.counted_changes]

        return Trial(self.baseline_plan, self.state, self.on, history)

    @property
    def policy(self) -> Policy:
        if playbook := self.programme.playbook:
            return Policy(playbook.follow_up_days, playbook.deadline_warning_days)
        return Policy()

    def judgement(self) -> Judgement:
        """The outcome, with whatever people have yet to be told."""
        plan = self.baseline_plan
        return rules.review(plan, self.before, self.state, self.told, self.on, self.policy)


def snapshot_of(programme: Programme, on: date | None = None) -> Snapshot:
    """Where a programme stands today, or on a day that is not before its last reading."""
    return snapshots_of([programme], on)[0]


def snapshots_of(programmes: Collection[Programme], on: date | None = None) -> list[Snapshot]:
    """As `snapshot_of`, in a number of queries that grows with neither programmes nor history."""
    ids = [programme.pk for programme in programmes]
    current = Baseline.objects.filter(programme__in=ids, is_current=True)
    baselines = {each.programme_id: each for each in current.select_related("manager", "opening")}
    plans = baseline_plans(list(baselines.values()))
    latest = Reading.objects.latest_of(Programme.objects.filter(pk__in=ids))
    readings = {reading.programme_id: reading for reading in latest.select_related("carried")}
    changes = Change.objects.filter(programme__in=ids)
    uncounted = by_programme(changes.filter(ACCEPTED, counted_in=None))
    corrections = by_programme(changes.filter(NOT_YET_CORRECTED) if readings else ())
    escalations = by_programme(Escalation.objects.filter(programme__in=ids, reading=None))

    snapshots = []
    for programme in programmes:
        pk, day = programme.pk, on or programme.today()
        baseline, plan = baselines[pk], plans[baselines[pk].pk]
        state, told = _carried(baseline, plan, readings.get(pk))
        said = [row.notice for row in escalations[pk] if row.baseline_id == baseline.pk]
        snapshots.append(
            Snapshot(
                programme=programme,
                on=day,
                baseline=baseline,
                plan=plan,
                last_reading=readings.get(pk),
                before=state,
                state=state,
                told=reduce(Told.after, said, told),
                new_changes=[change for change in uncounted[pk] if change.reported_date <= day],
                corrections=corrections[pk],
                new_escalations=escalations[pk],
            )
        )
    _count_news(snapshots)
    return snapshots


def with_changes(ledger: Snapshot, changes: Iterable[Change]) -> Snapshot:
    """The ledger as `snapshot_of` would now load it, these changes having been stored since."""
    accepted = [change for change in changes if change.status == Change.Status.ACCEPTED]
    news = sorted([*ledger.new_changes, *accepted], key=attrgetter(*CHANGE_ORDER))
    ledger = replace(ledger, new_changes=news)
    _count_news([ledger])
    return ledger


def opening_state(baseline: Baseline, plan: Plan) -> State:
    state = rules.opening_state(plan, manager=baseline.manager.name, manager_id=baseline.manager_id)
    if not hasattr(baseline, "opening"):
        return state
    kept = STATE_JSON.validate_python(baseline.opening.state)
    return replace(state, will_start=kept.will_start, blocks=kept.blocks, risks=kept.risks)


def opening_told(baseline: Baseline) -> Told:
    has_any = hasattr(baseline, "opening")
    return TOLD_JSON.validate_python(baseline.opening.told) if has_any else Told()


class _OfProgramme(Protocol):
    @property
    def programme_id(self) -> int: ...


Row = TypeVar("Row", bound=_OfProgramme)
Reasoned = TypeVar("Reasoned", Block, Risk)


def by_programme(rows: Iterable[Row]) -> dict[int, list[Row]]:
    """Rows grouped by programme id, with an empty list for any other id."""
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.programme_id].append(row)
    return grouped


def _carried(baseline: Baseline, plan: Plan, reading: Reading | None) -> tuple[State, Told]:
    if reading is None or reading.baseline_id != baseline.pk:
        return opening_state(baseline, plan), opening_told(baseline)
    state = rules.as_of(STATE_JSON.validate_python(reading.carried.state), reading.review_date)
    return state, TOLD_JSON.validate_python(reading.carried.told)


def _count_news(snapshots: list[Snapshot]) -> None:
    replayed = {snapshot.baseline.pk for snapshot in snapshots if _must_replay(snapshot)}
    history = by_programme(
        Change.objects.filter(ACCEPTED, baseline__in=replayed) if replayed else ()
    )
    for snapshot in snapshots:
        if snapshot.baseline.pk in replayed:
            start = opening_state(snapshot.baseline, snapshot.baseline_plan)
            changes = [
                change
                for change in history[snapshot.programme.pk]
                if change.counted_in_id or change in snapshot.new_changes
            ]
        else:
            start, changes = snapshot.before, _on_baseline(snapshot, snapshot.new_changes)
        facts = [change.as_fact() for change in changes]
        snapshot.state = rules.as_of(
            rules.advance(snapshot.baseline_plan, start, facts), snapshot.on
        )
    _give_reasons([each for each in snapshots if each.state.open_blocks or each.state.risks])


def _give_reasons(snapshots: list[Snapshot]) -> None:
    """Each open block and risk has the reason last given for it, which no reading carries."""
    given = Change.objects.filter(ACCEPTED, programme__in=[each.programme for each in snapshots])
    # Clearing one has no reason, so the next begins with none.
    opened_by = {Kind.UNBLOCKED: Kind.BLOCKED, Kind.RISK_CLOSED: Kind.RISK}
    opening = Q(kind__in=opened_by.values()) & ~Q(reason="")
    changes = by_programme(given.filter(opening | Q(kind__in=opened_by)))
    for snapshot in snapshots:
        latest = {
            (opened_by.get(Kind(each.kind), each.kind), each.task): each
            for each in changes[snapshot.programme.pk]
        }
        state = snapshot.state
        snapshot.state = replace(
            state,
            blocks=tuple(_with_reason(b, latest.get((Kind.BLOCKED, b.task))) for b in state.blocks),
            risks={k: _with_reason(r, latest.get((Kind.RISK, k))) for k, r in state.risks.items()},
        )


def _with_reason(subject: Reasoned, change: Change | None) -> Reasoned:
    reason = change.reason if change and change.reported_date >= subject.since_date else ""
    return replace(subject, reason=reason)


def _must_replay(snapshot: Snapshot) -> bool:
    """R-5: a void, or a change that may belong among those already counted, restarts the sum."""
    dates = (change.reported_date for change in _on_baseline(snapshot, snapshot.new_changes))
    voided = _on_baseline(snapshot, snapshot.corrections)
    return bool(voided) or rules.replay_needed(snapshot.before, dates)


def _on_baseline(snapshot: Snapshot, changes: list[Change]) -> list[Change]:
    """Leave out the changes that a re-baselining has already folded into the plan."""
    return [change for change in changes if change.baseline_id == snapshot.baseline.pk]
