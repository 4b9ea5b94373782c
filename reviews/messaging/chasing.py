"""Following up: silence, a promise whose day has passed, and a block that has no date."""

from dataclasses import replace
from datetime import date, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from programmes.models import Person, Programme, StatusChange
from programmes.scheduling.words import count_days
from reviews.messaging import escalations, hours, routing
from reviews.messaging.answer_words import promised_date
from reviews.messaging.briefs import Letter
from reviews.messaging.freshness import Overtaken, block_on, check_live, current_notice
from reviews.messaging.owned_tasks import task_in
from reviews.messaging.weeks import GRACE
from reviews.models import Change, Delivery, Escalation
from reviews.queries.snapshots import Snapshot
from reviews.queries.summaries import snapshot_now, summaries_of
from reviews.rules import SITE, Notice, NoticeKind, OpenBlock
from reviews.rules.phrases import day
from reviews.rules.rationale import stopped
from reviews.rules.told import ABOUT_THE_SLIP

Kind, Status = Delivery.Kind, Delivery.Status


def lapsed_letter(delivery: Delivery) -> Letter:
    escalation = delivery.escalation
    assert escalation
    promise_date, promiser = escalation.promise_date, escalation.answered_by
    is_answered = routing.is_answered_since(escalation, delivery.created_at)
    if is_answered or not (promise_date and promiser):
        raise Overtaken("It has been answered since.")
    snapshot, latest = snapshot_now(escalation.programme), _as_it_has_grown(escalation)
    if latest != escalation and latest.answer == Escalation.Answer.ON_IT:
        raise Overtaken("A later promise has taken its place.")
    notice = _still_true(latest, snapshot)
    about = "the stoppage" if routing.subject_of(notice) == SITE else notice.task_name or "this"
    by, is_theirs = day(promise_date, snapshot.on), delivery.person == promiser
    said = Letter(
        f"Your promise on {about} was for {by}. Where does it stand?"
        if is_theirs
        else f"{promiser}'s promise on {about} was for {by}, and it is still open",
        snapshot.programme,
        notice.text,
        facts=[("You said" if is_theirs else "They said", f"“{escalation.promise}”")],
        passed_because=delivery.passed_because,
        follows=routing.last_message(escalation, delivery),
    )
    return escalations.asking(said, escalation, notice, snapshot)


def block_letter(delivery: Delivery) -> Letter:
    programme, [[_, key]] = delivery.programme, delivery.tasks
    assert programme
    check_live(programme)
    later = programme.deliveries.filter(kind=Kind.BLOCK, pk__gt=delivery.pk)
    if any(each.tasks == delivery.tasks for each in later):
        raise Overtaken("They have been asked again since.")
    snapshot, escalation = snapshot_now(programme), delivery.escalation
    if (block := block_on(key, snapshot)) is None or snapshot.state.complete_date:
        raise Overtaken("The block has ended.")
    if escalation and (escalation.promise_date or date.min) >= snapshot.on:
        raise Overtaken("It has been given a date.")
    state = stopped(block, snapshot.on)
    return Letter(
        f"When will {'the site' if key == SITE else block.name} be working again?",
        programme,
        f"{state[0].upper()}{state[1:]}. {_cost(block, snapshot.on)}",
        footnote=f"I ask every {count_days(settings.BLOCK_WORKING_DAYS, 'working')} "
        "until it has a date.",
        follows=routing.last_message(escalation, delivery) if escalation else None,
        # A task is given a date by its forecast. The site has none, so takes a promise.
        escalation=escalation if key == SITE else None,
        task=task_in(snapshot, key),
        block=block,
    )


def _cost(block: OpenBlock, on: date) -> str:
    if block.critical:
        return "The date moves with each day that it holds up work."
    if block.moves_from_date:
        return f"The date begins to move on {day(block.moves_from_date, on)} if it lasts."
    return "It cannot move the date."


def pass_on_silence() -> None:
    """Nobody is expected to answer during a hold, so the wait starts again when it ends."""
    now, waited = timezone.now(), count_days(settings.ANSWER_WORKING_DAYS, "working")
    silent = Delivery.objects.filter(pass_on_at__lte=now)
    silent = silent.exclude(programme__status=Programme.Status.ON_HOLD)
    for delivery in silent.select_related("escalation__programme__manager", "person__deputy"):
        row = Delivery.objects.filter(pk=delivery.pk)
        resumptions = StatusChange.objects.filter(
            programme=delivery.programme, status=Programme.Status.LIVE
        )
        resumed = resumptions.last()
        if resumed and (due_at := routing.answer_by(delivery, resumed.created_at)) > now:
            row.update(pass_on_at=due_at)
            continue
        with transaction.atomic():
            if not routing.is_answered(delivery):
                is_here = delivery.person and delivery.person.is_active
                what = f"has not answered in {waited}" if is_here else "has left"
                routing.go_to_the_next(delivery, f"{delivery.person} {what}.")
            row.update(pass_on_at=None)


def ask_about_promises() -> None:
    """On the morning of the first working day after the one that was promised."""
    asked = Delivery.objects.filter(
        kind=Kind.LAPSED, escalation=OuterRef("pk"), created_at__gte=OuterRef("answered_at")
    )
    promised = Escalation.objects.filter(
        ~Exists(asked),
        answer=Escalation.Answer.ON_IT,
        answered_by__is_active=True,
        promise_date__lte=timezone.localdate(),
        programme__status=Programme.Status.LIVE,
    )
    for escalation in promised.select_related("programme__calendar", "answered_by"):
        programme, promiser = escalation.programme, escalation.answered_by
        assert escalation.promise_date
        assert promiser
        if _has_come(programme, escalation.promise_date, 1):
            can_answer = routing.may_hear(promiser, programme)
            routing.ask_about_promise(escalation, promiser if can_answer else programme.manager)


def ask_about_blocks() -> None:
    blocked = Programme.objects.filter(
        status=Programme.Status.LIVE, on_schedule=True, summary__blocks__0__isnull=False
    )
    watched = summaries_of(blocked).filter(status=Programme.Status.LIVE)
    for summary in watched.select_related("programme__calendar", "programme__manager"):
        if summary.review_due_at and timedelta() <= timezone.now() - summary.review_due_at < GRACE:
            continue  # The review may say that the slip has grown, which asks as much.
        for block in summary.open_blocks:
            _ask_about_block(summary.programme, block)


def _ask_about_block(programme: Programme, block: OpenBlock) -> None:
    """Any word of it, from them or to them, starts the wait again."""
    about = Q(noticed__cause=block.task) | Q(kind=NoticeKind.BLOCKED, task=block.task)
    raised = programme.escalations.filter(
        about, released=True, created_at__date__gte=block.since_date
    )
    raised = raised.exclude(kind__in=[NoticeKind.ADDED_DELAY, *escalations.NEEDS_NO_ANSWER])
    tasks = [[programme.pk, block.task]]
    sent = programme.deliveries.filter(Q(kind=Kind.BLOCK, tasks=tasks) | Q(escalation__in=raised))
    messages = list(sent.exclude(status=Status.WITHDRAWN, kind=Kind.ESCALATION))
    person = _who_to_ask(programme, block, messages)
    news = programme.changes.filter(task=block.task, status=Change.Status.ACCEPTED)
    moments = [each.posted_at or each.created_at for each in messages if each.person == person]
    moments += news.values_list("arrived_at", flat=True)
    last_date = max([block.since_date, *(hours.date_at(programme, at) for at in moments)])
    promise_date = max(_promises(programme, block, raised), default=date.min)
    is_lapsed = promise_date < last_date or _has_come(programme, promise_date, 1)
    if is_lapsed and _has_come(programme, last_date, settings.BLOCK_WORKING_DAYS):
        key = f"block:{programme.pk}:{block.task}:{programme.today()}:{person.pk}"
        fields = {"programme": programme, "person": person, "escalation": raised.last()}
        routing.queue(key, Kind.BLOCK, tasks=tasks, **fields)


def _promises(programme: Programme, block: OpenBlock, raised: QuerySet[Escalation]) -> list[date]:
    """A block that moves nothing has no escalation, so a day for it is only in a note's words."""
    days = list(raised.filter(answered_by__is_active=True).values_list("promise_date", flat=True))
    notes = programme.notes.filter(about_task=block.task, written_date__gte=block.since_date)
    days += [promised_date(n.text, n.written_date, day_first=settings.DAY_FIRST) for n in notes]
    return [each for each in days if each]


def _who_to_ask(programme: Programme, block: OpenBlock, messages: list[Delivery]) -> Person:
    owner_id = None if block.task == SITE else block.owner_id
    owner = Person.objects.filter(pk=owner_id).first() if owner_id else None
    lost = {each.person_id for each in messages if each.status == Status.FAILED}
    is_there = owner and owner.pk not in lost and routing.may_hear(owner, programme)
    return owner if owner and is_there else programme.manager


def _has_come(programme: Programme, after: date, working_days: int) -> bool:
    if after >= programme.today():
        return False
    due_date = hours.calendar_of(programme).add_working_days(after, working_days)
    return timezone.now() >= hours.morning_of(due_date, programme.time_zone)


def _still_true(escalation: Escalation, snapshot: Snapshot) -> Notice:
    """A promise stands while its task is past its float, though a larger slip now sets the date."""
    try:
        return current_notice(escalation, snapshot)
    except Overtaken:
        check_live(snapshot.programme)
        task, notice = task_in(snapshot, escalation.task), escalation.notice
        is_outdone = snapshot.outcome.cause not in ("", notice.cause)
        is_current = snapshot.baseline.pk == escalation.baseline_id
        if not (is_outdone and is_current and task and (task.position.float_days or 0) < 0):
            raise
        over = count_days(-(task.position.float_days or 0), task.position.day_kind)
        return replace(notice, text=f"{task.name} is still {over} past its float.")


def _as_it_has_grown(escalation: Escalation) -> Escalation:
    """A promise stands while its slip only grows, and stays with the same person."""
    later = escalation.programme.escalations.filter(pk__gt=escalation.pk, kind__in=ABOUT_THE_SLIP)
    for each in later:
        if each.kind != NoticeKind.GROWN or each.notice.cause != escalation.notice.cause:
            break
        escalation = each
    return escalation
