"""What many programmes say about a playbook: which tasks cost days."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from django.db.models import QuerySet

from openclose_site.pages.replays import replays_of
from programmes.models import Programme, Task
from reviews.models import Change, Escalation, Reading
from reviews.queries import durations
from reviews.queries.standings import OTHER_CAUSES
from reviews.rules import SITE, NoticeKind, Verdict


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
    """The days by which each task has pushed a forecast past its target, most first."""
    days: dict[str, Counter[int]] = defaultdict(Counter)
    for programme_id, key, added in _days_added(programmes):
        days[key][programme_id] += added
    examples = {next(iter(each)) for each in days.values()}
    tasks = Task.objects.filter(baseline__programme__in=examples, key__in=days)
    additions = Change.objects.filter(programme__in=examples, amendment__op="add_task")
    names = OTHER_CAUSES | dict(tasks.order_by("pk").values_list("key", "name"))
    names |= dict(additions.values_list("task", "amendment__added__name"))
    costs = [
        Cost(key, names.get(key) or key, each.total(), len(each), max(each.values()))
        for key, each in days.items()
    ]
    return sorted(costs, key=lambda cost: (-cost.days, cost.key))


def _days_added(programmes: QuerySet[Programme]) -> Iterator[tuple[int, str, int]]:
    """Each rise in impact between readings: to whatever added to it, and the rest to its cause."""
    told = defaultdict(list)
    notices = Escalation.objects.filter(programme__in=programmes, kind=NoticeKind.ADDED_DELAY)
    for reading_id, task, days in notices.values_list("reading", "task", "impact_days"):
        told[reading_id].append((task, days))
    replays = replays_of(programmes)
    readings = Reading.objects.filter(programme__in=programmes)
    columns = ("pk", "programme", "baseline", "review_date", "verdict", "cause", "impact_days")
    earlier: dict[int, tuple[date | None, int]] = {}
    for row in readings.order_by("programme_id", "review_date").values_list(*columns, named=True):
        (last, was), on = earlier.get(row.baseline, (None, 0)), row.review_date
        replay = replays.get(row.baseline)
        found, shares = (replay and replay.corrected(last, on)) or (row, told[row.pk])
        if found.verdict == Verdict.CONTEXT_INCOMPLETE:
            continue
        impact_days = found.impact_days if found.verdict == Verdict.CRITICAL_PATH_SLIP else 0
        earlier[row.baseline], rise = (on, impact_days), impact_days - was
        if replay and rise > 0:
            shares = [(SITE, replay.stoppage_days(on) - replay.stoppage_days(last)), *shares]
        for task, days in [*shares, (found.cause, rise)]:
            if (share := min(rise, days)) > 0:
                rise -= share
                yield row.programme, task, share


# Released names.
PROGRAMMES_SAMPLED = durations.PROGRAMMES_SAMPLED
Duration, Sample, durations_of = durations.Duration, durations.Sample, durations.durations_of
