"""Starting a programme from a playbook."""

from calendar import day_name
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.functional import cached_property

from openclose_site.desk.base import ActionView, is_id
from openclose_site.desk.fields import (
    DayField,
    PersonChoiceField,
    PersonNameField,
    names_to_suggest,
    task_choices,
)
from openclose_site.pages.rendering import render_page
from programmes.access import Action, can, require, visible_to_user
from programmes.actions.programmes import new_programme, plan_from_playbook, start_programme
from programmes.calendars import only_calendar
from programmes.models import Calendar, Person, Playbook, Programme, ProgrammeKind
from programmes.people import people_named
from programmes.plans import playbook_plan
from programmes.refusals import validate
from programmes.register import lock_register
from programmes.scheduling.check import check_plan
from programmes.scheduling.plan import Method, Plan
from programmes.stores import twin_warnings
from programmes.time_zones import site_time_zone, time_zone_choices
from reviews import rules
from reviews.queries.snapshots import snapshot_of

PROGRAMME_FIELDS = (
    "store",
    "reference",
    "region",
    "manager",
    "calendar",
    "time_zone",
    "review_weekday",
    "confidential",
)


class StartForm(forms.Form):
    store = forms.CharField(max_length=300)
    region = forms.CharField(label="Region (optional)", max_length=100, required=False)
    reference = forms.CharField(
        label="Reference (optional)",
        max_length=40,
        required=False,
        help_text="Empty: the next free number.",
    )
    target_date = DayField(required=False, help_text="The opening, reopening or handback.")
    start_date = DayField(
        label="Start date (optional)",
        required=False,
        help_text="Empty: planned back from the target, with no days to spare.",
    )
    calendar = forms.ModelChoiceField(
        Calendar.objects.all(), required=False, empty_label="Monday to Friday, no holidays"
    )
    time_zone = forms.ChoiceField(choices=time_zone_choices, initial=site_time_zone)
    review_weekday = forms.TypedChoiceField(
        label="Review day", choices=list(enumerate(day_name)), coerce=int
    )
    manager = PersonChoiceField(label="Programme manager")
    confidential = forms.BooleanField(
        required=False,
        help_text="It exists only for its manager, its members and administrators. "
        "A message for an owner who is not a member goes to the manager instead.",
    )
    left_out = forms.MultipleChoiceField(
        label="Tick the tasks that do not apply",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="What waited for one waits for its predecessors instead.",
    )
    draft = forms.BooleanField(
        label="Keep it as a draft",
        required=False,
        help_text="It is not reviewed, and nothing is sent, until someone sets it live.",
    )

    def __init__(self, data: Any, *, playbook: Playbook, person: Person, for_others: bool) -> None:
        initial = {"manager": person, "confidential": playbook.kind == ProgrammeKind.CLOSURE}
        super().__init__(data, initial=initial | {"calendar": only_calendar()})
        self.playbook, template = playbook, playbook_plan(playbook)
        self.fields["manager"].disabled = not for_others
        left_out = self.fields["left_out"]
        assert isinstance(left_out, forms.MultipleChoiceField)
        left_out.choices = [each for each in task_choices(template) if each[0] != template.end_key]
        if template.method is Method.ALLOWANCE:
            del self.fields["start_date"]
        self.roles = Counter(task.role for task in template.tasks if task.role)
        for role in self.roles:
            self.fields[f"owner:{role}"] = PersonNameField(
                label=role, required=False, initial=_namesake_of(role)
            )
            self.fields[f"member:{role}"] = forms.BooleanField(required=False)
        for at, role in enumerate(self.roles):  # A role's name may not be a valid id.
            self.fields[f"owner:{role}"].widget.attrs["id"] = f"role-{at}"

    def clean(self) -> None:
        values = self.cleaned_data
        if not (
            values.get("target_date") or values.get("start_date") or "target_date" in self.errors
        ):
            self.add_error("target_date", "Give a target date.")

    def store_fields(self) -> Iterator[forms.BoundField]:
        return takewhile(lambda field: field.name != "confidential", self)

    def role_rows(self) -> Iterator[tuple[forms.BoundField, forms.BoundField, int]]:
        for role, count in self.roles.items():
            yield self[f"owner:{role}"], self[f"member:{role}"], count

    def owners(self) -> dict[str, Person]:
        named = {role: self.cleaned_data[f"owner:{role}"] for role in self.roles}
        return {role: person for role, person in named.items() if person}

    def members(self, owners: dict[str, Person]) -> list[Person]:
        values = self.cleaned_data
        ticked = [person for role, person in owners.items() if values[f"member:{role}"]]
        return ticked if values["confidential"] else []

    def programme(self) -> Programme:
        values = self.cleaned_data
        return new_programme(
            kind=self.playbook.kind,
            playbook=self.playbook,
            status=Programme.Status.DRAFT if values["draft"] else Programme.Status.LIVE,
            **{name: values[name] for name in PROGRAMME_FIELDS},
        )

    def plan(self, programme: Programme, owners: dict[str, Person]) -> Plan:
        return plan_from_playbook(
            programme,
            people=owners,
            target_date=self.cleaned_data["target_date"],
            start_date=self.cleaned_data.get("start_date"),
            left_out=self.cleaned_data["left_out"],
        )


class StartProgramme(ActionView):
    template_name = "desk/start_programme.html"
    title = "Start a programme"
    button = "Start the programme"

    def load(self) -> None:
        require(self.request.user, Action.START)
        chosen = self.request.GET.get("playbook", "")
        self.playbook = get_object_or_404(Playbook, pk=chosen) if is_id(chosen) else None

    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        return super().get(request) if self.playbook else self._choose_playbook()

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        return super().post(request) if self.playbook else self._choose_playbook()

    def make_form(self, data: Any) -> StartForm:
        assert self.playbook
        for_others = can(self.request.user, Action.START_FOR)
        form = StartForm(data, playbook=self.playbook, person=self.person, for_others=for_others)
        if self.latest and "same_people" in self.request.GET:
            form.initial.update(_people_of(self.latest))
        return form

    @cached_property
    def latest(self) -> Programme | None:
        return (
            visible_to_user(self.request.user).filter(playbook=self.playbook).order_by("pk").last()
        )

    def context(self) -> dict[str, Any]:
        return {"people": names_to_suggest()}

    def preview(self, form: StartForm) -> dict[str, Any]:
        programme, owners = form.programme(), form.owners()
        validate(programme)
        plan = form.plan(programme, owners)
        positions = rules.positions(plan, rules.opening_state(plan, manager=""))
        told = {programme.manager.name, *(person.name for person in form.members(owners))}
        today = programme.today()
        return {
            "programme": programme,
            "plan": plan,
            "positions": positions,
            "twins": twin_warnings(programme, self.request.user),
            "problems": check_plan(plan),
            "overdue": [each for each in positions if (each.finish_date or today) < today],
            "newcomers": sorted({person.name for person in owners.values() if not person.pk}),
            "outsiders": sorted({person.name for person in owners.values()} - told),
        }

    @transaction.atomic
    def act(self, form: StartForm) -> str:
        lock_register()  # A double click must find the first click's programme.
        programme = form.programme()
        validate(programme)
        self.ask_about(twin_warnings(programme, self.request.user))
        owners = {role: _on_file(person) for role, person in form.owners().items()}
        self.started = start_programme(
            programme=programme,
            plan=form.plan(programme, owners),
            author=self.person,
            members=form.members(owners),
            actor=self.request.user,
        )
        return f"{programme} has started{' as a draft' if form.cleaned_data['draft'] else ''}."

    def onward(self, form: StartForm) -> str:
        return self.next_url or reverse("programme", args=[self.started.reference])

    def _choose_playbook(self) -> HttpResponse:
        playbooks = Playbook.objects.annotate(task_count=Count("tasks")).order_by("name")
        template = "desk/choose_playbook.html"
        return render_page(self.request, template, self.title, view=self, playbooks=playbooks)


def _people_of(programme: Programme) -> dict[str, str]:
    """Who has most of each role's tasks, leavers aside."""
    tasks = snapshot_of(programme).current_plan.tasks
    here = Person.objects.filter(is_active=True).in_bulk({task.owner_id for task in tasks})
    counts = Counter((task.role, here[task.owner_id]) for task in tasks if task.owner_id in here)
    return {
        f"owner:{role}": f"{person.name} <{person.email}>" if person.email else person.name
        for (role, person), _ in reversed(counts.most_common())
    }


def _namesake_of(role: str) -> str:
    """An imported plan's owners become its roles, so a role may be the name of someone on file."""
    return role if [person.is_active for person in people_named(role)] == [True] else ""


def _on_file(person: Person) -> Person:
    """Add a newcomer once, however many roles they were typed for."""
    if person.pk:
        return person
    if added := people_named(person.email or person.name):
        return added[0]
    person.save()
    return person
