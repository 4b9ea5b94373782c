"""The key, worked out from tags and labels alone.

It shares no code with `reviews.rules` or the reader, so a fault in either shows as a failure.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from evals.answers import NONE, yes_or_no
from evals.corpus.corpus import Key, Label
from programmes.scheduling.plan import Plan
from reviews.extracts import Extract
from reviews.reader.cases import Change
from reviews.rules import Kind, Verdict

# An extract, with a label for each of its prose entries.
LabelledWeek = tuple[Extract, Sequence[Label]]


@dataclass
class _Books:
    manager: str
    first_target: date
    target: date
    moved: bool = False
    complete: bool = False
    spent: dict[str, int] = field(default_factory=dict)
    done: set[str] = field(default_factory=set)

    def enter(self, on: date, change: Change, plan: Plan) -> None:
        if change.kind == Kind.COMPLETE:
            self.complete = True
        elif change.kind == Kind.MANAGER:
            self.manager = change.name or self.manager
        elif change.kind == Kind.DATE_MOVED:
            target = change.date or self.target + timedelta(change.days or 0)
            self.moved, self.target = self.moved or target != self.target, target
        elif task := plan.task(change.task or ""):
            self._enter_for_task(on, change, task.key, task.baseline_finish_date)

    def _enter_for_task(self, on: date, change: Change, task: str, finish: date | None) -> None:
        if task in self.done and not (change.date and change.date <= on):
            return
        spent, days = self.spent.get(task, 0), change.days or 0
        match change.kind:
            case Kind.SLIP:
                spent += days
            case Kind.RECOVERY:
                spent -= days
            case Kind.BEHIND:
                spent = days
            case Kind.FORECAST if finish and change.date:
                spent = (change.date - finish).days
            case Kind.DONE:
                spent = min(spent, (on - finish).days) if finish else spent
                self.done.add(task)
        self.spent[task] = max(0, spent)


def reckon(weeks: Sequence[LabelledWeek]) -> list[Key]:
    """The key to each of one programme's weeks, which are in order."""
    keys, last_escalated = [], ""
    for number, (extract, labels) in enumerate(weeks, start=1):
        books, alone = _books(weeks[:number]), _books(weeks[number - 1 : number])
        verdict, binding, impact = _verdict(books, extract.plan)
        escalate = verdict == Verdict.CRITICAL_PATH_SLIP and binding != last_escalated
        last_escalated = binding if escalate else last_escalated
        task = extract.plan.task(binding)
        key = Key(
            programme=extract.reference,
            review_date=extract.review_date,
            verdict=verdict,
            binding_task=binding or NONE,
            owner=(task and task.owner) or books.manager,
            date_impact_days=impact,
            escalate_now=yes_or_no(escalate),
            needs_memory=_verdict(alone, extract.plan)[0] != verdict,
            late_tasks=sum(days > 0 for days in books.spent.values()),
            notes=tuple(labels),
        )
        keys.append(key)
    return keys


def lacks_context(plan: Plan) -> bool:
    cells = [cell for task in plan.tasks for cell in (task.baseline_finish_date, task.float_days)]
    return plan.chain is None or not cells or None in cells


def _books(weeks: Sequence[LabelledWeek]) -> _Books:
    first = weeks[0][0]
    target = first.plan.target_date or first.target_date
    books = _Books(first.manager, target, target)
    for on, change in sorted(_changes(weeks), key=lambda dated: dated[0]):
        books.enter(on, change, weeks[-1][0].plan)
    return books


def _changes(weeks: Sequence[LabelledWeek]) -> Iterator[tuple[date, Change]]:
    previous = None
    for extract, labels in weeks:
        said = {label.text: label.changes for label in labels}
        for entry in extract.entries:
            if tag := entry.fact:
                yield entry.on, Change(kind=tag.kind, task=tag.task, days=tag.days, date=tag.date)
            else:
                # "Finished, two days late" moves the task before it freezes it.
                changes = sorted(said[entry.text], key=lambda change: change.kind == Kind.DONE)
                yield from ((entry.on, change) for change in changes)
        if previous and extract.target_date != previous.target_date:
            yield extract.review_date, Change(kind=Kind.DATE_MOVED, date=extract.target_date)
        if previous and extract.manager != previous.manager:
            yield extract.review_date, Change(kind=Kind.MANAGER, name=extract.manager)
        previous = extract


def _verdict(books: _Books, plan: Plan) -> tuple[Verdict, str, int]:
    """The verdict, the binding task if there is one, and the impact."""
    if lacks_context(plan):
        return Verdict.CONTEXT_INCOMPLETE, "", 0
    if books.complete:
        return Verdict.COMPLETE, "", 0
    if books.moved:
        return Verdict.DATE_MOVED, "", (books.target - books.first_target).days

    left = {task.key: (task.float_days or 0) - books.spent.get(task.key, 0) for task in plan.tasks}
    upstream_first = [key for key in dict.fromkeys([*(plan.chain or ()), *left]) if key in left]
    worst = min(upstream_first, key=left.__getitem__)
    if left[worst] < 0:
        return Verdict.CRITICAL_PATH_SLIP, worst, -left[worst]
    late = [key for key in upstream_first if books.spent.get(key)]
    if exhausted := [key for key in late if left[key] == 0]:
        return Verdict.FLOAT_EXHAUSTED, exhausted[0], 0
    return Verdict.SLIP_ABSORBED if late else Verdict.ON_TRACK, "", 0
