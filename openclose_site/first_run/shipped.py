"""The playbooks that come with Openclose."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from django.conf import settings
from django.db import transaction

from programmes.access import Action, Actor, require
from programmes.actions.playbooks import save_playbook
from programmes.formats.assemble import Choices
from programmes.formats.read import read_plans
from programmes.models import Person, Playbook, ProgrammeKind
from programmes.register import lock_register
from programmes.scheduling.plan import Plan

DESCRIPTION = "Illustrative: its tasks, durations and floats are invented."


@dataclass(frozen=True, slots=True)
class Shipped:
    kind: str
    name: str
    end: str
    # Notice periods, which no effort shortens.
    fixed: tuple[str, ...] = ()

    def plan(self) -> Plan:
        path = settings.FIXTURES_DIR / "playbooks" / f"{self.kind}.csv"
        choices = Choices(end=self.end)
        plan = read_plans(path.read_bytes(), path.name, day_first=True, choices=choices)[0].plan
        tasks = (replace(task, fixed_length=task.key in self.fixed) for task in plan.tasks)
        return replace(plan, tasks=tuple(tasks))

    def is_on_file(self) -> bool:
        return Playbook.objects.filter(name__iexact=self.name).exists()


SHIPPED = (
    Shipped(ProgrammeKind.OPENING, "Store opening", "OPEN"),
    Shipped(
        ProgrammeKind.CLOSURE,
        "Store closure",
        "HANDBACK",
        fixed=("NOTICERUN", "STAFFNOTICE", "CONTRACTS"),
    ),
    Shipped(ProgrammeKind.REFIT, "Store refit", "REOPEN"),
)


@transaction.atomic
def add_shipped(
    *, kinds: Collection[str], author: Person | None, actor: Actor = None
) -> list[Playbook]:
    """Gives those that it added. A playbook that has one's name already is left as it is."""
    require(actor, Action.ADD_PLAYBOOK)
    lock_register()
    return [
        save_playbook(
            playbook=Playbook(name=each.name, kind=each.kind, description=DESCRIPTION),
            plan=each.plan(),
            author=author,
            actor=actor,
        )
        for each in SHIPPED
        if each.kind in kinds and not each.is_on_file()
    ]
