"""The time to serve the portfolio page, from request to rendered HTML, with a long history.

The latest week is a real review. Earlier weeks are copies of its readings and run entries, and
of the escalations of one week in four, because reviewing each in turn would take most of an hour.
No escalation has been sent, so the page has the whole year's to count as waiting.
"""

from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import Any

from django.core.management.base import CommandError
from django.db import connection, transaction
from django.db.models import Model
from django.test import override_settings
from django.urls import reverse
from django.utils import timezone

from evals.benchmarks._pages import measure, signed_in_as
from evals.estate import WEEK, Estate, analyse
from evals.scratch import scratch_database
from programmes import roles
from programmes.models import Person, Programme
from reviews.actions.daily import turn_days
from reviews.actions.weekly import run_review
from reviews.models import Escalation, Reading, ReviewRun, RunEntry

REGIONS = ("North", "South", "East", "West", "Central")
MANAGERS = 40


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--programmes", type=int, default=2000)
    parser.add_argument("--weeks", type=int, default=52)
    parser.add_argument("--repeats", type=int, default=9, help="Report the median of this many.")


def run(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    if min(options["programmes"], options["weeks"], options["repeats"]) < 1:
        raise CommandError("Give at least one programme, one week and one repeat.")
    today = timezone.localdate()
    with scratch_database(), override_settings(ALLOWED_HOSTS=["testserver"]):
        _build(options["programmes"], options["weeks"], today)
        views: dict[str, dict[str, str]] = {
            "first page": {},
            "last page": {"page": "99999"},
            "one region": {"region": REGIONS[0]},
            "least likely first": {"order": "chance"},
            "costliest first": {"order": "cost"},
            "search": {"q": "store 1"},
            "earlier week": {"week": str(today - options["weeks"] // 2 * WEEK)},
        }
        for role in (roles.ADMINISTRATOR, roles.VIEWER):
            client = signed_in_as(role)
            for view, query in views.items():
                address = reverse("portfolio", query=query)
                yield {
                    "programmes": options["programmes"],
                    "readings": Reading.objects.count(),
                    "database": connection.vendor,
                    "role": role,
                    "view": view,
                } | measure(client, address, options["repeats"], showing=b"PRG-")


def _build(count: int, weeks: int, today: date) -> None:
    estate = Estate(count, today - timedelta(1))
    estate.report_week(today)
    analyse()
    run_review(on=today)
    managers = [Person.objects.create(name=f"Manager {n}") for n in range(MANAGERS)]
    programmes = list(Programme.objects.all())
    for at, programme in enumerate(programmes):
        programme.region, programme.manager = REGIONS[at % len(REGIONS)], managers[at % MANAGERS]
        programme.confidential = at % 7 == 6
    Programme.objects.bulk_update(programmes, ["region", "manager", "confidential"], 200)
    with transaction.atomic():
        _copy_history(weeks, today)
    turn_days()
    analyse()


def _copy_history(weeks: int, today: date) -> None:
    readings, entries, escalations = map(_rows, (Reading, RunEntry, Escalation))
    for back in range(1, weeks):
        on = today - back * WEEK
        run = ReviewRun.objects.create(review_date=on)
        RunEntry.objects.bulk_create(RunEntry(**row | {"run_id": run.pk}) for row in entries)
        copies = Reading.objects.bulk_create(Reading(**r | {"review_date": on}) for r in readings)
        ids = {reading.programme_id: reading.pk for reading in copies}
        Escalation.objects.bulk_create(
            Escalation(
                **row | {"key": f"{on}:{row['key']}", "reading_id": ids[row["programme_id"]]}
            )
            for row in (escalations if back % 4 == 0 else ())
        )


def _rows(model: type[Model]) -> list[dict[str, Any]]:
    return [row | {"id": None} for row in model._default_manager.values()]
