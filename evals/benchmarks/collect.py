"""The minute's pass that queues messages, through a week in which nobody reports anything.

Each row is one pass, which must end within a job's time limit. Nothing is sent.
"""

from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any
from unittest import mock

from django.conf import settings
from django.core.management.base import CommandError
from django.db import connection
from django.utils import timezone

from evals.benchmarks._timing import timed
from evals.estate import Estate, analyse
from evals.scratch import scratch_database
from reviews.actions.weekly import run_review
from reviews.messaging import hours, rounds
from reviews.messaging.collect import collect
from reviews.models import Delivery, KnownDates

FRIDAY = timedelta(days=4)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--programmes", type=int, default=1000)


def run(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    if (count := options["programmes"]) < 1:
        raise CommandError("Give at least one programme.")
    today = timezone.localdate()
    monday = today + timedelta(7 - today.weekday())
    morning = hours.morning_of(monday, settings.TIME_ZONE) + timedelta(hours=3)
    with scratch_database():
        with mock.patch.object(timezone, "now", morning.replace):
            Estate(count, monday).report_week(monday)
            run_review(on=monday)
            analyse()
            yield _pass("after the review", count)
            while KnownDates.objects.count() < count or rounds.owed():
                collect()
            yield _pass("idle", count)
        with mock.patch.object(timezone, "now", (morning + FRIDAY).replace):
            yield _pass("check-ins", count)


def _pass(name: str, count: int) -> dict[str, Any]:
    before = Delivery.objects.count()
    figures = timed(collect)
    queued = Delivery.objects.count() - before
    return {
        "programmes": count,
        "database": connection.vendor,
        "pass": name,
        "queued": queued,
        **figures,
    }
