"""Which programmes are behind their playbook, and what a merge needs to know of each."""

from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import QuerySet

from programmes.leavers import leavers
from programmes.models import Playbook, PlaybookRevision, Programme
from programmes.plans import baseline_plan, playbook_plan
from programmes.refusals import Refused
from programmes.revisions import ADDED, content_of, last_change_of_plan
from programmes.scheduling.amend import leave_out
from programmes.scheduling.merging import Merge, Remark, Running, merge
from programmes.scheduling.plan import Method, Plan
from reviews.queries.snapshots import Snapshot
from reviews.rules import Kind

RUNNING = (Programme.Status.DRAFT, Programme.Status.LIVE, Programme.Status.ON_HOLD)
GIVE_A_FINISH = (Kind.FORECAST, Kind.REMAINING)


def behind(playbook: Playbook, among: QuerySet[Programme]) -> QuerySet[Programme]:
    """The running programmes that are not known to have the playbook's latest plan."""
    running = among.filter(playbook=playbook, status__in=RUNNING)
    return running.exclude(playbook_revision__gte=last_change_of_plan(playbook))


def is_behind(programme: Programme) -> bool:
    playbook, number = programme.playbook, programme.playbook_revision or 0
    if playbook is None or programme.status not in RUNNING or number >= playbook.revision:
        return False
    return not number or number < last_change_of_plan(playbook)


@dataclass
class Revisions:
    """A playbook's history, read once for all its programmes."""

    playbook: Playbook

    @cached_property
    def latest(self) -> Plan:
        return self._plan(self.playbook.revision) or playbook_plan(self.playbook)

    def merged_into(self, snapshot: Snapshot) -> Merge:
        """Refused, with the cause, if the latest revision cannot be compared with the programme."""
        own, number = snapshot.current_plan, snapshot.programme.playbook_revision
        new, said = self.latest, ""
        if number is None:
            number = self._stand_in(snapshot.programme)
            said = (
                "Its revision is not known, so it is offered only what has changed since "
                f"revision {number}."
            )
        if (old := self._plan(number)) is None:
            old, new = self._as_started(snapshot.programme, number)
        if not old.method == new.method == own.method:
            raise Refused(
                f"It uses the {own.method} method, and the playbook "
                f"{'now uses' if new.method != own.method else 'used'} the other. "
                "A running programme cannot change its method."
            )
        if said and not any(old.task(task.key) for task in own.tasks):
            raise Refused("Its revision is not known, and it has no task of the playbook's.")
        merged = merge(old, new, self._running(snapshot))
        return replace(merged, remarks=(*merged.remarks, Remark("", said))) if said else merged

    def _stand_in(self, programme: Programme) -> int:
        """For an unknown revision: one whose successors the programme cannot have had."""
        whole = [each for each in self._saved.values() if each.content is not None]
        earlier = [each.number for each in whole if each.created_at < programme.created_at]
        number = max(earlier, default=min((each.number for each in whole), default=0))
        if number in (0, self.playbook.revision):
            raise Refused(
                "Its revision is not known, so there is nothing to compare with. "
                "It will be offered whatever is saved from now on."
            )
        return number

    def _as_started(self, programme: Programme, number: int) -> tuple[Plan, Plan]:
        """Where only a revision's edits were kept, the first baseline is its copy.

        That lacks the tasks that were left out, so the latest revision is given without them too.
        """
        first = baseline_plan(programme.baselines.get(number=1))
        tasks = (
            replace(task, lead_days=(first.target_date - task.baseline_finish_date).days)
            if first.target_date and task.baseline_finish_date
            else task
            for task in first.tasks
        )
        old = replace(first, tasks=tuple(replace(task, deadline_date=None) for task in tasks))
        later = {e for each in self._saved.values() if each.number > number for e in each.edits}
        absent = (task.key for task in self.latest.tasks if not old.task(task.key))
        left_out = [key for key in absent if ADDED.format(key=key) not in later]
        return old, leave_out(replace(self.latest, calendar=first.calendar), left_out)

    def _running(self, snapshot: Snapshot) -> Running:
        plan, state, on = snapshot.current_plan, snapshot.state, snapshot.on
        done = frozenset(each.key for each in snapshot.positions if each.done)
        begun = frozenset(task.key for task in plan.tasks if state.start_of(task))
        due = (each.key for each in snapshot.positions if (each.start_date or on) < on)
        delayed = (key for key, days in state.spent.items() if days != state.kept_days.get(key, 0))
        blocked = (block.task for block in state.open_blocks)
        baselines = snapshot.programme.baselines.values_list("target_date", flat=True)
        return Running(
            plan,
            on,
            done=done,
            begun=begun,
            due=frozenset(due) - done - begun,
            delayed=frozenset(delayed),
            with_news=frozenset([*blocked, *state.risks, *state.will_start]),
            with_finish=frozenset(
                change.task for change in snapshot.counted_changes if change.kind in GIVE_A_FINISH
            ),
            target_dates=tuple(filter(None, baselines)) if plan.method is Method.ALLOWANCE else (),
            leaver_ids=self._leaver_ids,
        )

    def _plan(self, number: int) -> Plan | None:
        content = content_of(self._saved[number]) if number in self._saved else None
        return content.plan if content else None

    @cached_property
    def _saved(self) -> dict[int, PlaybookRevision]:
        return {each.number: each for each in self.playbook.revisions.all()}

    @cached_property
    def _leaver_ids(self) -> frozenset[int]:
        return frozenset(leavers())
