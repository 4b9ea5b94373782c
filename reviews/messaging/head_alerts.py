"""Telling a head of programme at once of a slip that is large, or close to the date."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Q, QuerySet

from programmes.access import visible_to_person
from programmes.models import Head, Person, Programme
from programmes.scheduling.words import count_days
from reviews.messaging import routing
from reviews.messaging.briefs import Letter
from reviews.messaging.freshness import Overtaken
from reviews.models import Delivery, Escalation, Summary
from reviews.queries.summaries import summaries_of, summary_of
from reviews.rules import Verdict

Kind, Status = Delivery.Kind, Delivery.Status
MAY_BE_LATE = (Verdict.CRITICAL_PATH_SLIP, Verdict.DATE_MOVED)


def heads() -> QuerySet[Person]:
    named = Head.objects.values("person")
    return Person.objects.filter(pk__in=named, is_active=True).prefetch_related("headships")


def programmes_of(head: Person) -> QuerySet[Programme]:
    """Being a head opens no confidential programme."""
    covered = Q(pk__in=[])
    for each in head.headships.all():
        covered |= Q(region__iexact=each.region) if each.region else Q(pk__isnull=False)
    return visible_to_person(head).filter(covered)


def days_late(summary: Summary) -> int:
    """How far the forecast is past the target in force."""
    if summary.verdict == Verdict.CRITICAL_PATH_SLIP:
        return summary.impact_days
    if summary.verdict == Verdict.DATE_MOVED and summary.forecast_date and summary.target_date:
        return max(0, (summary.forecast_date - summary.target_date).days)
    return 0


def alert() -> None:
    """Once for each time that a programme is late, and then once when it is not."""
    for head in heads():
        told = _last_words(head)
        standing = [pk for pk, kind in told.items() if kind == Kind.HEAD_ALERT]
        watched = programmes_of(head).filter(
            Q(summary__verdict__in=MAY_BE_LATE) | Q(pk__in=standing), status=Programme.Status.LIVE
        )
        for summary in summaries_of(watched).select_related("programme"):
            if summary.pk not in standing and _concerns(head, summary):
                _queue(head, summary.programme, Kind.HEAD_ALERT)
            elif summary.pk in standing and _has_cleared(summary):
                _queue(head, summary.programme, Kind.HEAD_CLEAR)


def alert_letter(delivery: Delivery) -> Letter:
    assert delivery.programme
    assert delivery.person
    summary = summary_of(delivery.programme)
    if not _concerns(delivery.person, summary):
        raise Overtaken("The slip is no longer one for them to hear of.")
    target_date, today = summary.target_date, summary.as_of_date
    left = (target_date - today).days if target_date else 0
    to_go = f", with {count_days(left)} to go" if left > 0 else ""
    return Letter(
        f"The date is slipping by {count_days(days_late(summary))}{to_go}",
        delivery.programme,
        summary.explanation,
        facts=[("Owner", summary.owner_name), ("Manager", summary.manager_name), *_dates(summary)],
        footnote="You hear of this as a head of programme. Nothing waits for your answer.",
    )


def all_clear_letter(delivery: Delivery) -> Letter:
    programme = delivery.programme
    assert programme
    alerts = programme.deliveries.filter(kind=Kind.HEAD_ALERT, person=delivery.person)
    last, summary = alerts.exclude(status=Status.WITHDRAWN).last(), summary_of(programme)
    if not _has_cleared(summary):
        raise Overtaken("The slip has come back, or the programme is no longer live.")
    was_met = not summary.drift_days
    return Letter(
        "The slip has cleared" if was_met else "The forecast now meets a target that has moved",
        programme,
        summary.explanation,
        facts=_dates(summary),
        follows=last if last and last.sent_at else None,
    )


def _last_words(head: Person) -> dict[int, str]:
    said = head.deliveries.filter(kind__in=[Kind.HEAD_ALERT, Kind.HEAD_CLEAR])
    return dict(said.exclude(status=Status.WITHDRAWN).values_list("programme", "kind"))


def _concerns(head: Person, summary: Summary) -> bool:
    programme, days = summary.programme, days_late(summary)
    if not days or summary.status != Programme.Status.LIVE:
        return False
    if head.pk in (programme.manager_id, summary.owner_id):
        return False  # They have the escalation itself.
    if not any(_is_beyond(each, summary) for each in head.headships.all()):
        return False
    # History that was loaded quietly messages nobody.
    released = Escalation.objects.filter(baseline=summary.baseline_id, released=True)
    return programme.on_schedule or released.exists()


def _is_beyond(headship: Head, summary: Summary) -> bool:
    if headship.region.casefold() not in ("", summary.programme.region.casefold()):
        return False
    near_date = summary.as_of_date + timedelta(headship.near_days)
    is_near = summary.target_date is not None and summary.target_date <= near_date
    return is_near or days_late(summary) > headship.slip_days


def _has_cleared(summary: Summary) -> bool:
    is_known = summary.is_judged and not summary.blocked
    return summary.status == Programme.Status.LIVE and is_known and not days_late(summary)


def _queue(head: Person, programme: Programme, kind: str) -> None:
    earlier = programme.deliveries.filter(person=head, kind__in=[Kind.HEAD_ALERT, Kind.HEAD_CLEAR])
    last = earlier.exclude(status=Status.WITHDRAWN).last()
    # An alert that has not gone is withdrawn when its turn comes, and needs no all-clear.
    if kind == Kind.HEAD_ALERT or (last and last.status != Status.WAITING):
        key = f"{kind}:{programme.pk}:{head.pk}:{_number_after(earlier, last)}"
        routing.queue(key, kind, person=head, programme=programme)


def _number_after(earlier: Iterable[Delivery], last: Delivery | None) -> str:
    """The same for two workers at once, and new after one that was withdrawn."""
    withdrawn = sum(each.status == Status.WITHDRAWN for each in earlier)
    return f"{last.pk if last else 0}:{withdrawn}"


def _dates(summary: Summary) -> list[tuple[str, str]]:
    dates = {
        "First target": summary.first_target_date if summary.drift_days else None,
        "Target": summary.target_date,
        "No earlier than" if summary.no_earlier_than else "Forecast": summary.forecast_date,
    }
    return [(label, f"{on.day} {on:%b %Y}") for label, on in dates.items() if on]
