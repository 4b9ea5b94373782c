from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from programmes.scheduling.calendars import MONDAY_TO_FRIDAY, WorkCalendar


def monday_to_friday() -> list[int]:
    return sorted(MONDAY_TO_FRIDAY)


class Calendar(models.Model):
    name = models.CharField(max_length=100, unique=True)
    weekdays = models.JSONField("working weekdays", default=monday_to_friday)
    country = models.CharField(
        max_length=3, blank=True, help_text="For public holidays: a code such as GB or US."
    )
    region = models.CharField(max_length=40, blank=True, help_text="A code such as SCT or NY.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        try:
            calendar = WorkCalendar(frozenset(self.weekdays or ()), self.country, self.region)
            calendar.is_working(timezone.localdate())
        except ValueError as error:
            raise ValidationError(str(error)) from None

    def as_work_calendar(self) -> WorkCalendar:
        closed_dates = frozenset(day.date for day in self.closed_days.all())
        return WorkCalendar(frozenset(self.weekdays), self.country, self.region, closed_dates)


class ClosedDay(models.Model):
    """A day on which the company does not work, though it is no public holiday."""

    calendar = models.ForeignKey(Calendar, models.CASCADE, related_name="closed_days")
    date = models.DateField()
    name = models.CharField(max_length=100, blank=True)

    class Meta:
        ordering = ["date"]
        constraints = [
            models.UniqueConstraint(fields=["calendar", "date"], name="one_closed_day_per_date")
        ]

    def __str__(self) -> str:
        return f"{self.date} {self.name}".strip()
