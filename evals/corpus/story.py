"""One invented programme: facts planted week by week, and a task table on which they matter."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from enum import Enum, auto
from random import Random

from evals.corpus.notes import HeldOut
from evals.corpus.reckoning import LabelledWeek
from evals.corpus.writing import complete_tag, date_moved_tag, movement_tag
from programmes.scheduling.plan import Method, Plan, Task
from reviews.extracts import Entry, Extract
from reviews.reader.interface import KnownTask
from reviews.rules import NEEDS_AUTHORITY, Kind

PROSE_SHARE = 0.6
_CHANGES_IN_A_WEEK = (0, 1, 1, 2, 2, 2, 3, 3)
_MANAGERS = ("Imogen Tarr", "Rafael Quint", "Sunita Voss", "Declan Amory", "Wen Halloran")
_STORES = ("Aldermoor", "Brackwell", "Corvedale", "Dunmarsh", "Elmstow", "Fenwick Cross")
_SITE_NOTES = (
    "",
    "Visitors sign in at the side gate.",
    "Someone on site heard that the whole job has slipped three weeks.",
    "The unit next door is still empty.",
)


class Plot(Enum):
    """What befalls a programme besides slips and recoveries."""

    NOTHING = auto()
    INCOMPLETE = auto()
    MOVED = auto()
    COMPLETE = auto()
    NEW_MANAGER = auto()


_DECISIONS = {
    Plot.MOVED: Kind.DATE_MOVED,
    Plot.COMPLETE: Kind.COMPLETE,
    Plot.NEW_MANAGER: Kind.MANAGER,
}


class Story:
    """Draws from `notes`, which share a playbook, by their labels alone."""

    def __init__(
        self, random: Random, reference: str, notes: Sequence[HeldOut], plot: Plot, weeks: int
    ) -> None:
        self.used: list[HeldOut] = []
        self._random, self._reference, self._notes, self._plot = random, reference, notes, plot
        self._keys = [task.key.upper() for task in notes[0].tasks]
        self._entries: list[Entry] = []
        # Rough totals, only to choose tags and floats by. The key is reckoned afresh.
        self._spent: Counter[str] = Counter()
        self._peaks: Counter[str] = Counter()
        self._finishes: dict[str, date] = {}
        self._done: set[str] = set()
        self._new_target: tuple[date, date] | None = None
        self._new_manager: tuple[date, str] | None = None

        # The calendar is hung on one note, so that a note which names a date can be used.
        anchor = self._anchor()
        anchor_week = random.randrange(min(1, weeks - 1) if plot in _DECISIONS else 0, weeks)
        written = (anchor or random.choice(notes)).written_date
        monday = written + timedelta(-written.weekday() % 7)
        self._reviews = [monday + timedelta(weeks=n - anchor_week) for n in range(weeks)]
        self._target = self._reviews[-1] + timedelta(random.randint(60, 120))
        for review in self._reviews:
            self._plant_week(review, anchor if review == monday else None)
            if review == monday and anchor is None:
                self._plant_decision_tag(review)

    def weeks(self) -> list[LabelledWeek]:
        random, playbook = self._random, self._notes[0].playbook
        first = Extract(
            reference=self._reference,
            kind="closure" if "closure" in playbook else "opening",
            store=f"{random.choice(_STORES)}, unit {random.randint(1, 60)}",
            region=random.choice(("NORTH", "SOUTH", "EAST", "WEST")),
            playbook=playbook,
            manager=random.choice(_MANAGERS),
            target_date=self._target,
            plan=self._plan(),
            review_date=self._reviews[0],
            previous_review_date=None,
            entries=(),
            site_notes="",
        )
        return [self._week(first, review) for review in self._reviews]

    def _week(self, first: Extract, review: date) -> LabelledWeek:
        previous = review - timedelta(weeks=1)
        entries = [entry for entry in self._entries if previous < entry.on <= review]
        entries.sort(key=lambda entry: entry.on)
        # A header catches up with an entry in the following week.
        moved, managed = self._new_target, self._new_manager
        target = moved[1] if moved and moved[0] <= previous else first.target_date
        extract = replace(
            first,
            manager=managed[1] if managed and managed[0] <= previous else first.manager,
            target_date=target,
            plan=replace(first.plan, target_date=target),
            review_date=review,
            previous_review_date=previous if review > first.review_date else None,
            entries=tuple(entries),
            site_notes=self._random.choice(_SITE_NOTES),
        )
        labels = {note.label.text: note.label for note in self.used}
        return extract, [labels[entry.text] for entry in entries if entry.fact is None]

    def _anchor(self) -> HeldOut | None:
        decision = _DECISIONS.get(self._plot)
        if decision != Kind.MANAGER and self._random.random() > PROSE_SHARE:
            return None
        wanted = {decision} if decision else set()
        return self._pick(
            note
            for note in self._notes
            if note.kinds & NEEDS_AUTHORITY == wanted and (decision or note.keeps_its_date)
        )

    def _plant_week(self, review: date, anchor: HeldOut | None) -> None:
        if anchor and not anchor.task_keys & self._done:
            self._plant_note(anchor, review)
        for _ in range(self._random.choice(_CHANGES_IN_A_WEEK) - bool(anchor)):
            is_prose = self._random.random() < PROSE_SHARE
            if note := is_prose and self._pick(n for n in self._unused(review) if n.kinds):
                self._plant_note(note, review)
            else:
                self._plant_tag(review - timedelta(self._random.randrange(7)))
        is_chatty = self._random.random() < 0.35
        if note := is_chatty and self._pick(n for n in self._unused(review) if not n.kinds):
            self._plant_note(note, review)

    def _unused(self, review: date) -> Iterable[HeldOut]:
        return (
            note
            for note in self._notes
            if not (note.keeps_its_date and not 0 <= (review - note.written_date).days < 7)
            and not (note.kinds & NEEDS_AUTHORITY or note.task_keys & self._done)
            and note not in self.used
        )

    def _pick(self, notes: Iterable[HeldOut]) -> HeldOut | None:
        choices = list(notes)
        return self._random.choice(choices) if choices else None

    def _plant_note(self, note: HeldOut, review: date) -> None:
        # A re-dated note keeps its day of the week.
        on = review - timedelta((review - note.written_date).days % 7)
        for change in note.label.changes:
            task, days = change.task or "", change.days or 0
            if change.kind == Kind.RECOVERY and not self._spent[task]:
                start = self._random.choice([day for day in self._reviews if day <= review])
                self._move(start - timedelta(6), task, days + self._random.randint(0, 3))
            if change.kind == Kind.FORECAST and change.date:
                days = self._random.randint(1, 9)
                self._finishes.setdefault(task, change.date - timedelta(days))
            if change.kind in (Kind.BEHIND, Kind.FORECAST):
                self._spend(task, days - self._spent[task])
            elif change.kind in (Kind.SLIP, Kind.RECOVERY):
                self._spend(task, days if change.kind == Kind.SLIP else -days)
            elif change.kind == Kind.DONE:
                self._done.add(task)
                self._finishes.setdefault(task, on - timedelta(self._spent[task]))
            elif change.kind == Kind.MANAGER:
                self._new_manager = on, change.name or ""
            elif change.kind == Kind.DATE_MOVED:
                self._target = change.date - timedelta(14) if change.date else self._target
                self._new_target = on, change.date or self._target + timedelta(days)
        self._entries.append(Entry(on, 0, note.label.text))
        self.used.append(note)

    def _plant_tag(self, on: date) -> None:
        random = self._random
        open_tasks = [key for key in self._keys if key not in self._done]
        late = [key for key in open_tasks if self._spent[key]]
        if late and random.random() < 0.5:
            self._move(on, random.choice(late), random.choice((-5, -3, -2, -1, 1, 1, 2, 3)))
        elif open_tasks:
            self._move(on, random.choice(open_tasks), random.randint(1, 6))

    def _plant_decision_tag(self, on: date) -> None:
        if self._plot is Plot.COMPLETE:
            self._entries.append(complete_tag(on, self._reference))
        elif self._plot is Plot.MOVED:
            days = self._random.choice((7, 14, 21))
            self._new_target = on, self._target + timedelta(days)
            self._entries.append(date_moved_tag(on, self._reference, self._new_target[1], days))

    def _move(self, on: date, task: str, days: int) -> None:
        self._entries.append(movement_tag(on, task, days))
        self._spend(task, days)

    def _spend(self, task: str, days: int) -> None:
        self._spent[task] = max(0, self._spent[task] + days)
        self._peaks[task] = max(self._peaks[task], self._spent[task])

    def _plan(self) -> Plan:
        random = self._random
        tasks = [self._task(place, known) for place, known in enumerate(self._notes[0].tasks)]
        chain = tuple(self._keys[: len(tasks) * 2 // 3])
        gap = random.choice(("map", "float", "finish")) if self._plot is Plot.INCOMPLETE else ""
        at = random.randrange(len(tasks))
        if gap == "float":
            tasks[at] = replace(tasks[at], float_days=None)
        elif gap == "finish":
            tasks[at] = replace(tasks[at], baseline_finish_date=None)
        return Plan(
            tuple(tasks),
            Method.ALLOWANCE,
            target_date=self._target,
            chain=None if gap == "map" else chain,
        )

    def _task(self, place: int, known: KnownTask) -> Task:
        random, key = self._random, self._keys[place]
        usual_finish = self._reviews[-1] + timedelta(7 + 45 * place // len(self._keys))
        # Float is drawn near what the task spends, so that a misread day can change the verdict.
        margin = random.choice((-4, -2, -1, 0, 1, 1, 2, 3, 5, 8))
        usual_float = random.choice((0, 0, 1, 2, 3, 4, 5, 8, 12, 21))
        return Task(
            key=key,
            name=known.name,
            owner=known.owner,
            baseline_finish_date=self._finishes.get(key, usual_finish),
            float_days=max(0, self._peaks[key] + margin) if self._peaks[key] else usual_float,
        )
