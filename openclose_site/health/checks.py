"""What `/readyz` and `doctor` look at. No check calls a server, or changes anything."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import Min, QuerySet
from django.utils import timezone
from django.utils.timesince import timesince
from django_q.models import Schedule

from openclose_site.email.channel import EmailChannel
from openclose_site.install import SCHEDULES, unapplied_migrations
from openclose_site.models import Pulse
from programmes.models import Programme
from programmes.scheduling.words import counted
from reviews.messaging import channels, queries
from reviews.models import Delivery, Medium, ModelDay, Note, Outbox, RunEntry
from reviews.readers import configured_client, sentence_model_fault, was_last_read_without_model
from reviews.rules.phrases import listed
from reviews.timetable import due_slots
from slackbot.pulse import is_listening
from slackbot.queries import unassigned_count

LONGEST_WORKER_SILENCE = timedelta(minutes=10)
LONGEST_REVIEW = timedelta(hours=1)
LONGEST_WAIT = timedelta(minutes=30)
LONGEST_UNASSIGNED = timedelta(days=4)
CHECK_WORKER = "Check that `qcluster` is running, and read its log."


class Status(StrEnum):
    OK = "ok"
    # Worth knowing, but the watch is working.
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Finding:
    status: Status
    detail: str
    fix: str = ""


def findings() -> Iterator[tuple[str, Finding]]:
    """Each check's name and finding. What cannot be checked has failed; it has not passed."""
    usable = True
    for name, check in CHECKS.items():
        if not usable:
            yield name, Finding(Status.FAILED, "Not checked.", "Mend the database first.")
            continue
        try:
            finding = check()
        except DatabaseError as error:
            fix = "Check that the server is running and that DATABASE_URL is right."
            finding = Finding(Status.FAILED, " ".join(str(error).split()), fix)
        usable = finding.status != Status.FAILED or name not in ("database", "migrations")
        yield name, finding


def _database() -> Finding:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return Finding(Status.OK, f"{connection.display_name} answers.")


def _migrations() -> Finding:
    if waiting := unapplied_migrations(connection):
        return Finding(
            Status.FAILED, f"{counted(waiting, 'migration')} to apply.", "Run `migrate`."
        )
    return Finding(Status.OK, "All applied.")


def _worker() -> Finding:
    installed = set(Schedule.objects.exclude(repeats=0).values_list("func", flat=True))
    if lost := [name for name, (job, _) in SCHEDULES.items() if job not in installed]:
        return Finding(Status.FAILED, f"No schedule for: {listed(lost)}.", "Run `migrate`.")
    pulse = Pulse.objects.first()
    if pulse is None:
        return Finding(Status.FAILED, "No worker has ever run.", "Start `qcluster`.")
    detail = f"Last heard from {timesince(pulse.beat_at)} ago."
    if _older(pulse.beat_at, LONGEST_WORKER_SILENCE):
        return Finding(Status.FAILED, detail, "Restart `qcluster`, and read its log.")
    return Finding(Status.OK, detail)


def _reviews() -> Finding:
    due, earlier = due_slots(), timezone.now() - LONGEST_REVIEW
    entries = RunEntry.objects.filter(status=RunEntry.Status.FAILED)
    failed = set(entries.values_list("programme", flat=True))
    late = [s.programme_id for s in due if s.is_due(earlier) or s.programme_id in failed]
    if not late:
        return Finding(Status.OK, f"{len(due)} under way." if due else "None is overdue.")
    some = Programme.objects.filter(pk__in=late[:5]).values_list("reference", flat=True)
    detail = f"{counted(len(late), 'review')} overdue or failed, such as {', '.join(some)}."
    return Finding(Status.FAILED, detail, "Run `review`, which names the cause of each failure.")


def _notes() -> Finding:
    unread = Note.objects.filter(status=Note.Status.UNREAD)
    oldest_at = unread.aggregate(at=Min("created_at"))["at"]
    if oldest_at and _older(oldest_at, LONGEST_WAIT):
        return Finding(Status.FAILED, f"One has waited {timesince(oldest_at)}.", CHECK_WORKER)
    if failed := Note.objects.filter(status=Note.Status.FAILED).count():
        detail = f"{counted(failed, 'note')} could not be read."
        return Finding(Status.WARNING, detail, "Retry each from the portfolio's attention list.")
    return Finding(Status.OK, "None has waited long.")


def _outbox() -> Finding:
    oldest_at = queries.oldest_waiting_at()
    if oldest_at and _older(oldest_at, LONGEST_WAIT):
        detail = f"A message has waited {timesince(oldest_at)}."
        if not channels.set_up():
            fix = "Set up Slack or email, or read messages in the admin."
            return Finding(Status.WARNING, detail, fix)
        if stuck := _set_back().first():
            fix = "Mend that, and run `deliver`. Deliveries, in the admin, has each one's reason."
            return Finding(Status.FAILED, f"{detail} {stuck.reason}", fix)
        return Finding(Status.FAILED, f"{detail} No try has failed.", CHECK_WORKER)
    unsent = queries.unsent(Programme.objects.all())
    if failed := unsent.filter(status=Delivery.Status.FAILED).count():
        detail = f"{counted(failed, 'escalation message')} could not be sent."
        fix = "See Deliveries, and People who cannot be reached, in the admin."
        return Finding(Status.WARNING, detail, fix)
    return Finding(Status.OK, "Nothing has waited long.")


def _slack() -> Finding:
    if not settings.SLACK_BOT_TOKEN:
        return _not_set_up("Set SLACK_BOT_TOKEN, or set up email.")
    if reason := Outbox.load(Medium.SLACK).hold_reason:
        return Finding(Status.FAILED, reason, "Mend the token or its scopes; run `slack_check`.")
    if not (settings.SLACK_SIGNING_SECRET or settings.SLACK_APP_TOKEN):
        fix = "Set SLACK_SIGNING_SECRET, or SLACK_APP_TOKEN for Socket Mode."
        return Finding(Status.FAILED, "Notes and clicks from Slack cannot be accepted.", fix)
    if settings.SLACK_APP_TOKEN and not is_listening():
        detail = "No Socket Mode process is connected, so notes and clicks from Slack are lost."
        fix = "Start `slack_socket` and read its log. Without Socket Mode, empty SLACK_APP_TOKEN."
        return Finding(Status.FAILED, detail, fix)
    if waiting := unassigned_count(timezone.now() - LONGEST_UNASSIGNED):
        detail = f"No programme has been chosen for {counted(waiting, 'note')} in over four days."
        return Finding(Status.WARNING, detail, "Ask everyone to look at the app's Home tab.")
    return Finding(Status.OK, "Set up. `slack_check` tries the token.")


def _email() -> Finding:
    if not EmailChannel().is_set_up():
        return _not_set_up("Set EMAIL_URL and DEFAULT_FROM_EMAIL, or set up Slack.")
    if reason := Outbox.load(Medium.EMAIL).hold_reason:
        return Finding(Status.FAILED, reason, "Mend that, restart, and run `deliver`.")
    if stuck := _set_back().filter(medium=Medium.EMAIL).first():
        status = Status.FAILED if _older(stuck.created_at, LONGEST_WAIT) else Status.WARNING
        fix = f"Check the mail server at {settings.EMAIL_HOST} and EMAIL_URL, and run `deliver`."
        return Finding(status, f"An email has not gone. {stuck.reason}", fix)
    if folder := settings.EMAIL_FILE_PATH:
        detail = f"Emails are written to {folder}, and not sent."
        return Finding(Status.WARNING, detail, "Empty OPENCLOSE_EMAIL_DIR.")
    if not settings.SITE_URL:
        detail = "Emails have no link, so nobody can answer from one."
        return Finding(Status.WARNING, detail, "Set OPENCLOSE_SITE_URL.")
    return Finding(Status.OK, f"Set up, to send through {settings.EMAIL_HOST}.")


def _set_back() -> QuerySet[Delivery]:
    """The messages whose last try failed, oldest first."""
    return queries.overdue().filter(setbacks__gt=0).exclude(status=Delivery.Status.SENDING)


def _not_set_up(fix: str) -> Finding:
    """Either channel is enough."""
    if others := [channel.medium.label for channel in channels.set_up()]:
        return Finding(Status.OK, f"Not used. {listed(others)} carries every message.")
    return Finding(Status.WARNING, "Not set up, so nobody is told.", fix)


def _reader() -> Finding:
    if fault := sentence_model_fault():
        detail = f"{fault} Notes are read less well without it."
        return Finding(Status.WARNING, detail, "Run `fetch_reader_model`, and restart.")
    if was_last_read_without_model():
        detail = "The sentence model is here, but the latest note was read without it."
        fix = "Run `fetch_reader_model` on each machine, and restart the web and the worker."
        return Finding(Status.WARNING, detail, fix)
    return Finding(Status.OK, f"The sentence model is in {settings.READER_MODEL_DIR}.")


def _model() -> Finding:
    client = configured_client()
    if client is None:
        return Finding(Status.OK, "No language model is set; the built-in reader reads.")
    if fault := client.server.fault:
        return Finding(Status.FAILED, f"{fault}.", "Correct that setting, and restart.")
    meanwhile = "The built-in reader stands in."
    if outage := client.journal.outage(client.server):
        detail = f"On its last call it {outage.cause}. {meanwhile}"
        return Finding(Status.WARNING, detail, "See Model calls in the admin.")
    today = ModelDay.objects.filter(date=timezone.localdate())
    if today.filter(calls__gte=settings.LLM_DAILY_CALLS).exists():
        detail = f"Today's calls are used up. {meanwhile}"
        return Finding(Status.WARNING, detail, "Raise OPENCLOSE_LLM_DAILY_CALLS.")
    return Finding(Status.OK, f"{client.server.model} is set.")


def _older(moment: datetime, age: timedelta) -> bool:
    return timezone.now() - moment > age


CHECKS: dict[str, Callable[[], Finding]] = {
    "database": _database,
    "migrations": _migrations,
    "worker": _worker,
    "reviews": _reviews,
    "notes": _notes,
    "outbox": _outbox,
    "slack": _slack,
    "email": _email,
    "reader": _reader,
    "model": _model,
}
