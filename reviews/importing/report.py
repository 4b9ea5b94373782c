"""What an import did, or would do."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from programmes.formats.imported import ImportedPlan, ImportNote, listed
from programmes.formats.text import FormatError
from programmes.models import Playbook, Programme
from programmes.scheduling.check import Problem, check_plan
from programmes.scheduling.plan import Plan
from reviews.importing.columns import Columns
from reviews.rules import Fact, Outcome, TaskPosition, Trial


@dataclass
class Result:
    """One playbook or programme."""

    saved: Playbook | Programme
    created: bool
    plan: Plan
    notes: list[ImportNote] = field(default_factory=list)
    # What the plan check found that does not stop the import.
    warnings: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    outcome: Outcome | None = None
    positions: tuple[TaskPosition, ...] = ()
    # Signs that this is not what was meant, such as a store that has a programme already.
    cautions: list[str] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return "playbook" if isinstance(self.saved, Playbook) else "programme"

    @property
    def action(self) -> str:
        return "created" if self.created else "updated" if self.differences else "unchanged"

    @property
    def is_draft(self) -> bool:
        return isinstance(self.saved, Programme) and self.saved.status == Programme.Status.DRAFT

    @property
    def link_count(self) -> int:
        return sum(len(task.links) for task in self.plan.tasks)


@dataclass
class Report:
    results: list[Result]
    notes: list[ImportNote] = field(default_factory=list)
    new_people: list[str] = field(default_factory=list)
    columns: Columns = field(default_factory=Columns)
    # The same for two imports only if they do the same to the same plans.
    code: str = ""


def code_of(results: Iterable[Result]) -> str:
    """Leaves out what a preview cannot settle: the ids of new rows, and the next free reference."""
    shown = [
        (
            each.kind,
            None if each.created else (each.saved.pk, getattr(each.saved, "revision", None)),
            [replace(task, owner_id=None) for task in each.plan.tasks],
            each.plan.end_key,
            each.differences,
            each.cautions,
            [(task.start_date, task.finish_date, task.done) for task in each.positions],
            each.outcome and each.outcome.target_date,
        )
        for each in results
    ]
    return hashlib.sha256(repr(shown).encode()).hexdigest()[:12]


def checked(imported: ImportedPlan, plan: Plan) -> list[str]:
    """The plan check's warnings. What blocks the plan is raised, with its place in the file."""
    problems = check_plan(plan)
    refuse(imported.at(each.task, each.message) for each in problems if each.blocking)
    return in_brief(problems)


def in_brief(problems: Iterable[Problem]) -> list[str]:
    """Problems that differ only in their task are said once."""
    tasks: dict[str, list[str]] = {}
    for problem in problems:
        about = problem.task if problem.message.startswith(f"{problem.task} ") else ""
        tasks.setdefault(problem.message.removeprefix(about), []).append(about)
    return [
        keys[0] + rest if len(keys) == 1 or not keys[0] else f"Each of {listed(keys)}{rest}"
        for rest, keys in tasks.items()
    ]


def tried(trial: Trial, imported: ImportedPlan, facts: Sequence[Fact]) -> Trial:
    """With a file's facts as one report. Objections are raised, with their places in the file."""
    refuse(
        imported.at(fact.task or getattr(fact.amendment, "task", ""), reason)
        for fact, reason in trial.objections(facts)
    )
    return trial.counted(facts) if facts else trial


def refuse(problems: Iterable[str]) -> None:
    if found := list(problems):
        raise FormatError(*found)
