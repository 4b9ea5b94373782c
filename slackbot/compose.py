"""A delivery's message as it would be sent now. Composing one writes nothing."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

from programmes.access import Action, can
from programmes.models import Person, Programme
from reviews.models import Change, Escalation, Note
from reviews.queries.summaries import snapshot_now, summaries_of
from reviews.rules import NoticeKind
from slackbot import accounts, drafts, queries, routing, weeks
from slackbot.freshness import Overtaken, current_notice
from slackbot.layouts import digest, escalations, notes, tasks
from slackbot.layouts.blocks import Message, remark
from slackbot.models import Delivery
from slackbot.owned_tasks import open_tasks

Role = Delivery.Role


class NotAMember(Overtaken):
    """The recipient may not be told of the programme."""


class ChangedHands(Overtaken):
    """The task, or the programme, is now someone else's."""

    def __init__(self, successor: Person) -> None:
        super().__init__(f"It is now for {successor}.")
        self.successor = successor


def compose(delivery: Delivery) -> Message:
    """Raises `Overtaken` if the message should no longer go to this recipient."""
    if programme := delivery.programme:
        if delivery.role == Role.MANAGER and delivery.person_id != programme.manager_id:
            raise ChangedHands(programme.manager)
        check_audience(delivery, programme)
    if delivery.escalation:
        return _escalation(delivery, delivery.escalation)
    if delivery.note and delivery.kind == Delivery.Kind.QUESTIONS:
        return _unanswered(delivery, delivery.note)
    if delivery.note:
        reply = notes.reply(delivery.note, snapshot_now(delivery.note.programme))
        return replace(reply, thread_ts=delivery.thread_ts)
    if delivery.draft:
        if delivery.draft.settled_at:
            raise Overtaken("Its writer has answered.")
        asked = drafts.question(delivery.draft, is_reminder=drafts.is_reminder(delivery))
        return replace(asked, thread_ts=delivery.thread_ts)
    if delivery.change:
        return _proposal(delivery, delivery.change)
    if delivery.week_date:
        if delivery.week_date < weeks.current_week() and delivery.kind != Delivery.Kind.DIGEST:
            raise Overtaken("Its week is over.")
        return WEEKLY[delivery.kind](delivery, delivery.week_date)
    return replace(Message(**(delivery.message or {})), thread_ts=delivery.thread_ts)


def check_audience(delivery: Delivery, programme: Programme) -> None:
    person = delivery.person
    if person is None:
        if programme.confidential:
            # Who is in a channel is decided in Slack, and can change after the post.
            raise Overtaken("A confidential programme is never posted to a channel.")
        if delivery.channel != programme.slack_channel:
            raise Overtaken("The programme no longer uses this channel.")
    elif person.is_active and not routing.may_hear(person, programme):
        raise NotAMember(f"{person} is not a member of this confidential programme.")


def _escalation(delivery: Delivery, escalation: Escalation) -> Message:
    programme = escalation.programme
    snapshot = snapshot_now(programme)
    notice = current_notice(escalation, snapshot)
    owner_id = notice.person_id or programme.manager_id
    if delivery.role == Role.OWNER and owner_id != delivery.person_id:
        raise ChangedHands(Person.objects.get(pk=owner_id))
    taken_up = (Escalation.Answer.ON_IT, Escalation.Answer.UPDATED)
    if delivery.passed_because and escalation.answer in taken_up:
        raise Overtaken("It has been answered.")

    recipient = {"person": delivery.person_id, "channel": delivery.channel}
    earlier = routing.earlier_messages(escalation)
    same_news = escalation.deliveries.filter(status=Delivery.Status.SENT).exclude(pk=delivery.pk)
    last = same_news.filter(**recipient).last() or earlier.filter(**recipient).last()
    if last is None and escalation.kind == NoticeKind.CLEARED:
        raise Overtaken("They were never told of the slip that has cleared.")
    if last is None and escalation.kind == NoticeKind.WITHDRAWN:
        raise Overtaken("They were never told of the block that has been withdrawn.")
    if escalation.kind == NoticeKind.NEW_OWNER and delivery.role == Role.OWNER:
        holder = earlier.filter(role=Role.OWNER).last()
        if holder and holder.person_id == delivery.person_id:
            raise Overtaken("They were already the owner when the slip was sent.")

    if escalation.kind in routing.ABOUT_THE_SLIP:
        # To someone who never had the first message, a follow-up is the first.
        notice = replace(notice, kind=NoticeKind(escalation.kind) if last else NoticeKind.SLIP)
    message = escalations.escalation(delivery, escalation, notice, snapshot)
    return replace(message, thread_ts=(last.thread_ts or last.ts) if last else "")


def _proposal(delivery: Delivery, change: Change) -> Message:
    if change.status != Change.Status.PROPOSED:
        raise Overtaken(f"The proposal has been {change.get_status_display().lower()}.")
    person = delivery.person
    if person and person.is_active and not can(person, Action.DECIDE, change.programme):
        raise Overtaken(f"{person} no longer manages the programme.")
    return notes.proposal(change, snapshot_now(change.programme))


def _unanswered(delivery: Delivery, note: Note) -> Message:
    programme = note.programme
    if delivery.person_id != programme.manager_id:
        raise Overtaken(f"{delivery.person} no longer manages the programme.", for_now=True)
    if programme.status != Programme.Status.LIVE:
        status = programme.get_status_display().lower()
        raise Overtaken(f"The programme is {status}.", for_now=True)
    if not (questions := list(note.questions.waiting().exclude(passed_on_at=None))):
        raise Overtaken("Its questions are answered or settled.", for_now=True)
    return notes.unanswered(note, questions)


def _digest(delivery: Delivery, week: date) -> Message:
    same_reader = Delivery.objects.filter(kind=delivery.kind, person=delivery.person_id)
    if same_reader.filter(week_date__gt=week).exists():
        raise Overtaken("A later week's digest has taken its place.")
    programmes = delivery.covers.all()
    if delivery.person:
        programmes = programmes.filter(manager=delivery.person)
    else:
        programmes = programmes.filter(confidential=False)
    summaries = list(summaries_of(programmes).worst_first().select_related("programme"))
    if not summaries:
        raise Overtaken("None of its programmes is theirs to see any longer.")
    return digest.weekly(week, summaries)


def _task_list(delivery: Delivery, week: date) -> Message:
    programmes = delivery.covers.filter(status=Programme.Status.LIVE)
    if delivery.person:
        programmes = programmes.filter(pk__in=accounts.as_sender(delivery.person).programmes)
    listed = {tuple(key) for key in delivery.tasks}
    threats = [
        task
        for task in open_tasks(list(programmes))
        if task.key in listed
        and task.position.owner_id == delivery.person_id
        and task.threatens_date
    ]
    if not threats:
        raise Overtaken("None of its tasks threatens a date any longer.")
    return tasks.weekly_list(threats)


def _held_digest(delivery: Delivery, week: date) -> Message:
    programmes = delivery.covers.all()
    if delivery.person:
        programmes = programmes.filter(pk__in=accounts.as_sender(delivery.person).programmes)
    if reason := queries.digest_hold_reason(programmes):
        return remark(reason)
    raise Overtaken("The digest is no longer held.")


WEEKLY: dict[str, Callable[[Delivery, date], Message]] = {
    Delivery.Kind.DIGEST: _digest,
    Delivery.Kind.TASK_LIST: _task_list,
    Delivery.Kind.HELD_DIGEST: _held_digest,
}
