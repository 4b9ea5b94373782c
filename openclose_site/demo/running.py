"""The demo's worker and login."""

import secrets
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.core.management.base import CommandError
from django.db.models import QuerySet
from django.utils import timezone
from django_q.tasks import async_task

from openclose_site.backends import DEMO_USERNAME
from programmes import roles
from programmes.models import Programme
from reviews.actions.weekly import open_runs
from reviews.timetable import Slot, scheduled, slots_of

WAIT_SECONDS = 120


@contextmanager
def worker(environment: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """A real `qcluster`, logging to the data folder, for as long as the block runs."""
    command = [sys.executable, "-m", "openclose_site", "qcluster"]
    environment = {**environment, "PYTHONPATH": str(settings.PACKAGE_DIR.parent)}
    with (settings.DATA_DIR / "demo-worker.log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(15)
            except subprocess.TimeoutExpired:
                process.kill()


def review_through(process: subprocess.Popen[bytes], programmes: QuerySet[Programme]) -> None:
    """Queue this week's review, whatever the hour, and wait until the worker has done it."""
    today = timezone.localdate()

    def unread() -> list[Slot]:
        return [slot for slot in slots_of(scheduled(programmes)) if slot.is_unread(today)]

    for review_date, ids in open_runs((slot, today) for slot in unread()):
        async_task("reviews.jobs.review_batch", ids, review_date)
    deadline = time.monotonic() + WAIT_SECONDS
    while unread():
        if process.poll() is not None or time.monotonic() > deadline:
            log = settings.DATA_DIR / "demo-worker.log"
            raise CommandError(f"The worker did not finish the review. Its log is {log}.")
        time.sleep(0.2)


def fresh_login() -> str:
    """Make the demo's administrator, or reset their password. Returns the password."""
    password = secrets.token_urlsafe(9)
    user, _ = User.objects.get_or_create(username=DEMO_USERNAME, defaults={"is_staff": True})
    user.set_password(password)
    user.save()
    user.groups.add(Group.objects.get(name=roles.ADMINISTRATOR))
    return password
