"""Plain `qcluster` recovers by itself, stops when it is asked to, and leaves nothing behind."""

import os
import signal
from datetime import timedelta

import pytest
from django.db import connection
from django_q.models import OrmQ, Success
from django_q.scheduler import scheduler
from django_q.tasks import async_task

from openclose_site.cluster import Broker
from openclose_site.install import SCHEDULES
from openclose_site.models import Pulse
from openclose_site.tests.faults.processes import descendants, living, send
from reviews.models import Note, Reading

pytestmark = [pytest.mark.postgres, pytest.mark.processes]

BEAT = "openclose_site.health.jobs.beat"


def wait_for_end(rehearsal, pids):
    rehearsal.wait_until(lambda: living().keys().isdisjoint(pids))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "Ctrl-C"])
def test_it_finishes_the_job_in_hand_and_then_stops(rehearsal, number):
    with rehearsal.cluster() as cluster:
        with rehearsal.writes_held_up(Pulse._meta.db_table) as stopped:
            async_task(BEAT)
            rehearsal.wait_until(stopped)
            family = descendants(cluster)
            os.killpg(cluster.pid, number)  # To the whole group, as a terminal does.
            rehearsal.wait_until(lambda: "stopping cluster" in rehearsal.log())
        assert cluster.wait(120) == 0

    wait_for_end(rehearsal, family)
    assert (Success.objects.get().func, OrmQ.objects.count()) == (BEAT, 0)
    assert "Traceback" not in rehearsal.log()


def test_it_stops_though_an_idle_worker_has_just_been_killed(rehearsal):
    with rehearsal.cluster() as cluster:
        for worker in rehearsal.workers_of(cluster):
            send(worker)
        cluster.terminate()
        assert cluster.wait(100) == 0


def test_whichever_process_is_killed_none_is_left_behind(rehearsal):
    with rehearsal.cluster() as cluster:
        workers = ()
        # The guard, and then the processes that store results and fetch jobs.
        for place in range(3):
            workers = rehearsal.workers_of(cluster, other_than=workers)
            family = rehearsal.wait_until(lambda: len(pids := descendants(cluster)) == 5 and pids)
            send([pid for pid in family if pid not in workers][place])
            wait_for_end(rehearsal, family)
        async_task(BEAT)
        rehearsal.wait_until(Pulse.objects.exists)

        family = descendants(cluster)
        cluster.kill()
        wait_for_end(rehearsal, family)


def test_a_cluster_that_hangs_is_started_afresh(rehearsal):
    rehearsal.site.environment["OPENCLOSE_JOB_TIMEOUT_SECONDS"] = "5"
    with rehearsal.cluster() as cluster:
        workers = rehearsal.workers_of(cluster)
        for worker in workers:
            send(worker, signal.SIGSTOP)
        for _ in range(6):
            async_task(BEAT)
        rehearsal.wait_until(Pulse.objects.exists)
        wait_for_end(rehearsal, workers)

    assert "The cluster made no progress" in rehearsal.log()


def test_lost_jobs_are_made_good_within_five_minutes(rehearsal):
    rehearsal.add_programmes(1)
    rehearsal.post_at_random(1)
    rehearsal.pass_minutes(30)
    OrmQ.objects.all().delete()

    with rehearsal.cluster():
        rehearsal.pass_minutes(5)
        rehearsal.wait_until(Reading.objects.exists)
        rehearsal.wait_until(Note.objects.filter(status=Note.Status.READ).exists)


def test_schedules_do_not_pile_up_behind_busy_workers(rehearsal):
    broker = Broker()
    for _ in range(5):
        rehearsal.clock.shift(hours=2)
        scheduler(broker)
    assert sorted(job.group() for job in OrmQ.objects.all()) == sorted(SCHEDULES)

    rehearsal.clock.shift(hours=2)
    OrmQ.objects.update(lock=rehearsal.clock.now() + timedelta(minutes=5))  # All are now in hand.
    scheduler(broker)
    assert OrmQ.objects.count() == 2 * len(SCHEDULES)


def test_the_oldest_job_goes_first_and_is_tried_only_twice(rehearsal):
    async_task(BEAT)
    async_task(BEAT)
    first, second = OrmQ.objects.order_by("pk")
    first.save()  # Which moves it to the end of PostgreSQL's table.

    broker, taken = Broker(), []
    for _ in range(3):
        taken.append([job_id for _ in range(3) for job_id, _ in broker.dequeue()])
        rehearsal.clock.shift(minutes=7)

    assert taken == [[first.pk, second.pk], [first.pk, second.pk], []]


def test_a_note_whose_connection_is_lost_is_not_blamed_for_it(rehearsal):
    rehearsal.add_programmes(1)
    with rehearsal.cluster():
        with rehearsal.writes_held_up("reviews_change") as stopped, connection.cursor() as cursor:
            rehearsal.post_at_random(1)
            rehearsal.wait_until(stopped)
            cursor.execute("SELECT pg_terminate_backend(pid) FROM pg_locks WHERE NOT granted")
            rehearsal.wait_until(lambda: not OrmQ.objects.exists())
        rehearsal.pass_minutes(30)
        rehearsal.wait_until(Note.objects.exclude(status=Note.Status.UNREAD).exists)

    assert (Note.objects.get().status, Note.objects.get().changes.count()) == ("read", 1)
