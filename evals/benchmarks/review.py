"""The real weekly review of 60-task network programmes, beside the cost of its rows alone.

`floor_seconds` is the time, in the same run, to fetch the same rows with bare `values_list`
queries and to bulk-insert rows of the same size, judging nothing. It has as many processes
as the review has workers.
"""

import multiprocessing
import os
import re
import signal
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Mapping
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.db import connection, transaction
from django.utils import timezone
from django_q.models import Schedule, Success
from django_q.tasks import async_task

from evals.benchmarks._timing import timed
from evals.estate import WEEK, Estate, analyse
from evals.scratch import scratch_database
from programmes.models import Baseline, Link, Programme, Task
from programmes.plans import BASELINE_TASK_FIELDS
from reviews import jobs
from reviews.actions.weekly import BATCH_SIZE, run_review
from reviews.models import CarriedState, Change, Escalation, Reading, ReviewRun, RunEntry

PATIENCE_SECONDS = 1800


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--programmes", type=int, default=1000)
    parser.add_argument(
        "--weeks", type=int, default=1, help="Review this many, and time the first and the last."
    )
    parser.add_argument(
        "--workers", type=int, default=0, help="Review through a real cluster of this many."
    )


def run(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    count, weeks, workers = options["programmes"], options["weeks"], options["workers"]
    if count < 1 or weeks < 1 or workers < 0:
        raise CommandError("Give at least one programme and one week.")
    if workers and weeks > 1:
        raise CommandError("A cluster reviews only this week, so give --workers or --weeks.")
    last_date = timezone.localdate()
    with scratch_database() as environment:
        # Their review day is yesterday, so that they are due at any hour of today.
        estate = Estate(count, last_date - timedelta(1))
        for week in range(1, weeks + 1):
            on = last_date - (weeks - week) * WEEK
            estate.report_week(on)
            analyse()
            figures = _through_cluster(workers, environment) if workers else _in_process(on)
            if Reading.objects.filter(review_date=on).count() != count:
                raise CommandError("The review did not read every programme.")
            if week in (1, weeks):
                floor = _floor(on, workers)
                yield {
                    "programmes": count,
                    "week": week,
                    "database": connection.vendor,
                    **figures,
                    "floor_processes": workers or 1,
                    "floor_seconds": round(floor, 3),
                    "times_floor": round(figures["seconds"] / floor, 1),
                }


def _in_process(on: date) -> dict[str, Any]:
    return timed(lambda: run_review(on=on))


def _through_cluster(workers: int, environment: dict[str, str]) -> dict[str, Any]:
    Schedule.objects.all().delete()  # Only the review is being timed.
    settings_for_cluster = {
        "OPENCLOSE_WORKERS": str(workers),
        "PYTHONPATH": str(settings.PACKAGE_DIR.parent),
    }
    cluster = subprocess.Popen(
        [sys.executable, "-m", "django", "qcluster"],
        env=environment | settings_for_cluster,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        async_task("reviews.jobs.read_waiting_notes")
        _wait(cluster, Success.objects.exists)
        started = time.perf_counter()
        jobs.queue_due_reviews()
        _wait(cluster, lambda: not RunEntry.objects.filter(status=RunEntry.Status.DUE).exists())
        seconds = round(time.perf_counter() - started, 3)
        return {"workers": workers, "seconds": seconds, "worker_mb": _peak_mb(cluster.pid)}
    finally:
        os.killpg(cluster.pid, signal.SIGKILL)
        cluster.wait()


def _wait(cluster: subprocess.Popen[bytes], done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not done():
        if cluster.poll() is not None or time.monotonic() > deadline:
            raise CommandError("The cluster stopped, or never finished.")
        time.sleep(0.1)


def _peak_mb(pid: int) -> int | None:
    """The highest peak resident memory of a process and its descendants. Linux only."""
    folder = Path(f"/proc/{pid}")
    if not folder.exists():
        return None
    own = re.findall(r"VmHWM:\s+(\d+)", (folder / "status").read_text())
    children = (folder / f"task/{pid}/children").read_text().split()
    return max([int(kb) // 1024 for kb in own] + [_peak_mb(int(each)) or 0 for each in children])


def _floor(on: date, workers: int) -> float:
    """The batches are dealt among processes that run at once, and the slowest sets the time."""
    ids = list(Programme.objects.order_by("pk").values_list("pk", flat=True))
    # The copies go a century back, where no later week will meet them.
    run = ReviewRun.objects.create(review_date=on - 5200 * WEEK)
    batches = [ids[start : start + BATCH_SIZE] for start in range(0, len(ids), BATCH_SIZE)]
    if not workers:
        return _floor_of(batches, on, run)
    connection.close()  # A forked process must not share it.
    shares = [(batches[number::workers], on, run) for number in range(workers)]
    with multiprocessing.get_context("fork").Pool(workers) as pool:
        return max(pool.starmap(_floor_of, shares, chunksize=1))


def _floor_of(batches: list[list[int]], on: date, run: ReviewRun) -> float:
    seconds = 0.0
    for batch in batches:
        written = Reading.objects.filter(programme__in=batch, review_date=on)
        readings = list(written.select_related("carried").prefetch_related("escalations"))
        started = time.perf_counter()
        with transaction.atomic():
            _fetch(batch, readings, on)
            _insert_copies(readings, run)
        seconds += time.perf_counter() - started
    return seconds


def _fetch(ids: list[int], readings: list[Reading], on: date) -> None:
    baselines = [reading.baseline_id for reading in readings]
    last_week = Reading.objects.filter(programme__in=ids, review_date=on - WEEK)
    for rows in (
        Programme.objects.filter(pk__in=ids).values_list(),
        Baseline.objects.filter(pk__in=baselines).values_list(),
        Task.objects.filter(baseline__in=baselines).values_list("pk", *BASELINE_TASK_FIELDS),
        Link.objects.filter(successor__baseline__in=baselines).values_list(),
        Change.objects.filter(counted_in__in=readings).values_list(),
        last_week.values_list(),
        CarriedState.objects.filter(reading__in=last_week).values_list(),
    ):
        list(rows.order_by())


def _insert_copies(readings: list[Reading], run: ReviewRun) -> None:
    carried = [(reading, reading.carried) for reading in readings]
    escalations = [row for reading in readings for row in reading.escalations.all()]
    for reading in readings:
        reading.pk, reading.review_date = None, run.review_date
    Reading.objects.bulk_create(readings)
    CarriedState.objects.bulk_create(
        CarriedState(reading_id=reading.pk, state=row.state, told=row.told)
        for reading, row in carried
    )
    Escalation.objects.bulk_create(
        Escalation(
            **{field.attname: getattr(row, field.attname) for field in Escalation._meta.fields}
            | {"id": None, "key": f"{run.review_date} {row.key}"}
        )
        for row in escalations
    )
    RunEntry.objects.bulk_create(
        RunEntry(run=run, programme_id=reading.programme_id, status=RunEntry.Status.READ)
        for reading in readings
    )
