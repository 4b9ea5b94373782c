from dataclasses import replace
from datetime import date

import factory
from django.contrib.auth.models import Group, User

from programmes.actions.playbooks import save_playbook
from programmes.actions.programmes import start_programme
from programmes.models import Calendar, Person, Playbook, Programme
from programmes.scheduling.plan import Link, Method, Plan, Task

MONDAY = date(2027, 3, 1)


def allowance_plan():
    """Three tasks due from June 2027, with 0, 2 and 21 days of float."""
    return Plan(
        method=Method.ALLOWANCE,
        target_date=date(2027, 8, 2),
        chain=("LEASE", "UTIL"),
        tasks=tuple(
            Task(key, name, owner=owner, baseline_finish_date=finish, float_days=days)
            for key, name, owner, finish, days in [
                ("LEASE", "Lease execution", "Nadia Okafor", date(2027, 6, 1), 0),
                ("UTIL", "Utility connection", "Ingrid Solberg", date(2027, 6, 15), 2),
                ("SIGN", "Signage install", "Luis Ferreira", date(2027, 7, 1), 21),
            ]
        ),
    )


def network_plan():
    """From MONDAY: PERMIT 20d, FITOUT 20d, OPEN on 26 April; SIGN 5d has 15 days of float."""
    after_permit, after_both = (Link("PERMIT"),), (Link("FITOUT"), Link("SIGN"))
    return Plan(
        start_date=MONDAY,
        end_key="OPEN",
        tasks=tuple(
            Task(key, name, role, owner, duration_days=days, links=links)
            for key, name, role, owner, days, links in [
                ("PERMIT", "Building permit", "Design", "Tom Vasquez", 20, ()),
                ("FITOUT", "Fit-out construction", "Construction", "Callum Reid", 20, after_permit),
                ("SIGN", "Signage install", "Store set-up", "Luis Ferreira", 5, after_permit),
                ("OPEN", "Opening day", "Operations", "Owen Pryce", 1, after_both),
            ]
        ),
    )


class UserFactory(factory.django.DjangoModelFactory):
    """A member of staff. `role` names one of programmes.roles."""

    class Meta:
        model = User
        skip_postgeneration_save = True

    username = factory.Sequence(lambda n: f"staff{n}")
    is_staff = True

    @factory.post_generation
    def role(self, create, name):
        if name:
            self.groups.add(Group.objects.get(name=name))


class PersonFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Person

    name = factory.Sequence(lambda n: f"Person {n}")
    email = factory.Sequence(lambda n: f"person{n}@example.com")


class CalendarFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Calendar

    name = factory.Sequence(lambda n: f"Calendar {n}")


class PlaybookFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Playbook

    name = factory.Sequence(lambda n: f"Playbook {n}")
    plan = factory.LazyFunction(lambda: replace(network_plan(), start_date=None))

    @classmethod
    def _create(cls, model_class, plan, **fields):
        return save_playbook(playbook=Playbook(**fields), plan=plan, author=None)


class ProgrammeFactory(factory.django.DjangoModelFactory):
    """A live programme, reviewed on Mondays, with `plan` as its baseline."""

    class Meta:
        model = Programme

    reference = factory.Sequence(lambda n: f"PRG-{n + 9000}")
    kind = "opening"
    store = factory.Sequence(lambda n: f"High Street {n}")
    status = Programme.Status.LIVE
    manager = factory.SubFactory(PersonFactory)
    plan = factory.LazyFunction(allowance_plan)

    @classmethod
    def _create(cls, model_class, plan, members=(), **fields):
        programme = Programme(**fields)
        return start_programme(programme=programme, plan=plan, author=None, members=members)
