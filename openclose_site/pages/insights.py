"""Released names."""

from dataclasses import dataclass

from django.db.models import QuerySet

from programmes.models import Programme
from reviews.queries import durations
from reviews.queries.estate import Period, delay_rows, worst_by_task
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
        Cost(each.key, each.name, each.lost_days, each.programmes, worst_days)
        for each, worst_days in worst_by_task(delay_rows(programmes, Period()))
    ]
