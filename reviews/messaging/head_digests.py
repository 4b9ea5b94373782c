"""A head of programme's week: what changed, what needs a decision, and who has not answered."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from programmes.models import Person, Programme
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

Kind = Delivery.Kind
LOOKS_BACK = timedelta(days=28)


def queue(week: date) -> None:
    """After the week's last review. A programme that could not be read is named, not waited for."""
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
    parts = [
        Part("What changed", list(_changes(summaries, programmes, week)) or [Line("Nothing.")]),
        Part("Needs a decision", decisions or [Line("Nothing.")]),
        Part("Has not answered", _silences(live) or [Line("Nobody.")]),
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
            yield Line(". ".join([label, *wording.differences(then, now)]) + ".", now.programme)


def _gist(standing: Reading | Summary) -> tuple[object, ...]:
    return standing.verdict_badge, standing.target_date, standing.forecast_date


def _decisions(summaries: Sequence[Summary]) -> Iterator[Line]:
    for summary in summaries:
        if summary.status == Programme.Status.LIVE and (need := _need_of(summary)):
            yield Line(f"{need} Manager: {summary.manager_name}.", summary.programme)


def _need_of(summary: Summary) -> str:
    on = summary.as_of_date
    if summary.is_review_overdue:
        return "It has not been read this week."
    if summary.blocked:
        block = summary.open_blocks[0]
        what = "The site" if block.task == SITE else block.name
        return f"{what} has been blocked since {day(block.since_date, on)}.{_promise(summary)}"
    if days := days_late(summary):
        cause = f" ({summary.binding_task_name}, {summary.owner_name})"
        return f"Win back {count_days(days)}{cause} or move the date.{_promise(summary)}"
    if summary.verdict == Verdict.DATE_MOVED:
        return "The date has moved, and the plan needs re-baselining."
    return "" if summary.is_judged else summary.rationale


def _promise(summary: Summary) -> str:
    promised = Escalation.objects.filter(baseline=summary.baseline_id, noticed__cause=summary.cause)
    last = promised.filter(answer=Escalation.Answer.ON_IT).order_by("answered_at").last()
    if not (last and last.promise_date):
        return ""
    verb = "is" if last.promise_date >= summary.as_of_date else "was"
    return f" {last.answered_by} {verb} on it by {day(last.promise_date, summary.as_of_date)}."


def _proposals(live: QuerySet[Programme]) -> Iterator[Line]:
    waiting = Change.objects.filter(programme__in=live, status=Change.Status.PROPOSED)
    for change in waiting.select_related("programme__manager"):
        programme = change.programme
        what = rules.describe(change.as_fact(), snapshot_now(programme).current_plan)
        yield Line(f"“{what}” waits for {programme.manager} to confirm.", programme)


def _silences(live: QuerySet[Programme]) -> list[Line]:
    now, owed = timezone.now(), defaultdict(list)
    sent = Delivery.objects.filter(status=Delivery.Status.SENT, person__is_active=True)
    sent = sent.select_related("person__firm")
    asked = sent.filter(programme__in=live, sent_at__gt=now - LOOKS_BACK)
    for delivery in asked.filter(role__in=HOLDERS) | asked.filter(kind=Kind.LAPSED):
        if _is_overdue(delivery):
            assert delivery.escalation
            assert delivery.programme
            name = delivery.escalation.notice.task_name or "the plan"
            owed[delivery.person].append(f"{name} at {delivery.programme}, {_sent(delivery)}")
    check_ins = sent.filter(kind=Kind.TASK_LIST, sent_at__gt=now - timedelta(days=7))
    for delivery in check_ins.filter(covers__in=live).exclude(assumed=[]).distinct():
        notes = Note.objects.filter(author=delivery.person, created_at__gt=delivery.sent_at)
        is_due = (delivery.week_date or date.max) <= timezone.localdate()
        is_fresh = delivery.sent_at and now - delivery.sent_at < timedelta(hours=12)
        if is_due and not is_fresh and not notes.filter(programme__in=delivery.covers.all()):
            owed[delivery.person].append(f"the check-in, {_sent(delivery)}")
    return [
        Line(f"{_named(person)}: {'; '.join(each)}.") for person, each in owed.items() if person
    ]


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


def _named(person: Person) -> str:
    return f"{person} ({person.firm})" if person.firm else person.name
