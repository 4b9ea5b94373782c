"""Released names."""

from dataclasses import dataclass

from django.db.models import QuerySet

from programmes.models import Programme
from reviews.queries import durations
from reviews.queries.estate import Period, delay_rows, figures_by
from reviews.queries.standings import OTHER_CAUSES
from reviews.queries.stored_delays import refresh_logs

PROGRAMMES_SAMPLED = durations.PROGRAMMES_SAMPLED
Duration, Sample, durations_of = durations.Duration, durations.Sample, durations.durations_of


@dataclass(frozen=True)
class Cost:
    key: str
    name: str
    days: int
    programmes: int
    worst_days: int

    @property
    def is_task(self) -> bool:
        return self.key not in OTHER_CAUSES


def costs_of(programmes: QuerySet[Programme]) -> list[Cost]:
    refresh_logs(programmes)
    return [
        Cost(each.key, each.name, each.lost_days, each.programmes, each.worst_days)
        for each in figures_by(delay_rows(programmes, Period()), "task")
        if each.key and each.lost_days
    ]
