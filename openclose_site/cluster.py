"""A django-q2 cluster that is started afresh when it breaks.

Its processes share locks, and one that is killed while holding one leaves the rest waiting for
ever. So they run as one process group, which is replaced whole. Any job may be cut short or
lost: the schedules find whatever it left undone.
"""

import logging
import multiprocessing
import os
import signal
import threading
import time
import uuid
from contextlib import suppress
from ctypes import c_bool, c_double
from datetime import timedelta
from multiprocessing.process import BaseProcess
from typing import Any

from django.conf import settings
from django.db import connections
from django.db.models import QuerySet
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.cluster import Sentinel
from django_q.conf import Conf
from django_q.signing import BadSignature, SignedPackage

logger = logging.getLogger(__name__)

GLANCE_SECONDS = 0.2
# Added to the job timeout: how long a cluster may be silent, and how long it may take to stop.
SILENCE_MARGIN_SECONDS, STOP_MARGIN_SECONDS = 30, 5


class Supervisor:
    """While it runs it uses neither the database nor any lock, so it cannot hang too."""

    def __init__(self) -> None:
        self.pid = os.getpid()
        self.is_stopping = multiprocessing.RawValue(c_bool)
        # When the cluster last looked at its processes.
        self.guarded_at = multiprocessing.RawValue(c_double)
        self.broker = Broker()

    def run(self, *, once: bool = False) -> None:
        self.is_stopping.value = once
        for stop in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop, self._stop)
        while True:
            fault = self._run_cluster()
            if self.is_stopping.value:
                return
            logger.error("The cluster %s, and is being started afresh", fault)
            time.sleep(1)

    def _stop(self, *_: object) -> None:
        self.is_stopping.value = True
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A second Ctrl-C waits for no job.

    def _run_cluster(self) -> str:
        connections.close_all()
        self.guarded_at.value = self.broker.asked_at.value = time.monotonic()
        cluster = multiprocessing.get_context("fork").Process(target=Cluster, args=[self])
        cluster.start()
        assert cluster.pid is not None
        try:
            while cluster.is_alive() and not self.is_stopping.value:
                silence = time.monotonic() - min(self.guarded_at.value, self.broker.asked_at.value)
                if silence > settings.JOB_TIMEOUT_SECONDS + SILENCE_MARGIN_SECONDS:
                    return f"made no progress for {silence:.0f} seconds"
                time.sleep(GLANCE_SECONDS)
            # Not `join`, which waits on a pipe that the cluster's orphans would hold open.
            deadline = time.monotonic() + settings.JOB_TIMEOUT_SECONDS + STOP_MARGIN_SECONDS
            while cluster.is_alive() and time.monotonic() < deadline:
                time.sleep(GLANCE_SECONDS)
            return "lost a process"
        finally:
            with suppress(ProcessLookupError, PermissionError):  # Either means that none is left.
                os.killpg(cluster.pid, signal.SIGKILL)
            cluster.join()


class Cluster(Sentinel):
    """Runs until it is asked to stop. It ends at once if a process or its supervisor is killed."""

    def __init__(self, supervisor: Supervisor) -> None:
        os.setsid()
        self.supervisor = supervisor
        self.children: set[BaseProcess] = set()
        stop, started = threading.Event(), threading.Event()
        super().__init__(stop, started, uuid.uuid4(), supervisor.broker, start=False)
        threading.Thread(target=self._watch, daemon=True).start()
        self.start()

    def spawn_process(self, target: Any, *args: Any) -> BaseProcess:
        process = super().spawn_process(target, *args)
        self.children.add(process)
        return process

    def status(self) -> str:
        self.supervisor.guarded_at.value = time.monotonic()  # Each round of the guard asks this.
        return super().status()

    def _watch(self) -> None:
        while os.getppid() == self.supervisor.pid:
            if self.supervisor.is_stopping.value:
                self.stop_event.set()
            ended = {child for child in self.children.copy() if child.exitcode is not None}
            if any((child.exitcode or 0) < 0 for child in ended):
                break
            self.children -= ended
            time.sleep(GLANCE_SECONDS)
        os.killpg(0, signal.SIGKILL)


class Broker(ORM):
    """The cluster's own view of the queue. Only its scheduler adds jobs through this."""

    def __init__(self) -> None:
        super().__init__()
        # When a job was last asked for. The asking stops while the workers take none.
        self.asked_at = multiprocessing.RawValue(c_double)
        self._last_job_ids: dict[str, int] = {}

    @staticmethod
    def get_connection(list_key: str | None = None) -> QuerySet[Any]:
        # Oldest first, which PostgreSQL does not give unless it is asked.
        return ORM.get_connection(list_key).order_by("pk")

    def dequeue(self) -> list[tuple[int, str]]:
        """Give an old job its last try, since it may be one that kills every worker it meets."""
        self.asked_at.value = time.monotonic()
        jobs = super().dequeue() or []
        old_before = timezone.now() - timedelta(seconds=Conf.RETRY)
        for job_id, job in jobs:
            with suppress(BadSignature):  # django-q2 reports and drops these itself.
                if SignedPackage.loads(job)["started"] < old_before:
                    self.delete(job_id)
        return jobs

    def enqueue(self, task: str) -> int:
        """Queue a schedule's job unless its last is still waiting, so that none piles up."""
        schedule = SignedPackage.loads(task)["group"]
        waiting = self.get_connection().filter(lock__lte=timezone.now())
        if not waiting.filter(pk=self._last_job_ids.get(schedule)).exists():
            self._last_job_ids[schedule] = super().enqueue(task)
        return self._last_job_ids[schedule]
