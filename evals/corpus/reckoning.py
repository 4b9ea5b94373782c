"""The key, worked out day by day from tags, labels and typed changes alone.

It shares no code with `reviews.rules` or the reader, so a fault in either shows as a failure.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from evals.answers import NONE, yes_or_no
from evals.corpus.corpus import Key, Label
from programmes.scheduling.plan import SITE, Plan
from reviews.extracts import Extract
from reviews.reader.cases import Change
from reviews.rules import Kind, Verdict

# An extract, with a label for each of its prose entries.
LabelledWeek = tuple[Extract, Sequence[Label]]
_DAY, _UNDER_WAY = timedelta(1), timedelta(14)
_ENDS_A_BLOCK = (Kind.DONE, Kind.FORECAST)
_RESTATES = (Kind.BEHIND, Kind.FORECAST, Kind.REMAINING)
_BEGINS_WORK = (Kind.STARTED, Kind.REMAINING, Kind.PERCENT)


@dataclass
class _Books:
    manager: str
    first_target: date
    target: date
    moved: bool = False
    complete: bool = False
    spent: dict[str, int] = field(default_factory=dict)
    done: set[str] = field(default_factory=set)
    started: set[str] = field(default_factory=set)
    # What is blocked now and since when, and every day on which the site has been stopped.
    blocked: dict[str, date] = field(default_factory=dict)
    stoppage_days: set[date] = field(default_factory=set)
    # By task: the days lost to any block, and how many are a stoppage's or its open block's.
    lost_days: defaultdict[str, set[date]] = field(default_factory=lambda: defaultdict(set))
    stopped: Counter[str] = field(default_factory=Counter)
    lost: Counter[str] = field(default_factory=Counter)

    def live(self, day: date, plan: Plan, *, is_stopped: bool) -> None:
        """Each calendar day on which a task is under way and blocked is a day spent, once."""
        is_new = day not in self.stoppage_days
        self.stoppage_days |= {day} if is_stopped else set()
        for task in plan.tasks if is_stopped or self.blocked else ():
            lost_days = self.lost_days[task.key]
            if task.key in self.done or task.baseline_finish_date is None:
                continue
            spent = self.spent.get(task.key, 0)
            finish = task.baseline_finish_date + timedelta(spent)
            is_held = is_stopped and day <= finish
            is_named = self.blocked.get(task.key, date.max) <= day
            is_under_way = day >= min(finish - _UNDER_WAY, min(lost_days, default=date.max))
            self.stopped[task.key] += is_under_way and is_held and is_new
            if is_under_way and (is_held or is_named) and day not in lost_days:
                self.spent[task.key] = spent + 1
                self.lost[task.key] += is_named
                lost_days.add(day)

    def leave_a_day(self, day: date, plan: Plan) -> None:
        """A task has a day of work left if it is blocked by name, or the stoppage has caught it."""
        for task in plan.tasks if self.blocked else ():
            if task.key in self.done or (baseline := task.baseline_finish_date) is None:
                continue
            spent = self.spent.get(task.key, 0)
            is_caught = baseline + timedelta(spent) >= self.blocked.get(SITE, date.max)
            if is_caught or task.key in self.blocked:
                self.spent[task.key] = max(spent, (day - baseline).days)
                self.stopped[task.key] += (self.spent[task.key] - spent) * is_caught

    def unblock(self, task: str) -> None:
        self.blocked.pop(task, None)
        self.lost.pop(task, None)

    def cause(self, binding: str) -> str:
        """The stoppage, unless most of the binding task's days are its own."""
        stopped = self.stopped[binding]
        return SITE if stopped and 2 * stopped >= self.spent[binding] else binding

    def enter(self, on: date, change: Change, plan: Plan) -> None:
        if change.kind == Kind.COMPLETE:
            self.complete = True
        elif change.kind == Kind.MANAGER:
            self.manager = change.name or self.manager
        elif change.kind == Kind.DATE_MOVED:
            target = change.date or self.target + timedelta(change.days or 0)
            self.moved, self.target = self.moved or target != self.target, target
        elif change.kind == Kind.BLOCKED and change.task and change.task not in self.done:
            self.blocked.setdefault(change.task, on)
        elif change.kind == Kind.SLIP and change.task == SITE:
            for day in sorted(_days_back(on, change.days or 0)):
                self.live(day, plan, is_stopped=True)
        elif change.kind == Kind.UNBLOCKED:
            self.unblock(change.task or "")
        elif task := plan.task(change.task or ""):
            self._enter_for_task(on, change, task.key, task.baseline_finish_date)

    def _enter_for_task(self, on: date, change: Change, task: str, finish: date | None) -> None:
        if task in self.done and not (change.date and change.date <= on):
            return
        is_start = change.kind == Kind.STARTED and task not in self.started
        if change.kind in _ENDS_A_BLOCK or is_start:
            self.unblock(task)
        if change.kind in _BEGINS_WORK:
            self.started.add(task)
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
            case Kind.REMAINING if finish:
                spent = (on - finish).days + days
            case Kind.DONE:
                spent = min(spent, (on - finish).days) if finish else spent
                self.done.add(task)
        if change.kind in _RESTATES and finish:
            # Its new finish takes in the days on which the site has been stopped.
            first = finish + timedelta(self.spent.get(task, 0)) - _UNDER_WAY
            covered = sum(first <= day < finish + timedelta(spent) for day in self.stoppage_days)
            self.stopped[task] = max(self.stopped[task], covered)
        self.spent[task] = max(0, spent)


def reckon(weeks: Sequence[LabelledWeek]) -> list[Key]:
    """The key to each of one programme's weeks, which are in order."""
    keys: list[Key] = []
    told: set[str] = set()
    told_beside: set[str] = set()
    noticed: set[tuple[str, date]] = set()
    for number, (extract, labels) in enumerate(weeks, start=1):
        books, alone = _books(weeks[:number]), _books(weeks[number - 1 : number])
        verdict, binding, impact = _verdict(books, extract.plan)
        cause = books.cause(binding)
        # A block's first-day notice is the escalation of that cause.
        new_blocks = _critical_blocks(books, extract.plan) - noticed
        is_slipping = verdict == Verdict.CRITICAL_PATH_SLIP
        is_a_block = cause == SITE or bool(books.lost_days[cause])
        escalate = is_slipping and cause not in told and not (is_a_block and cause in told_beside)
        told = {cause} if escalate else told
        # One that is told while another slip stands does not displace it, and is not told again.
        for blocked, _ in new_blocks:
            (told_beside if is_slipping and blocked != cause else told).add(blocked)
        noticed |= new_blocks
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
    plan, review_date = weeks[-1][0].plan, weeks[-1][0].review_date
    diary: dict[date, list[Change]] = {review_date: []}
    for on, change in _changes(weeks):
        is_backdated = change.kind in (Kind.BLOCKED, Kind.UNBLOCKED)
        diary.setdefault(change.date or on if is_backdated else on, []).append(change)
    day, last = min(diary), max(diary)
    while day <= last:
        books.leave_a_day(day, plan)
        for change in diary.get(day, ()):
            books.enter(day, change, plan)
            books.leave_a_day(day, plan)
        if day < last:  # The forecast assumes that work resumes today.
            books.live(day, plan, is_stopped=SITE in books.blocked)
        day += _DAY
    return books


def _days_back(day: date, working_days: int) -> Iterator[date]:
    """The calendar days of a block over that many working days before `day`."""
    day -= _DAY
    while day.weekday() >= 5:
        day -= _DAY
    while working_days:
        working_days -= day.weekday() < 5
        yield day
        day -= _DAY


def _critical_blocks(books: _Books, plan: Plan) -> set[tuple[str, date]]:
    """Those on the site, or on a task that had no more float than any other without its block."""
    left = {
        t.key: (t.float_days or 0) - books.spent.get(t.key, 0) + books.lost[t.key]
        for t in plan.tasks
    }
    least = min([0, *left.values()])
    return {(key, on) for key, on in books.blocked.items() if key == SITE or left.get(key) == least}


def _changes(weeks: Sequence[LabelledWeek]) -> Iterator[tuple[date, Change]]:
    previous = None
    for extract, labels in weeks:
        said = {label.text: label.changes for label in labels}
        for entry in extract.entries:
            if tag := entry.fact:
                yield (
                    entry.on,
                    Change(
                        kind=tag.kind, task=tag.task, days=tag.days, date=tag.date, name=tag.name
                    ),
                )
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
