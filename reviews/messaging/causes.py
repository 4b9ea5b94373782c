"""Why a task's start has moved, in a few words."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from itertools import groupby
from operator import attrgetter

from programmes.scheduling.graph import leading_to
from reviews import rules
from reviews.models import Change
from reviews.queries.snapshots import Snapshot, opening_state
from reviews.rules import SITE, Kind, State
from reviews.rules.phrases import because, day

# Each is replayed, so no more than these latest reports are looked through.
REPORTS_TRACED = 12
MOST_NAMED = 3


@dataclass(frozen=True)
class _Step:
    changes: list[Change]
    moved: set[str]


@dataclass
class Causes:
    snapshot: Snapshot

    def of(self, key: str, *, since_at: datetime | None) -> str:
        """The reports that moved it since then, and whatever else has: a void, a block, a plan."""
        snapshot, upstream = self.snapshot, self._upstream(key) | {SITE}

        def is_new(at: datetime | None) -> bool:
            return at is not None and (since_at is None or at > since_at)

        blocks = [each for each in snapshot.outcome.blocks if upstream.intersection(each.held)]
        blocked = {each.task for each in blocks}
        said = [
            self._described(change)
            for step in self._steps
            if key in step.moved
            for change in step.changes
            if is_new(change.arrived_at)
            and (change.task in upstream or change.kind == Kind.PLAN_AMENDED)
            and not (change.kind == Kind.BLOCKED and change.task in blocked)
        ]
        said += [
            f"{'the site' if each.task == SITE else each.name} has been blocked since "
            f"{day(each.since_date, snapshot.on)}{because(each.reason)}"
            for each in blocks
        ]
        if not said:
            said = [
                f"the report “{self._described(change)}” was withdrawn"
                for change in self._voided
                if is_new(change.voided_at) and change.task in upstream | {""}
            ]
        if snapshot.baseline.number > 1 and is_new(snapshot.baseline.created_at):
            said.insert(0, "the programme was re-baselined")
        return "; ".join(list(dict.fromkeys(said))[-MOST_NAMED:]) or "earlier work has moved"

    def is_open_ended(self, key: str) -> bool:
        """Whether it waits for work that a block holds."""
        held = {task for block in self.snapshot.outcome.blocks for task in block.held}
        return bool(held and held & self._upstream(key))

    def _upstream(self, key: str) -> set[str]:
        """The task, and all that it waits for."""
        tasks, (places, before) = self.snapshot.current_plan.tasks, self._links
        return {tasks[at].key for at in leading_to(before, [places[key]])}

    @cached_property
    def _links(self) -> tuple[dict[str, int], list[list[int]]]:
        """Each task's place in the plan, and the places of those that it waits for."""
        tasks = self.snapshot.current_plan.tasks
        places = {task.key: at for at, task in enumerate(tasks)}
        return places, [[places[link.predecessor] for link in task.links] for task in tasks]

    @cached_property
    def _steps(self) -> list[_Step]:
        """Each of the latest reports, with the tasks whose start it moved."""
        snapshot, plan = self.snapshot, self.snapshot.baseline_plan
        by_report = groupby(snapshot.counted_changes, attrgetter("report_id"))
        reports = [list(changes) for _, changes in by_report]
        earlier = [change.as_fact() for each in reports[:-REPORTS_TRACED] for change in each]
        state = rules.advance(plan, opening_state(snapshot.baseline, plan), earlier)
        starts, steps = self._starts(state), []
        for changes in reports[-REPORTS_TRACED:]:
            state = rules.advance(plan, state, [change.as_fact() for change in changes])
            was, starts = starts, self._starts(state)
            steps.append(_Step(changes, {key for key in starts if starts[key] != was.get(key)}))
        return steps

    @cached_property
    def _voided(self) -> list[Change]:
        voided = self.snapshot.baseline.changes.filter(status=Change.Status.VOIDED)
        return list(voided.order_by("voided_at"))

    def _starts(self, state: State) -> dict[str, date | None]:
        plan, today = self.snapshot.baseline_plan, rules.as_of(state, self.snapshot.on)
        return {task.key: task.start_date for task in rules.positions(plan, today)}

    def _described(self, change: Change) -> str:
        return rules.describe(change.as_fact(), self.snapshot.current_plan)
