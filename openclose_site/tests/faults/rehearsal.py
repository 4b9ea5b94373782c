"""An estate watched by real processes, and what must be true of it after any fault."""

import os
import random
from collections import Counter
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import product

import psycopg
from django.conf import settings
from django.db.models import Count
from django_q.models import OrmQ, Schedule
from django_q.scheduler import scheduler

from openclose_site.tests.faults.clock import Clock
from openclose_site.tests.faults.processes import descendants, send
from openclose_site.tests.installation import Installation, wait_until
from programmes.tests.factories import PersonFactory, ProgrammeFactory
from reviews.actions.notes import post_note
from reviews.models import Change, Escalation, Note, Reading, RunEntry
from reviews.tests.recording import record
from reviews.timetable import due_slots
from slackbot.models import UNFINISHED, Delivery

# FAULT_SEEDS="2 3 4" gives the long rehearsal: each seed in turn, with more of everything.
SEEDS = os.environ.get("FAULT_SEEDS", "1").split()
SCALE = 3 if "FAULT_SEEDS" in os.environ else 1

# In the past, so that Slack's own timestamps come later than any that are asked about.
MONDAY = datetime(2025, 3, 3, 9, tzinfo=UTC)
PATIENCE_SECONDS = 300
# UTIL has 2 days of float and SIGN has 21, so each programme is owed exactly one escalation.
LATE = "TAG: SLIP UTIL 5d"
# They differ, because the writer of a repeat would be asked about it.
ABSORBED = [f"TAG: SLIP SIGN {days}d" for days in range(1, 6)]


class Rehearsal:
    def __init__(self, folder, database_url, slack, model):
        self.folder, self.slack, self.model = folder, slack, model
        self.random = random.Random(0)
        self.programmes, self.notes = [], []
        self.clock = Clock(folder)
        self.start_at(MONDAY)
        self.site = Installation(
            folder,
            DJANGO_SETTINGS_MODULE="openclose_site.tests.faults.settings",
            DATABASE_URL=database_url,
            SECRET_KEY=settings.SECRET_KEY,
            SLACK_POST_GAP_SECONDS="0",
            SLACK_TIMEOUT_SECONDS="30",
            OPENCLOSE_NOTE_WAIT_SECONDS="1",
            **slack.environment(),
        )
        self.owner, self.manager = self._person("Ingrid Solberg"), self._person("Maya Lindqvist")

    def _person(self, name):
        person = PersonFactory(name=name)
        self.slack.add_user(name, person.email)
        return person

    def start_at(self, moment):
        """No schedule fires for the first half hour."""
        self.clock.move_to(moment)
        Schedule.objects.update(next_run=moment + timedelta(minutes=30))

    def add_programmes(self, count, *, late=True, **fields):
        for _ in range(count):
            programme = ProgrammeFactory(manager=self.manager, **fields)
            self.programmes.append(programme)
            if late:
                record(programme, "slip", "UTIL", 5)

    def post(self, programme, text):
        self.notes.append(post_note(programme=programme, text=text, author=None, source="web"))

    def post_at_random(self, count):
        said = {(note.programme, note.text) for note in self.notes}
        unsaid = [pair for pair in product(self.programmes, ABSORBED) if pair not in said]
        for programme, text in self.random.sample(unsaid, count):
            self.post(programme, text)

    def cluster(self):
        return self.site.running("qcluster")

    def log(self):
        return (self.folder / "qcluster.log").read_text()

    def jobs_in_hand(self, cluster):
        """Each of a cluster's workers, by process id, with its job or "idle"."""
        files = {pid: self.folder / f"worker-{pid}" for pid in descendants(cluster)}
        return {pid: file.read_text() for pid, file in files.items() if file.exists()}

    def workers_of(self, cluster, *, other_than=()):
        """Wait until a cluster has its two workers."""

        def both():
            workers = set(self.jobs_in_hand(cluster)).difference(other_than)
            return len(workers) == 2 and workers

        return self.wait_until(both)

    def kill_worker(self, cluster, *, doing=None):
        """Kill one at random, once one is `doing` that job, and wait for the cluster to recover."""

        def candidates():
            return [pid for pid, job in self.jobs_in_hand(cluster).items() if doing in (None, job)]

        workers = self.workers_of(cluster)
        send(self.random.choice(self.wait_until(candidates)))
        self.workers_of(cluster, other_than=workers)

    @contextmanager
    def writes_held_up(self, table):
        """Stop each transaction at its first write to a table. Gives a count of those waiting."""
        waiting = "SELECT count(DISTINCT pid) FROM pg_locks WHERE NOT granted"
        with closing(psycopg.connect(self.site.environment["DATABASE_URL"])) as other:
            other.execute(f"LOCK TABLE {table} IN SHARE MODE")
            yield lambda: other.execute(waiting).fetchone()[0]

    def wait_until(self, condition):
        return wait_until(condition, PATIENCE_SECONDS)

    def pass_minutes(self, minutes):
        """Put the clock forward, and fire the schedules as a cluster would within half a minute."""
        self.clock.shift(minutes=minutes)
        scheduler()

    def jump_to(self, *moment):
        """Go to a time in UTC, and wait until its jobs are done. None may have been lost."""
        self.clock.move_to(datetime(*moment, tzinfo=UTC))
        scheduler()
        self.wait_until(lambda: not OrmQ.objects.exists())

    def settle(self):
        """Let time pass, as it must for a dead worker's leases to end, until nothing is owed."""

        def is_settled():
            self.pass_minutes(2)
            self.wait_until(lambda: not OrmQ.objects.filter(lock__lte=self.clock.now()).exists())
            return not (
                due_slots()
                or RunEntry.objects.exclude(status=RunEntry.Status.READ).exists()
                or Note.objects.filter(status=Note.Status.UNREAD).exists()
                or Escalation.objects.filter(deliveries=None).exists()
                or Delivery.objects.filter(status__in=UNFINISHED).exists()
            )

        self.wait_until(is_settled)

    def check(self):
        """Each programme was read once. Next week's review then counts any note that came late."""
        self.settle()
        first = self.clock.now().date()
        dates = self.review_dates()
        assert dates == {each.reference: [first] for each in self.programmes}, dates
        if Change.objects.filter(counted_in=None).exists():
            self.clock.shift(days=7)
            self.settle()
        self.check_escalations()
        self.check_notes()
        self.check_replay()

    def review_dates(self):
        dates = {programme.reference: [] for programme in self.programmes}
        readings = Reading.objects.order_by("review_date")
        for reference, day in readings.values_list("programme__reference", "review_date"):
            dates[reference].append(day)
        return dates

    def check_notes(self):
        counted = Note.objects.annotate(count=Count("changes__counted_in"))
        found = {note.pk: (note.status, note.count) for note in counted}
        assert found == {note.pk: (Note.Status.READ, 1) for note in self.notes}, found
        assert Change.objects.exclude(note=None).count() == len(self.notes)

    def check_escalations(self):
        """Each programme's owner has heard once, and Slack holds just what is recorded as sent."""
        sent = Delivery.objects.filter(status=Delivery.Status.SENT)
        with self.clock.between_jobs():
            posts = [post for each in self.slack.conversations.values() for post in each]
            markers = Counter(post["metadata"]["event_payload"]["marker"] for post in posts)
            assert markers == Counter(str(delivery.marker) for delivery in sent), markers
        assert not Delivery.objects.filter(status=Delivery.Status.FAILED).exists()
        told = sent.filter(role=Delivery.Role.OWNER, person=self.owner, escalation__kind="slip")
        references = sorted(programme.reference for programme in self.programmes)
        heard = sorted(told.values_list("programme__reference", flat=True))
        assert heard == references, heard

    def check_replay(self):
        assert f"All {Reading.objects.count():,} readings match" in self.site.run("verify").stdout
