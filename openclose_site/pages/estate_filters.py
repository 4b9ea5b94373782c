"""Which programmes, and which period, the estate's figures cover."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from programmes.models import Programme, ProgrammeKind
from reviews.queries.estate import GROUPINGS, Period
from reviews.rules.delays import Effect

NO_PLAYBOOK = "none"


def _day_field(label: str) -> forms.DateField:
    widget = forms.DateInput({"type": "date"})
    return forms.DateField(label=label, required=False, input_formats=["%Y-%m-%d"], widget=widget)


class EstateFilters(forms.Form):
    """Its options come only from the programmes that it is given."""

    since = _day_field("From")
    until = _day_field("To")
    kind = forms.ChoiceField(required=False, choices=[("", "All"), *ProgrammeKind.choices])
    region = forms.ChoiceField(required=False)
    manager = forms.ChoiceField(required=False)
    playbook = forms.ChoiceField(required=False)

    def __init__(self, query: QueryDict, visible: QuerySet[Programme]) -> None:
        super().__init__(query)
        self.started = visible.exclude(status=Programme.Status.DRAFT)
        columns = ("region", "manager", "manager__name", "playbook", "playbook__name")
        used = list(self.started.order_by().values_list(*columns).distinct())
        self._offer("region", {(region, region) for region, *_ in used if region})
        self._offer("manager", {(str(pk), name) for _, pk, name, *_ in used})
        self._offer(
            "playbook", {(str(pk or NO_PLAYBOOK), name or "No playbook") for *_, pk, name in used}
        )
        self.has_programmes = bool(used)
        self.full_clean()

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and until < since:
            self.add_error("until", "The period cannot end before it begins.")

    def period(self) -> Period:
        return Period(self.cleaned_data.get("since"), self.cleaned_data.get("until"))

    def programmes(self) -> QuerySet[Programme]:
        only: dict[str, Any] = {
            name: value
            for name in ("kind", "region", "manager", "playbook")
            if (value := self.cleaned_data.get(name))
        }
        if only.get("playbook") == NO_PLAYBOOK:
            only["playbook"] = None
        return self.started.filter(**only)

    def in_words(self) -> list[str]:
        """Each filter in force but the period, as in "Region: North"."""
        return [
            f"{field.label}: {dict(choices)[value]}"
            for field in self
            if (choices := getattr(field.field, "choices", None))
            and (value := self.cleaned_data.get(field.name))
        ]

    def _offer(self, name: str, options: set[tuple[str, str]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [("", "All"), *sorted(options, key=lambda o: (o[1].casefold(), o[0]))]


class FigureChoice(forms.Form):
    """The figure whose rows are wanted."""

    effect = forms.ChoiceField(required=False, choices=[(each, each) for each in Effect])
    by = forms.ChoiceField(required=False, choices=[(each, each) for each in GROUPINGS])
    key = forms.CharField(required=False, strip=False)
    name = forms.CharField(required=False, strip=False)

    def clean_key(self) -> str:
        key: str = self.cleaned_data["key"]
        if (
            self.cleaned_data.get("by") == "firm"
            and key
            and not (key.isdecimal() and len(key) < 19)
        ):
            raise forms.ValidationError("There is no such firm.")
        return key


def usual_periods(today: date) -> list[tuple[str, Period]]:
    new_year = date(today.year, 1, 1)
    return [
        ("All time", Period()),
        ("Last 13 weeks", Period(today - timedelta(weeks=13, days=-1))),
        ("Last 52 weeks", Period(today - timedelta(weeks=52, days=-1))),
        ("This year", Period(new_year)),
        ("Last year", Period(date(today.year - 1, 1, 1), new_year - timedelta(1))),
    ]
