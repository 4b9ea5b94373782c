"""Changes that are typed into a form. An extract has no tag for them, so they travel beside it."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import replace
from random import Random

from pydantic import BaseModel, ConfigDict, model_validator

from reviews.extracts import Entry, Extract
from reviews.rules import SITE, SPECS, Fact, Field, Kind, Reason
from reviews.rules.objections import faults

_MARK = "TYPED: "
_MOST_A_WEEK = 3
_DRAWN = (
    *((Kind.STARTED, False), (Kind.WILL_START, False), (Kind.REMAINING, False)),
    *((Kind.PERCENT, False), (Kind.RISK, False), (Kind.RISK_CLOSED, False)),
    *((Kind.BLOCKED, False), (Kind.BLOCKED, True), (Kind.SLIP, True)),
)


class Typed(BaseModel):
    """One typed change, reported `on` a day."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    on: datetime.date
    kind: Kind
    task: str = ""
    days: int | None = None
    date: datetime.date | None = None
    percent: int | None = None
    reason: Reason | None = None
    name: str = ""

    @model_validator(mode="after")
    def _is_whole(self) -> "Typed":
        for _, message in faults(self.fact):
            raise ValueError(message.rstrip("."))
        return self

    @property
    def fact(self) -> Fact:
        return Fact(**self.model_dump(exclude_none=True, include=set(Typed.model_fields)))

    @property
    def entry(self) -> Entry:
        text = self.model_dump_json(exclude_defaults=True, include=set(Typed.model_fields))
        return Entry(self.on, 0, _MARK + text, self.fact)


def is_typed(entry: Entry) -> bool:
    return entry.fact is not None and entry.text.startswith(_MARK)


def typed_in(extract: Extract) -> list[Typed]:
    entries = filter(is_typed, extract.entries)
    return [Typed.model_validate_json(entry.text.removeprefix(_MARK)) for entry in entries]


def with_typed(extract: Extract, changes: Iterable[Typed]) -> Extract:
    """The extract with these typed changes and no others. They arrive after its own entries."""
    own = (entry for entry in extract.entries if not is_typed(entry))
    return replace(extract, entries=(*own, *(change.entry for change in changes)))


def draw_typed(random: Random, weeks: list[Extract]) -> list[Extract]:
    """Add progress to a programme's weeks. About half of its blocks end in a later week."""
    blocked: dict[str, None] = {}
    drawn = []
    for week in weeks:
        ended = [task for task in blocked if random.random() < 0.5]
        first = week.review_date - datetime.timedelta(6)
        changes = [Typed(on=first, kind=Kind.UNBLOCKED, task=task) for task in ended]
        changes += _draw_week(random, week)
        blocked = {task: None for task in blocked if task not in ended}
        blocked |= {change.task: None for change in changes if change.kind == Kind.BLOCKED}
        drawn.append(with_typed(week, changes))
    return drawn


def _draw_week(random: Random, week: Extract) -> Iterator[Typed]:
    # The tasks due soonest, since a block costs nothing until its task is under way.
    tasks = sorted(week.plan.tasks, key=lambda t: t.baseline_finish_date or datetime.date.max)
    for before in sorted(random.sample(range(6), random.randint(1, _MOST_A_WEEK)), reverse=True):
        on = week.review_date - datetime.timedelta(before)
        kind, is_site = random.choice(_DRAWN)
        task, spec = random.choice(tasks[:4]), SPECS[kind]
        days = random.randint(1, 3)
        if kind == Kind.REMAINING and task.baseline_finish_date:
            days += max(0, (task.baseline_finish_date - on).days)
        yield Typed(
            on=on,
            kind=kind,
            task=SITE if is_site else task.key,
            days=days if Field.DAYS in spec.needs else None,
            date=on + datetime.timedelta(days) if Field.DATE in spec.needs else None,
            percent=random.randint(1, 99) if Field.PERCENT in spec.needs else None,
            reason=random.choice(list(Reason)) if Field.REASON in spec.fields else None,
        )
