"""The portfolio's filters. Their options come only from programmes that the user can see."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.db.models import Max, Min, OuterRef, QuerySet, Subquery
from django.http import QueryDict
from django.utils.dateformat import format as format_date

from openclose_site.pages.badges import BADGES
from programmes.models import Programme, ProgrammeKind
from reviews.models import Reading
from reviews.timetable import WEEK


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

    def __init__(self, query: QueryDict, visible: QuerySet[Programme]) -> None:
        super().__init__(query)
        self.visible = visible
        places = visible.order_by().values_list("region", "manager", "manager__name").distinct()
        regions = sorted({region for region, _, _ in places if region}, key=str.casefold)
        managers = sorted({(name, str(pk)) for _, pk, name in places})
        self._offer("region", "All", [(region, region) for region in regions])
        self._offer("manager", "All", [(pk, name) for name, pk in managers])
        weeks = [(day.isoformat(), format_date(day, "j M Y")) for day in _weeks_read(visible)]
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
        """Narrowed by kind, region and manager. The other filters need the readings."""
        names = ("kind", "region", "manager")
        return self.visible.filter(**{n: self.chosen(n) for n in names if self.chosen(n)})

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


def monday_of(day: date) -> date:
    return day - timedelta(day.weekday())


def _weeks_read(programmes: QuerySet[Programme]) -> list[date]:
    """Every Monday from the newest reading back to the oldest."""
    dates = Reading.objects.filter(programme=OuterRef("pk")).values("review_date")
    ends = programmes.aggregate(
        first=Min(Subquery(dates.order_by("review_date")[:1])),
        last=Max(Subquery(dates.order_by("-review_date")[:1])),
    )
    if ends["first"] is None:
        return []
    first, last = monday_of(ends["first"]), monday_of(ends["last"])
    return [last - WEEK * back for back in range((last - first) // WEEK + 1)]
