"""What the workers would do."""

from datetime import timedelta

from django.utils import timezone

from reviews.actions.notes import read_note, unclaimed_notes
from reviews.actions.weekly import review_programme, run_review
from reviews.jobs import turn_days
from reviews.tests.recording import record
from slackbot import jobs
from slackbot.models import Delivery


def work():
    """Read the waiting notes and send the news, but nothing weekly."""
    for note in unclaimed_notes():
        read_note(note_id=note.pk)
    jobs.deliver_news()


def escalate(programme, task="UTIL", days=5):
    record(programme, "slip", task, days)
    return review_programme(programme=programme)


def delivery_to(user):
    return Delivery.objects.filter(person=user.person).last()


def headline(message):
    """The line under the programme's name."""
    return message["blocks"][0]["text"]["text"].split("\n")[1].strip("*")


def go_to(clock, last_date):
    """Do what the schedules would, now and on each morning up to and including this one."""
    while True:
        turn_days()
        run_review()
        for _ in range(2):
            jobs.deliver()
        if timezone.localdate() >= last_date:
            return
        clock.shift(timedelta(days=1, minutes=1))
