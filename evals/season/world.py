"""The people and the programmes of a season, drawn from its seed."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from enum import StrEnum
from math import ceil
from random import Random

from evals.estate import opening_plan
from evals.season.truth import DAY, Site, days_between, draw_site
from programmes.actions.playbooks import save_playbook
from programmes.actions.programmes import new_programme, plan_from_playbook, start_programme
from programmes.models import Head, Person, Playbook, Programme
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.plan import SITE, Plan

CALENDAR = WorkCalendar()
# A Friday, so that each week holds a check-in and then its review.
FIRST_DAY = date(2027, 3, 5)
PLAYBOOK_WEEKS = 31
PROGRAMMES_AN_OWNER, PROGRAMMES_A_MANAGER, PROGRAMMES_A_STOPPAGE = 3, 4, 4
PROMISE_CHANCE = 1 / 3
SITE_ROLE = "Construction"


class Role(StrEnum):
    OWNER = "owner"
    MANAGER = "manager"
    HEAD = "head"


class Habit(StrEnum):
    VOLUNTEERS = "volunteers"
    ANSWERS = "answers"
    LATE = "late"
    NEVER = "never"


HABITS_IN_TEN = {Habit.VOLUNTEERS: 2, Habit.ANSWERS: 5, Habit.LATE: 2, Habit.NEVER: 1}


@dataclass(frozen=True)
class Size:
    seed: int = 1
    programmes: int = 6
    weeks: int = 8

    @property
    def days(self) -> list[date]:
        return days_between(FIRST_DAY, FIRST_DAY + timedelta(weeks=self.weeks) - DAY)


@dataclass(frozen=True)
class Player:
    person: Person
    role: Role
    habit: Habit = Habit.ANSWERS
    # They meet an escalation with "on it by", and then do nothing about it.
    promises: bool = False


@dataclass(frozen=True)
class Store:
    programme: Programme
    site: Site

    def owner_id(self, key: str) -> int:
        """The builder is the one who sees the whole site stop."""
        tasks = self.site.plan.tasks
        task = next(t for t in tasks if (t.role == SITE_ROLE if key == SITE else t.key == key))
        assert task.owner_id
        return task.owner_id


@dataclass
class World:
    size: Size
    # By the ids of their rows.
    players: dict[int, Player] = field(default_factory=dict)
    stores: dict[int, Store] = field(default_factory=dict)

    def add(
        self, name: str, role: Role, habit: Habit = Habit.ANSWERS, *, promises: bool = False
    ) -> Person:
        person = Person.objects.create(name=name)
        self.players[person.pk] = Player(person, role, habit, promises)
        return person


def build_world(size: Size, *, same_day_notice: bool) -> World:
    """Programmes are spread evenly through the playbook, and none opens within the season."""
    world, template = World(size), opening_plan()
    playbook = Playbook(name="Store opening", same_day_notice=same_day_notice)
    playbook = save_playbook(playbook=playbook, plan=template, author=None)
    owners = _owners(world, sorted({task.role for task in template.tasks}))
    count = ceil(size.programmes / PROGRAMMES_A_MANAGER)
    managers = [world.add(f"Manager {number + 1}", Role.MANAGER) for number in range(count)]
    Head.objects.create(person=world.add("Head", Role.HEAD))

    working_days = list(filter(CALENDAR.is_working, size.days))
    for number in range(size.programmes):
        random = Random(f"{size.seed}:site:{number}")
        programme = new_programme(
            kind=playbook.kind,
            store=f"Store {number + 1}",
            playbook=playbook,
            manager=managers[number % len(managers)],
            status=Programme.Status.LIVE,
        )
        stage = (number + random.random()) / size.programmes
        days_in = round(5 * (PLAYBOOK_WEEKS - size.weeks) * stage)
        plan = plan_from_playbook(
            programme,
            people={role: random.choice(people) for role, people in owners.items()},
            start_date=CALENDAR.add_working_days(FIRST_DAY, -days_in),
        )
        start_programme(programme=programme, plan=_on_plan_so_far(plan), author=None)
        stops = (size.programmes - 1 - number) % PROGRAMMES_A_STOPPAGE == 0
        site = draw_site(plan, working_days, random, stops=stops)
        world.stores[programme.pk] = Store(programme, site)
    return world


def _owners(world: World, roles: list[str]) -> dict[str, list[Person]]:
    """Each one's deputy is the next in their trade."""
    random = Random(f"{world.size.seed}:owners")
    habits, owners = _dealt(random), {}
    for role in roles:
        owners[role] = people = [
            world.add(
                f"{role} {number + 1}",
                Role.OWNER,
                next(habits),
                promises=random.random() < PROMISE_CHANCE,
            )
            for number in range(ceil(world.size.programmes / PROGRAMMES_AN_OWNER))
        ]
        for person, deputy in zip(people, [*people[1:], people[0]], strict=True):
            if person != deputy:
                person.deputy = deputy
                person.save(update_fields=["deputy"])
    return owners


def _dealt(random: Random) -> Iterator[Habit]:
    """From shuffled packs of ten, so that a small pool has the stated shares too."""
    while True:
        yield from random.sample(list(HABITS_IN_TEN), 10, counts=HABITS_IN_TEN.values())


def _on_plan_so_far(plan: Plan) -> Plan:
    dates, tasks = Site(plan).dates_on(FIRST_DAY), []
    for task in plan.tasks:
        span = dates[task.key]
        if span.finish_date < FIRST_DAY:
            task = replace(task, done_date=span.finish_date)
        elif span.start_date < FIRST_DAY:
            task = replace(task, started_date=span.start_date)
        tasks.append(task)
    return replace(plan, tasks=tuple(tasks))
