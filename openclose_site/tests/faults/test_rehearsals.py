"""After any fault: one reading for each programme, and each note and escalation exactly once."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import pytest
from django.db import connection
from django_q.tasks import async_task

from openclose_site.models import Pulse
from openclose_site.tests.faults.rehearsal import LATE, SCALE
from reviews.models import Note, Reading
from reviews.tests.fake_model import claims
from slackbot.models import Delivery

pytestmark = [pytest.mark.postgres, pytest.mark.processes]

REVIEW, DELIVER = "reviews.jobs.review_batch", "slackbot.jobs.deliver"


def test_workers_are_killed_idle_busy_and_at_random(seeded):
    seeded.add_programmes(12 * SCALE)
    with seeded.cluster() as cluster:
        seeded.kill_worker(cluster, doing="idle")
        # The readings are written by now, but not yet their carried state.
        with seeded.writes_held_up("reviews_carriedstate") as stopped:
            seeded.pass_minutes(30)
            seeded.wait_until(stopped)
            seeded.kill_worker(cluster, doing=REVIEW)
        assert not Reading.objects.exists()

        seeded.pass_minutes(5)
        for _ in range(3 * SCALE):
            seeded.post_at_random(5)
            async_task(DELIVER)
            time.sleep(seeded.random.uniform(0, 1))
            seeded.kill_worker(cluster)
        seeded.check()


def test_the_database_is_restarted_in_a_review_a_note_and_a_delivery(seeded, postgres):
    def restart(mode):
        postgres.stop(mode)
        postgres.start()
        connection.close()

    seeded.add_programmes(12 * SCALE)
    with seeded.cluster():
        with seeded.writes_held_up("reviews_change") as stopped:
            seeded.post_at_random(1)
            seeded.wait_until(stopped)
            async_task("reviews.jobs.queue_due_reviews")
            seeded.wait_until(lambda: stopped() >= 2)
            restart("immediate")

        # Slack has taken a message, and the database goes before that can be recorded.
        seeded.slack.fail("chat.postMessage", "hang_after")
        seeded.pass_minutes(30)
        seeded.wait_until(lambda: async_task(DELIVER) and seeded.slack.hanging.wait(3))
        postgres.stop("fast")
        seeded.slack.release.set()
        restart("fast")

        for _ in range(SCALE - 1):
            seeded.post_at_random(10)
            time.sleep(seeded.random.uniform(0, 12))
            restart(seeded.random.choice(["fast", "immediate"]))

        # Nothing but the cluster's own scheduler can make this beat.
        seeded.clock.shift(minutes=1)
        now = seeded.clock.now()
        seeded.wait_until(Pulse.objects.filter(beat_at__gt=now).exists)
        seeded.check()


def test_two_clusters_and_a_manual_review_run_at_once_as_notes_arrive(seeded):
    seeded.add_programmes(12 * SCALE, late=False)
    with seeded.cluster(), seeded.cluster(), ThreadPoolExecutor() as pool:
        with seeded.writes_held_up("reviews_carriedstate") as stopped:
            ids = [programme.pk for programme in seeded.programmes]
            seeded.pass_minutes(30)
            async_task(REVIEW, ids, seeded.clock.now().date())
            manual = pool.submit(seeded.site.run, "review", "--json")
            # One is part of the way through reading them all, and two are waiting to.
            seeded.wait_until(lambda: stopped() >= 3)
            for programme in seeded.programmes:
                seeded.post(programme, LATE)
            seeded.post_at_random(12 * SCALE)
        seeded.post_at_random(12 * SCALE)

        assert len(manual.result().stdout.splitlines()) == len(seeded.programmes)
        seeded.check()


def test_slack_and_the_model_are_taken_away_and_brought_back(seeded):
    prose = "Utility connection slipped 5 days"
    seeded.model.default = claims((prose, "slip", "UTIL", "5 days"))
    seeded.site.environment |= seeded.model.environment
    seeded.add_programmes(6 * SCALE, late=False)
    during, after = seeded.programmes[::2], seeded.programmes[1::2]
    with seeded.cluster():
        seeded.model.stop()
        with seeded.slack.away():
            for programme in during:
                seeded.post(programme, prose)
            seeded.wait_until(lambda: not Note.objects.filter(status=Note.Status.UNREAD).exists())
            seeded.pass_minutes(30)
            seeded.wait_until(Reading.objects.exists)
            seeded.pass_minutes(1)
            seeded.wait_until(Delivery.objects.filter(setbacks__gt=0).exists)
            assert not any(seeded.slack.conversations.values())
            # It comes back unwell.
            faults = ["drop", "drop_after", "500", "502_after", "429", "service_unavailable"]
            seeded.slack.fail("chat.postMessage", *seeded.random.sample(faults, len(faults)))
        seeded.model.start()
        seeded.clock.shift(minutes=30)
        for programme in after:
            seeded.post(programme, prose)
        seeded.check()

    by_model = Note.objects.filter(reader__startswith="openai:")
    assert {note.programme for note in by_model} == set(after)


def test_reviews_keep_their_local_hour_across_a_clock_change(rehearsal):
    def utc_hours(reference):
        readings = Reading.objects.filter(programme__reference=reference).order_by("review_date")
        return [(reading.review_date, reading.created_at.hour) for reading in readings]

    # London's clocks went back on Sunday 27 October 2024, and New York's a week later.
    rehearsal.start_at(datetime(2024, 10, 19, 12, tzinfo=UTC))
    for reference, zone in [("LON", "Europe/London"), ("NYC", "America/New_York")]:
        rehearsal.add_programmes(1, reference=reference, time_zone=zone, review_weekday=6)
    with rehearsal.cluster():
        for day, hour in [(20, 4), (20, 5), (20, 10), (27, 0), (27, 1), (27, 5), (27, 6), (27, 10)]:
            rehearsal.jump_to(2024, 10, day, hour)
        rehearsal.settle()
        rehearsal.check_escalations()

    assert utc_hours("LON") == [(date(2024, 10, 20), 5), (date(2024, 10, 27), 6)]
    assert utc_hours("NYC") == [(date(2024, 10, 20), 10), (date(2024, 10, 27), 10)]
    rehearsal.check_replay()


def test_a_week_that_spans_a_year_end_is_read_once(rehearsal):
    rehearsal.start_at(datetime(2024, 12, 30, 3, tzinfo=UTC))
    rehearsal.add_programmes(1, reference="MON", review_weekday=0)
    # Its review on New Year's Day falls in the old year by the server's clock.
    rehearsal.add_programmes(1, reference="WED", review_weekday=2, time_zone="Pacific/Auckland")
    with rehearsal.cluster():
        for moment in [(2024, 12, 30, 6), (2024, 12, 31, 17), (2025, 1, 1, 6)]:
            rehearsal.post_at_random(3)
            rehearsal.jump_to(*moment)
        rehearsal.jump_to(2025, 1, 6, 6)
        rehearsal.jump_to(2025, 1, 7, 17)
        rehearsal.settle()
        rehearsal.check_escalations()

    assert rehearsal.review_dates() == {
        "MON": [date(2024, 12, 30), date(2025, 1, 6)],
        "WED": [date(2025, 1, 1), date(2025, 1, 8)],
    }
    rehearsal.check_notes()
    rehearsal.check_replay()
