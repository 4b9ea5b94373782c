"""The delay log of 60-task networks with three changes a week, and the estate's page over it.

A sample is replayed for real. The rest are given copies of its rows, since replaying them all
would take minutes.
"""

from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import Any

from django.core.management.base import CommandError
from django.db import transaction
from django.test import override_settings
from django.urls import reverse
from django.utils import timezone

from evals.benchmarks._pages import measure, signed_in_as
from evals.benchmarks._timing import timed
from evals.estate import WEEK, Estate, analyse
from evals.scratch import scratch_database
from programmes import roles
from programmes.models import Programme
from reviews.actions.daily import turn_days
from reviews.models import Change, DelayRow, StoredLog
from reviews.queries.stored_delays import refresh_logs

SAMPLE = 40


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--programmes", type=int, default=2000)
    parser.add_argument("--weeks", type=int, default=52)
    parser.add_argument("--repeats", type=int, default=5, help="Report the median of this many.")


def run(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    count, weeks, repeats = options["programmes"], options["weeks"], options["repeats"]
    if min(count, weeks, repeats) < 1:
        raise CommandError("Give at least one programme, one week and one repeat.")
    today = timezone.localdate()
    with scratch_database(), override_settings(ALLOWED_HOSTS=["testserver"]):
        estate = Estate(count, today)
        ids = list(Programme.objects.order_by("pk").values_list("pk", flat=True)[:SAMPLE])
        for week in range(weeks):
            estate.report_week(today - week * WEEK, first=SAMPLE)
        analyse()
        turn_days()
        replay = timed(lambda: refresh_logs(Programme.objects.filter(pk__in=ids)))
        yield {
            "view": "replaying one programme",
            "changes": Change.objects.count() // len(ids),
            "cpu_ms": round(1000 * replay["cpu_seconds"] / len(ids)),
        }
        _copy_logs(ids)
        analyse()
        client = signed_in_as(roles.VIEWER)
        views = {
            "figures": reverse("estate"),
            "figures of a quarter": reverse("estate", query={"since": str(today - 13 * WEEK)}),
            "rows": reverse("estate-rows"),
            "one programme": reverse("programme-delays", args=["PRG-00000"]),
        }
        size = {"programmes": count, "rows": DelayRow.objects.count()}
        for view, address in views.items():
            yield {"view": view} | size | measure(client, address, repeats, showing=b"Lost")


@transaction.atomic
def _copy_logs(ids: list[int]) -> None:
    for programme, model in zip(Programme.objects.exclude(pk__in=ids), cycle(ids)):
        own = {"programme_id": programme.pk}
        [log] = StoredLog.objects.filter(programme=model).values()
        StoredLog.objects.create(**log | own | {"programme_updated_at": programme.updated_at})
        rows = DelayRow.objects.filter(programme=model).values()
        DelayRow.objects.bulk_create(DelayRow(**row | own | {"id": None}) for row in rows)
