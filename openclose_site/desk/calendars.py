"""Making a calendar from a country's public holidays."""

from datetime import timedelta
from typing import Any

from django import forms
from django.urls import reverse
from django.utils import timezone

from openclose_site.desk.base import ActionView
from programmes.access import Action, require
from programmes.actions.calendars import add_calendar
from programmes.calendars import Country, countries
from programmes.models import Calendar, Programme
from programmes.scheduling.calendars import DAY_NAMES, MONDAY_TO_FRIDAY, WorkCalendar

NOWHERE, WHOLE_COUNTRY = "none", "all"


class CountryForm(forms.Form):
    country = forms.ChoiceField(
        choices=lambda: [
            ("", "Choose a country"),
            *((each.code, each.name) for each in countries().values()),
            (NOWHERE, "None: work through public holidays"),
        ]
    )


class CalendarForm(forms.Form):
    region = forms.ChoiceField(help_text="Some holidays are kept only in part of the country.")
    weekdays = forms.TypedMultipleChoiceField(
        label="Working days",
        choices=list(enumerate(DAY_NAMES)),
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one."},
    )
    name = forms.CharField(
        label="Name (optional)", max_length=100, required=False, help_text="Empty: the place's."
    )

    def __init__(self, data: Any, *, country: Country | None) -> None:
        weekdays = country.weekdays() if country else sorted(MONDAY_TO_FRIDAY)
        super().__init__(data, initial={"weekdays": weekdays})
        self.country, self.regions = country, country.regions() if country else {}
        fields: dict[str, Any] = self.fields
        fields["region"].choices = [
            ("", "Choose a region"),
            (WHOLE_COUNTRY, "None: only the whole country's holidays"),
            *self.regions.items(),
        ]
        if not self.regions:
            del fields["region"]

    def calendar(self) -> Calendar:
        values, country = self.cleaned_data, self.country
        weekdays = sorted(set(values["weekdays"]))
        if country is None:
            name = str(WorkCalendar(frozenset(weekdays)))
            return Calendar(name=values["name"] or name, weekdays=weekdays)
        region = values["region"] if values.get("region") in self.regions else ""
        name = f"{country.name}, {self.regions[region]}" if region else country.name
        return Calendar(
            name=values["name"] or name, weekdays=weekdays, country=country.code, region=region
        )


class PickCalendar(ActionView):
    """The country is in the address, since the regions and the working week depend on it."""

    template_name = "desk/pick_calendar.html"
    title = "Pick a calendar"
    button = "Add the calendar"

    def load(self) -> None:
        require(self.request.user, Action.EDIT_CALENDAR)
        code = self.request.GET.get("country", "")
        self.country = countries().get(code)
        self.is_chosen = bool(self.country) or code == NOWHERE
        if not self.is_chosen:
            self.template_name = "desk/pick_country.html"

    def make_form(self, data: Any) -> forms.Form:
        if self.is_chosen:
            return CalendarForm(data, country=self.country)
        # A country is chosen by GET, so there is never anything here to act on.
        return CountryForm({} if data is not None or "country" in self.request.GET else None)

    def preview(self, form: CalendarForm) -> dict[str, Any]:
        today, region = timezone.localdate(), form.calendar().region
        days = self.country and self.country.holidays(region, today, today + timedelta(365))
        return {"holidays": days}

    def act(self, form: CalendarForm) -> str:
        calendar = add_calendar(calendar=form.calendar(), actor=self.request.user)
        said = f"Added the calendar “{calendar}”."
        if Programme.objects.exists():
            said += " Programmes that are on file keep the working days that they have."
        return said

    def home(self) -> str:
        return reverse("admin:programmes_calendar_changelist")
