"""The job that turns the day, beside the weekly review of the same programmes.

Nobody reports anything after the review, so more tasks are overdue on each day than on the last.
"""

from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any
from unittest import mock

from django.core.management.base import CommandError
from django.db import connection
from django.utils import timezone

from evals.benchmarks._timing import timed
from evals.estate import Estate, analyse
from evals.scratch import scratch_database
from reviews.actions.daily import turn_days
from reviews.actions.weekly import run_review
from reviews.models import Summary


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--programmes", type=int, default=10_000)
    parser.add_argument("--days", type=int, default=3, help="Turn this many after the review.")


def run(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    count, days = options["programmes"], options["days"]
    if min(count, days) < 1:
        raise CommandError("Give at least one programme and one day.")
    now, today = timezone.now(), timezone.localdate()
    with scratch_database():
        Estate(count, today).report_week(today)
        analyse()
        review = timed(lambda: run_review(on=today))
        analyse()
        for day in range(days + 1):
            moment = now + timedelta(day) if day else timezone.now()
            with mock.patch.object(timezone, "now", moment.replace):
                figures = timed(turn_days)
            yield {
                "programmes": count,
                "database": connection.vendor,
                "day": day,
                "refreshed": Summary.objects.filter(worked_out_at=moment).count(),
                **figures,
                **{f"review_{name}": value for name, value in review.items()},
            }
