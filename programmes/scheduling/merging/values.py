"""What a merge is told of a programme, and what it answers."""

from dataclasses import dataclass
from datetime import date

from programmes.scheduling.amendments import Amendment
from programmes.scheduling.plan import Plan, Task


@dataclass(frozen=True, slots=True)
class Running:
    """A programme `on` a day: its plan as amended, and the keys of tasks by how they stand."""

    plan: Plan
    on: date
    done: frozenset[str] = frozenset()
    begun: frozenset[str] = frozenset()
    # Should have started by now, and nobody has said that they did.
    due: frozenset[str] = frozenset()
    delayed: frozenset[str] = frozenset()
    # Have a block, a risk or a promised start.
    with_news: frozenset[str] = frozenset()
    # The site has said when they will finish, which a new length would overrule.
    with_finish: frozenset[str] = frozenset()
    # Those of its baselines, from any of which an allowance's dates may have been counted back.
    target_dates: tuple[date, ...] = ()
    leaver_ids: frozenset[int] = frozenset()


@dataclass(frozen=True, slots=True)
class Remark:
    """Something to know before agreeing. In a conflict, the two cannot both have their way."""

    task: str
    text: str
    is_conflict: bool = False


@dataclass(frozen=True, slots=True)
class Merge:
    amendments: tuple[Amendment, ...] = ()
    remarks: tuple[Remark, ...] = ()


def called(task: Task) -> str:
    return task.name or task.key
