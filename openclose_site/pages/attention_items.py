"""How each thing that waits for a person is worded, and the button that settles it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.text import Truncator

from openclose_site.signin.waiting import NEW_FOR
from programmes.access import AnyUser
from programmes.models import Person, Programme
from programmes.scheduling.plan import Plan
from programmes.scheduling.words import counted
from reviews import rules
from reviews.models import Change, Delivery, Note, Question, RunEntry, Summary
from reviews.queries.snapshots import snapshot_of
from reviews.rules import SITE
from reviews.rules.phrases import day, listed
from reviews.rules.rationale import unreported


@dataclass(frozen=True)
class Button:
    """`posts` acts at once. Otherwise it opens a form."""

    label: str
    url: str
    posts: bool = False


@dataclass(frozen=True)
class Item:
    title: str
    icon: str
    text: str
    programme: Programme | None
    button: Button | None = None
    # Someone who may press the button without managing the programme.
    writer: Person | None = None


def overdue_reviews(stores: Sequence[str], number: int, *, may_run: bool) -> Item:
    others = [f"{number - len(stores)} more"] if number > len(stores) else []
    named = listed([*(_short(store, 60) for store in stores), *others])
    text = f"{named} {'is' if number == 1 else 'are'} owed this week’s reading."
    button = Button("Run the review", reverse("run-review"), posts=True) if may_run else None
    return Item("Review overdue", "schedule", text, None, button)


def failed_review(entry: RunEntry) -> Item:
    url = reverse("review-programme", args=[entry.programme.reference])
    button = Button("Review again", url, posts=True)
    return Item("Review failed", "report", _short(entry.error), entry.programme, button)


def unconfirmed_tasks(summary: Summary) -> Item:
    first, *others = (task for task in summary.unconfirmed_tasks if task.moves_target)
    reference, on = summary.programme.reference, summary.as_of_date
    moves = f" to {day(first.would_end_date, on)}" if first.would_end_date else ""
    text = f"{unreported(replace(first, name=_short(first.name, 60)), on)}, the date moves{moves}."
    if others:
        text += f" {counted(len(others), 'other task')} would move it too."
        url = reverse("programme", args=[reference], fragment="unconfirmed")
    else:
        query = {"kind": "started" if first.not_started else "done", "task": first.task}
        url = reverse("record-change", args=[reference], query=query)
    return Item("Unconfirmed", "help", text, summary.programme, Button("Confirm", url))


def proposal(change: Change) -> Item:
    # Few proposals are about a task, so the plan is fetched for those alone.
    plan = snapshot_of(change.programme).current_plan if change.task else Plan(())
    said = rules.describe(change.as_fact(), plan)
    text = f"{said}, says {change.author}." if change.author else f"{said}."
    button = Button("Decide", reverse("decide-proposal", args=[change.pk]))
    return Item("Proposal", "approval", text, change.programme, button)


def open_question(question: Question) -> Item:
    note, text = question.note, question.ask.text
    button = Button("Answer", reverse("answer-question", args=[question.pk]))
    who = note.programme.manager if question.passed_on_at else note.author
    return Item("Question", "contact_support", text, note.programme, button, who)


def unread_note(note: Note) -> Item:
    text = f"“{_short(note.text)}” {note.remark}".strip()
    label = "Read again" if note.status == Note.Status.FAILED else "Read now"
    button = Button(label, reverse("retry-note", args=[note.pk]), posts=True)
    return Item("Unread note", "mark_email_unread", text, note.programme, button, note.author)


def unsent_escalation(escalation: Any, *, user: AnyUser, held: str) -> Item:
    """`escalation.unsent` has its messages that have not gone. `held` is why nothing can."""
    failed = [each for each in escalation.unsent if each.status == Delivery.Status.FAILED]
    message = next(iter(failed or escalation.unsent), None)
    who = message.recipient if message else escalation.person.name
    reason = failed[0].reason if failed else held or (message.reason if message else "")
    if failed and failed[0].person_id and user.has_perm("programmes.change_person"):
        url = reverse("admin:programmes_person_change", args=[failed[0].person_id])
        button = Button("Fix their details", url)
    else:
        reference = escalation.programme.reference
        url = reverse("programme-history", args=[reference], query={"show": "messages"})
        button = Button("See the message", url)
    task_name = _short(escalation.notice.task_name, 60)
    about = "the stoppage" if escalation.task == SITE else task_name or "this programme"
    text = f"{who} has not been told about {about}. {reason}".strip()
    return Item("Not sent", "outbox", text, escalation.programme, button)


def held_escalations(number: int, reason: str) -> Item:
    button = Button("See them", reverse("admin:reviews_escalation_changelist"))
    return Item("Not sent", "outbox", f"{number} escalations have not gone. {reason}", None, button)


def newcomer(login: User) -> Item:
    text = f"{_login(login)} has signed in, and sees nothing."
    button = Button("Give a role", reverse("admin:auth_user_change", args=[login.pk]))
    return Item("No role", "badge", text, None, button)


def likely_twin(login: User, namesake: Person) -> Item:
    if not namesake.email:
        remedy = "add that person's email"
    elif not login.email:
        remedy = "give the login an email"
    elif login.email.lower() == namesake.email.lower():
        remedy = "change the login's email"
    else:
        remedy = f"do nothing: this goes once the login is {NEW_FOR.days} days old"
    text = (
        f"{_login(login)} may be the {_short(namesake.name, 60)} who is on file with no login. "
        f"If it is not, {remedy}."
    )
    button = Button("Merge them", reverse("merge-person", args=[login.person.pk]))
    return Item("On file twice?", "group", text, None, button)


def _login(login: User) -> str:
    """With its email, since anyone can take any name at some providers."""
    return f"The login “{login}”" + (f" ({login.email})" if login.email else "")


def _short(text: str, most: int = 140) -> str:
    return Truncator(" ".join(text.split())).chars(most)
