"""Merge one task's values, other than its links."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta
from typing import Any

from programmes.scheduling.merging.values import Remark, Running, called
from programmes.scheduling.plan import Task
from programmes.scheduling.words import count_days

LENGTH = ("duration_days", "elapsed")
# What is merged as one value, by its name.
VALUES = {
    "name": ("name",),
    "role": ("role",),
    "fixed length": ("fixed_length",),
    "off site": ("off_site",),
    "duration": LENGTH,
    "shortest duration": ("shortest_days",),
    "float allowance": ("float_days",),
}


class TaskMerger:
    def __init__(self, running: Running, passed: frozenset[str], remarks: list[Remark]) -> None:
        """`passed` has the tasks that are not reported begun, though later work is."""
        self.running, self.passed, self.remarks = running, passed, remarks

    def added(self, new: Task) -> Task:
        task = replace(new, aliases=(), lead_days=None)
        if holder := self._holder(new.role):
            task = replace(task, owner=holder.owner, owner_id=holder.owner_id)
        else:
            why = f"nobody here has the role {new.role}" if new.role else "it has no role"
            self._say(task, f"{called(task)} has no owner, as {why}.")
        target_date, on = self.running.plan.target_date, self.running.on
        if new.lead_days is None or target_date is None:
            return task
        due_date = target_date - timedelta(new.lead_days)
        if (gone := (on - due_date).days) <= 0:
            return replace(task, baseline_finish_date=due_date)
        self._say(
            task,
            f"{called(task)} would have been due {count_days(gone)} ago. "
            "It is due today, and those days come out of its float.",
        )
        float_days = None if new.float_days is None else new.float_days - gone
        return replace(task, baseline_finish_date=on, float_days=float_days)

    def merged(self, old: Task | None, new: Task, own: Task) -> Task:
        """With no `old`, the programme and the playbook have each added the task."""
        if own.key in self.running.done:
            if old and (old.lead_days != new.lead_days or _changed(old, new)):
                self._say(own, f"{called(own)} is finished, so it stays as it was.")
            return own
        task = own
        for what in _changed(old or Task(own.key), new):
            fields = VALUES[what]
            if _values(own, fields) == _values(new, fields):
                continue
            wanted = replace(task, **dict(zip(fields, _values(new, fields), strict=True)))
            if _values(own, fields) != _values(old or Task(own.key), fields):
                self._conflict(own, new, what, "it has been changed on this programme")
            elif why := self._why_not(task, wanted):
                self._conflict(own, new, what, why)
            else:
                task = wanted
        if _has_room(own) and not _has_room(task):
            task = replace(task, shortest_days=None)
        if own.key in self.running.delayed and task.duration_days != own.duration_days:
            self._say(
                own, f"{called(own)} has a reported delay, which counts on top of its new length."
            )
        if old and old.lead_days != new.lead_days:
            task = self._redated(old, new, task)
        return task if task.role == own.role else self._handed_on(own, task)

    def _why_not(self, task: Task, wanted: Task) -> str:
        if wanted.shortest_days != task.shortest_days and not _has_room(wanted):
            return "this programme's length leaves no room for it"
        if _values(task, LENGTH) == _values(wanted, LENGTH):
            return ""
        if task.key in self.running.with_finish:
            return "the site has said when it will finish"
        if task.key in self.passed:
            return "work that follows it has begun"
        if task.fixed_length and (wanted.duration_days or 0) < (task.duration_days or 0):
            return "a fixed length is never shortened on a running programme"
        return ""

    def _redated(self, old: Task, new: Task, task: Task) -> Task:
        """An allowance's finish, which the playbook gives as days before the target."""
        finish, targets = task.baseline_finish_date, self.running.target_dates
        leads = {(target - finish).days if finish else None: target for target in targets}
        if new.lead_days in leads:
            return task
        why = "it has been changed on this programme"
        if target := leads.get(old.lead_days):
            wanted = None if new.lead_days is None else target - timedelta(new.lead_days)
            if task.key in self.running.with_finish:
                why = "the site has said when it will finish"
            elif wanted and wanted < min(self.running.on, finish or self.running.on):
                why = f"{wanted} has passed"
            else:
                return replace(task, baseline_finish_date=wanted)
        text = (
            f"{called(task)}: the playbook's days before target are now {_days(new.lead_days)}. "
            f"Its finish stays {finish or 'not on file'}, as {why}."
        )
        self.remarks.append(Remark(task.key, text, is_conflict=True))
        return task

    def _handed_on(self, own: Task, task: Task) -> Task:
        """A task follows its new role, unless it was given to someone by name or has begun."""
        was, now = self._holder(own.role), self._holder(task.role)
        if now and now.owner_id == own.owner_id:
            return task
        is_by_role = not own.owner or (was is not None and was.owner_id == own.owner_id)
        if now and is_by_role and own.key not in self.running.begun:
            return replace(task, owner=now.owner, owner_id=now.owner_id)
        why = "it has begun" if is_by_role else "it was given to them by name"
        stays = f"stays with {own.owner}" if own.owner else "has no owner"
        role = f"has the role {task.role} now" if task.role else "has no role now"
        self._say(
            own, f"{called(own)} {role}, and {stays}, as {why if now else 'nobody holds it'}."
        )
        return task

    def _holder(self, role: str) -> Task | None:
        """A task of whoever has most of a role's open work, or else of its finished work."""
        running = self.running
        tasks = [
            task
            for task in running.plan.tasks
            if role and task.role.casefold() == role.casefold()
            if task.owner and task.owner_id not in running.leaver_ids
        ]
        held = Counter((task.owner_id, task.owner) for task in tasks)
        still = Counter((t.owner_id, t.owner) for t in tasks if t.key not in running.done)
        return max(
            tasks,
            key=lambda t: (still[t.owner_id, t.owner], held[t.owner_id, t.owner]),
            default=None,
        )

    def _conflict(self, own: Task, new: Task, what: str, why: str) -> None:
        fields = VALUES[what]
        text = (
            f"{called(own)}: the playbook's {what} is now {_shown(new, fields)}. "
            f"It stays {_shown(own, fields)}, as {why}."
        )
        self.remarks.append(Remark(own.key, text, is_conflict=True))

    def _say(self, task: Task, text: str) -> None:
        self.remarks.append(Remark(task.key, text))


def is_edited(old: Task, own: Task) -> bool:
    """Whether the programme has made the task its own, by more than an owner or a link."""
    return bool(_changed(old, own) or own.deadline_date)


def _changed(old: Task, new: Task) -> list[str]:
    return [what for what, fields in VALUES.items() if _values(old, fields) != _values(new, fields)]


def _values(task: Task, fields: tuple[str, ...]) -> tuple[Any, ...]:
    return tuple(getattr(task, field) for field in fields)


def _has_room(task: Task) -> bool:
    if task.shortest_days is None:
        return True
    return not task.fixed_length and task.shortest_days <= (task.duration_days or 0)


def _shown(task: Task, fields: tuple[str, ...]) -> str:
    value = getattr(task, fields[0])
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return f"“{value}”"
    return _days(value, "calendar" if task.elapsed else "")


def _days(days: int | None, kind: str = "") -> str:
    return "not on file" if days is None else count_days(days, kind)
