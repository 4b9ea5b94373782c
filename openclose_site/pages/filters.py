"""The portfolio's filters. Their options come only from programmes that the user can see."""

from datetime import date
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.dateformat import format as format_date

from openclose_site.pages.weeks import managed_in, monday_of, weeks_read
from programmes.models import Baseline, Programme, ProgrammeKind
from reviews.badges import BADGES
from reviews.models import Change
from reviews.rules import Kind

BY_CHANCE, BY_COST = "chance", "cost"
ORDERS = {"": "Worst", BY_CHANCE: "Least likely", BY_COST: "Costliest"}


class PortfolioFilters(forms.Form):
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": "Store, reference, task or person"}),
    )
    kind = forms.ChoiceField(required=False, choices=[("", "All"), *ProgrammeKind.choices])
    region = forms.ChoiceField(required=False)
    manager = forms.ChoiceField(required=False)
    verdict = forms.ChoiceField(
        required=False, choices=[("", "All"), *((key, each.label) for key, each in BADGES.items())]
    )
    week = forms.DateField(required=False, input_formats=["%Y-%m-%d"], widget=forms.Select)
    order = forms.ChoiceField(label="First", required=False)

    def __init__(
        self, query: QueryDict, visible: QuerySet[Programme], *, sees_costs: bool = False
    ) -> None:
        super().__init__(query)
        self.visible = visible
        orders = [(key, name) for key, name in ORDERS.items() if key != BY_COST or sees_costs]
        self._offer("order", ORDERS[""], orders[1:])
        places = visible.order_by().values_list("region", "manager", "manager__name").distinct()
        regions = sorted({region for region, _, _ in places if region}, key=str.casefold)
        managers = {(name, pk) for _, pk, name in places}
        if query.get("week"):
            managers |= _former_managers(visible)
        self._offer("region", "All", [(region, region) for region in regions])
        self._offer("manager", "All", [(str(pk), name) for name, pk in sorted(managers)])
        weeks = [(day.isoformat(), format_date(day, "j M Y")) for day in weeks_read(visible)]
        self._offer("week", "Latest", weeks)
        self.has_programmes = bool(places)
        self.full_clean()

    def clean_week(self) -> date | None:
        day = self.cleaned_data["week"]
        if day and not 1970 <= day.year <= 2200:
            raise forms.ValidationError("Check the year.")
        return day and monday_of(day)

    def chosen(self, name: str) -> Any:
        """A filter's value, or `None` if it is unset or in error."""
        return self.cleaned_data.get(name) or None

    def programmes(self) -> QuerySet[Programme]:
        """Narrowed by kind, region and manager. The other filters need to know how each stands."""
        only = {name: self.chosen(name) for name in ("kind", "region") if self.chosen(name)}
        programmes, manager = self.visible.filter(**only), self.chosen("manager")
        if manager and (week := self.chosen("week")):
            return managed_in(programmes, week, int(manager))
        return programmes.filter(manager=manager) if manager else programmes

    def in_words(self) -> list[str]:
        """Each filter in force but the week, as in "Region: North"."""
        return [
            f"{field.label}: {dict(getattr(field.field, 'choices', ())).get(value, value)}"
            for field in self
            if field.name != "week" and (value := self.chosen(field.name))
        ]

    def _offer(self, name: str, unset: str, choices: list[tuple[str, str]]) -> None:
        field = self.fields[name]
        holder = field if isinstance(field, forms.ChoiceField) else field.widget
        holder.choices = [("", unset), *choices]


def _former_managers(programmes: QuerySet[Programme]) -> set[tuple[str, int]]:
    first = Baseline.objects.filter(programme__in=programmes).values_list(
        "manager__name", "manager"
    )
    handed = Change.objects.filter(programme__in=programmes, kind=Kind.MANAGER).exclude(person=None)
    return set(first.order_by().union(handed.order_by().values_list("person__name", "person")))
