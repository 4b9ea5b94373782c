"""A head of programme's week: what changed, what needs a decision, and who has not answered."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from programmes.models import Person, Programme, StatusChange
from programmes.scheduling.words import count_days
from reviews import rules, wording
from reviews.messaging import digests, routing, weeks
from reviews.messaging.briefs import Letter, Line, Part
from reviews.messaging.freshness import Overtaken, current_notice
from reviews.messaging.head_alerts import days_late, heads, programmes_of
from reviews.models import Change, Delivery, Escalation, Note, Reading, Summary
from reviews.models.deliveries import HOLDERS
from reviews.queries.summaries import snapshot_now, summaries_of
from reviews.rules import SITE, Verdict
from reviews.rules.phrases import day
from reviews.timetable import WEEK

Kind = Delivery.Kind
LOOKS_BACK = timedelta(days=28)


def queue() -> None:
    """After the week's last review. A programme that could not be read is named, not waited for."""
    week = weeks.current_week()
    gone = Delivery.objects.filter(kind=Kind.HEAD_DIGEST, week_date=week).values("person")
    for head in heads().exclude(pk__in=gone):
        audience = weeks.audience_of(programmes_of(head), week)
        if audience.read and not (audience.still_to_come or weeks.review_is_under_way()):
            key = f"head-digest:{week}:{head.pk}"
            routing.queue(key, Kind.HEAD_DIGEST, audience.covered, person=head, week_date=week)


def letter(delivery: Delivery) -> Letter:
    assert delivery.person
    week = weeks.latest_week_of(delivery)
    programmes = delivery.covers.filter(pk__in=programmes_of(delivery.person))
    summaries = list(summaries_of(programmes).worst_first().select_related("programme"))
    if not summaries:
        raise Overtaken("None of its programmes is theirs to see any longer.")
    live = programmes.filter(status=Programme.Status.LIVE)
    decisions = [*_decisions(summaries), *_proposals(live)]
    changes = [*_changes(summaries, programmes, week), *_set_aside(delivery.person)]
    parts = [
        Part("What changed", changes or [Line("Nothing.")]),
        Part("Needs a decision", decisions or [Line("Nothing.")]),
        Part("Has not answered", _silences(live, summaries) or [Line("Nobody.")]),
    ]
    return Letter(
        f"Your programmes, week of {week.day} {week:%b %Y}",
        text=digests.tally(digests.grouped(summaries)),
        parts=parts,
    )


def _changes(
    summaries: Sequence[Summary], programmes: QuerySet[Programme], week: date
) -> Iterator[Line]:
    earlier = Reading.objects.filter(programme=OuterRef("pk"), review_date__lt=week)
    latest = programmes.annotate(last=Subquery(earlier.order_by("-review_date").values("pk")[:1]))
    readings = Reading.objects.filter(pk__in=latest.values("last")).select_related("programme")
    before = {each.programme_id: each for each in readings}
    for now in summaries:
        then, label = before.get(now.pk), now.completion or now.badge.label
        if then is None and now.badge.tone != "good":
            yield Line(f"{label}, at its first reading.", now.programme)
        elif then and _gist(then) != _gist(now):
            said = [
                e for e in wording.differences(then, now) if e != f"Was {then.binding_task_name}"
            ]
            yield Line(". ".join([label, *said]) + ".", now.programme)


def _set_aside(head: Person) -> Iterator[Line]:
    """A programme that is no longer read would otherwise leave the digest without a word."""
    stopped = StatusChange.objects.filter(
        programme__in=programmes_of(head),
        status__in=[Programme.Status.ON_HOLD, Programme.Status.CANCELLED],
        programme__status=F("status"),
        created_at__gt=timezone.now() - WEEK,
    )
    for programme, each in {each.programme: each for each in stopped}.items():
        yield Line(f"{each.get_status_display()}. {each.reason}".strip(), programme)


def _gist(standing: Reading | Summary) -> tuple[object, ...]:
    return standing.verdict_badge, standing.target_date, standing.forecast_date


def _decisions(summaries: Sequence[Summary]) -> Iterator[Line]:
    for summary in summaries:
        if summary.status == Programme.Status.LIVE and (need := _need_of(summary)):
            yield Line(f"{need} Manager: {summary.manager_name}.", summary.programme)


def _need_of(summary: Summary) -> str:
    """A slip or a block that someone is on, by a day still to come, needs nothing yet."""
    on, promise = summary.as_of_date, _last_promise(summary)
    if summary.is_review_overdue:
        return "It has not been read this week."
    if not summary.is_judged:
        return summary.rationale
    if not (summary.blocked or days_late(summary)):
        is_moved = summary.verdict == Verdict.DATE_MOVED
        return "The date has moved, and the plan needs re-baselining." if is_moved else ""
    lapsed = ""
    if promise and promise.promise_date:
        if promise.promise_date >= on:
            return ""
        lapsed = f" {promise.answered_by}'s promise for {day(promise.promise_date, on)} has lapsed."
    if summary.blocked:
        block = summary.open_blocks[0]
        what = "The site" if block.task == SITE else block.name
        return f"{what} has been blocked since {day(block.since_date, on)}.{lapsed}"
    cause = summary.cause_name or summary.binding_task_name
    return f"Win back {count_days(days_late(summary))}, or move the date. Cause: {cause}.{lapsed}"


def _last_promise(summary: Summary) -> Escalation | None:
    cause = summary.open_blocks[0].task if summary.blocked else summary.cause
    raised = Escalation.objects.filter(baseline=summary.baseline_id, noticed__cause=cause)
    promised = raised.filter(answer=Escalation.Answer.ON_IT, answered_by__is_active=True)
    return promised.order_by("answered_at").last()


def _proposals(live: QuerySet[Programme]) -> Iterator[Line]:
    waiting = Change.objects.filter(programme__in=live, status=Change.Status.PROPOSED)
    for change in waiting.select_related("programme__manager"):
        programme = change.programme
        what = rules.describe(change.as_fact(), snapshot_now(programme).current_plan)
        yield Line(f"“{what}” waits for {programme.manager} to confirm.", programme)


def _silences(live: QuerySet[Programme], summaries: Sequence[Summary]) -> list[Line]:
    sent = Delivery.objects.filter(status=Delivery.Status.SENT, person__is_active=True)
    sent = sent.select_related("person__firm", "programme", "escalation__programme")
    asked = sent.filter(programme__in=live, sent_at__gt=timezone.now() - LOOKS_BACK)
    lines = [
        Line(
            f"{_named(each)} on {each.escalation.notice.task_name or 'the plan'}, {_sent(each)}.",
            each.programme,
        )
        for each in asked.filter(Q(role__in=HOLDERS) | Q(kind=Kind.LAPSED)).order_by(
            "programme", "pk"
        )
        if each.escalation and _is_overdue(each)
    ]
    ignored = _ignored_check_ins(sent.filter(covers__in=live))
    named = set()
    for summary in summaries:
        for task in summary.unconfirmed_tasks:
            if task.moves_target and (check_in := ignored.get(task.owner_id or 0)):
                text = (
                    f"{_named(check_in)} on whether {task.name} is as planned, {_sent(check_in)}."
                )
                lines.append(Line(text, summary.programme))
                named.add(task.owner_id)
    if others := len(ignored.keys() - named):
        lines.append(Line(f"Check-ins with no date at stake: {others:,}."))
    return lines


def _ignored_check_ins(sent: QuerySet[Delivery]) -> dict[int, Delivery]:
    """By person, the latest of the past week to which they have had a day to answer."""
    now = timezone.now()
    recent = sent.filter(
        kind=Kind.TASK_LIST, sent_at__range=(now - WEEK, now - timedelta(hours=12))
    )
    since = Note.objects.filter(author=OuterRef("person"), created_at__gt=OuterRef("sent_at"))
    return {
        each.person_id: each
        for each in recent.exclude(assumed=[]).exclude(Exists(since))
        if each.person_id
    }


def _is_overdue(delivery: Delivery) -> bool:
    escalation = delivery.escalation
    if not (escalation and delivery.sent_at and escalation.kind in routing.CHASED):
        return False
    if routing.answer_by(delivery, delivery.sent_at) > timezone.now():
        return False
    if routing.is_answered(delivery):
        return False
    try:
        current_notice(escalation, snapshot_now(escalation.programme))
    except Overtaken:
        return False
    return True


def _sent(delivery: Delivery) -> str:
    return f"sent on {day(timezone.localdate(delivery.sent_at), timezone.localdate())}"


def _named(delivery: Delivery) -> str:
    firm = delivery.person and delivery.person.firm
    return f"{delivery.recipient} ({firm})" if firm else delivery.recipient
