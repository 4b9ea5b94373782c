"""Form fields for dates, days, tasks and people."""

from collections import Counter
from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator, validate_email
from django.db.models import QuerySet

from programmes.formats.spelling import parse_duration
from programmes.leavers import refuse_leavers
from programmes.models import Person
from programmes.people import find_person, people_named
from programmes.refusals import Refused
from programmes.scheduling.plan import Plan
from reviews.rules import REASONS, SITE, SPECS
from reviews.rules.objections import FIRST_YEAR, LAST_YEAR, MAX_PLANNED_DAYS

UNLIKELY_DATE = "That is not a likely date; check the year."
SITE_KINDS = [kind for kind, spec in SPECS.items() if spec.whole_site]


class DayField(forms.DateField):
    """The browser's own date picker, which sends one unambiguous format."""

    widget = forms.DateInput(attrs={"type": "date"}, format="%Y-%m-%d")
    input_formats = ["%Y-%m-%d"]
    default_error_messages = {"invalid": "Enter a date such as 2027-03-25."}
    default_validators = [
        MinValueValidator(date(FIRST_YEAR, 1, 1), UNLIKELY_DATE),
        MaxValueValidator(date(LAST_YEAR, 1, 1), UNLIKELY_DATE),
    ]


class DaysField(forms.IntegerField):
    def __init__(self, *, min_value: int = -MAX_PLANNED_DAYS, **kwargs: Any) -> None:
        super().__init__(min_value=min_value, max_value=MAX_PLANNED_DAYS, **kwargs)


class PercentField(forms.IntegerField):
    default_error_messages = {"max_value": "Give 1 to 99. If it is finished, say that it is done."}

    def __init__(self) -> None:
        super().__init__(label="Per cent done", min_value=1, max_value=99, required=False)


class DurationField(forms.CharField):
    """`5d`, `2 wks` or `10ed`, as whole days and whether they are elapsed."""

    def clean(self, value: Any) -> tuple[int | None, bool]:
        text = super().clean(value)
        try:
            return parse_duration(text) if text else (None, False)
        except ValueError as error:
            raise forms.ValidationError(f"{error}.") from None


class ReasonField(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 2})

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=2000, **kwargs)


class DelayReasonField(forms.ChoiceField):
    def __init__(self) -> None:
        choices = [("", "Not given"), *REASONS.items()]
        super().__init__(label="Reason", choices=choices, required=False)


class TaskSelect(forms.Select):
    """Offers the whole site only while a kind that can be about it is chosen."""

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **kwargs)
        if value == SITE:
            option["attrs"] |= {"data-when": "kind", "data-is": " ".join(SITE_KINDS)}
        return option


def with_email(person: Person) -> str:
    return f"{person.name} ({person.email})" if person.email else person.name


class PersonChoiceField(forms.ModelChoiceField):
    def __init__(self, among: QuerySet[Person] | None = None, **kwargs: Any) -> None:
        kwargs.setdefault("empty_label", "Choose a person")
        super().__init__(
            (Person.objects if among is None else among).filter(is_active=True), **kwargs
        )

    def label_from_instance(self, person: Any) -> str:
        return with_email(person)


class PersonNameField(forms.CharField):
    """A typed name, email or `Name <email>`. Someone who is not on file comes back unsaved."""

    widget = forms.TextInput(attrs={"list": "people", "autocomplete": "off"})

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=200, **kwargs)

    def clean(self, value: Any) -> Person | None:
        name = " ".join(super().clean(value).split())
        if not name:
            return None
        if name.endswith(">"):
            validate_email(name[:-1].rpartition("<")[2].strip())
        if len(found := people_named(name)) > 1:
            raise forms.ValidationError(f"{len(found)} people are called {name}. Give an email.")
        try:
            person = find_person(name)
            refuse_leavers([person])
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return person


def names_to_suggest() -> list[tuple[str, str]]:
    """What to type for each person, with a hint. Namesakes go by their emails."""
    people = list(Person.objects.filter(is_active=True).values_list("name", "email"))
    counts = Counter(name.casefold() for name, _ in people)
    return [
        (email, name) if email and counts[name.casefold()] > 1 else (name, email)
        for name, email in people
    ]


def task_choices(plan: Plan) -> list[tuple[str, str]]:
    return [(task.key, f"{task.name} ({task.key})") for task in plan.tasks]
