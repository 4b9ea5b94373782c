"""Telling everyone who has work left, once, that a programme has a new target date."""

from datetime import date

from programmes.models import Person, ProgrammeKind
from programmes.scheduling.words import count_days
from reviews.messaging import routing
from reviews.messaging.briefs import Letter, Line, Part
from reviews.messaging.freshness import Overtaken, check_live
from reviews.models import Change, Delivery, Source
from reviews.queries.snapshots import Snapshot
from reviews.queries.summaries import snapshot_now
from reviews.rules import Kind, TaskPosition
from reviews.rules.phrases import day

MOST_TASKS = 5
NOUNS: dict[str, str] = {
    ProgrammeKind.OPENING: "opening",
    ProgrammeKind.CLOSURE: "closing",
    ProgrammeKind.REFIT: "reopening",
}


def tell(snapshot: Snapshot, old_date: date, number: int) -> None:
    """`number` counts the programme's new targets."""
    programme = snapshot.programme
    if snapshot.state.complete_date or _was_loaded_quietly(snapshot):
        return
    owners = {task.owner_id for task in snapshot.positions if task.owner_id and not task.done}
    people = Person.objects.filter(pk__in=owners, is_active=True)
    recipients: list[tuple[Person | None, str]] = [(person, "") for person in people]
    recipients += [(None, programme.slack_channel)] if programme.slack_channel else []
    for person, channel in recipients:
        # Someone who never heard of the last move still believes the date before it.
        theirs = programme.deliveries.filter(
            kind=Delivery.Kind.NEW_DATE, person=person, channel=channel
        )
        last = theirs.last()
        routing.queue(
            f"target:{programme.pk}:{number}:{person.pk if person else channel}",
            Delivery.Kind.NEW_DATE,
            programme=programme,
            person=person,
            channel=channel,
            old_date=last.old_date if last and not last.posted_at else old_date,
        )


def letter(delivery: Delivery) -> Letter:
    programme, old_date = delivery.programme, delivery.old_date
    assert programme
    assert old_date
    same = {"kind": delivery.kind, "person": delivery.person, "channel": delivery.channel}
    if programme.deliveries.filter(pk__gt=delivery.pk, **same).exists():
        raise Overtaken("Later news has taken its place.")
    check_live(programme)
    snapshot = snapshot_now(programme)
    on, target_date = snapshot.on, snapshot.outcome.target_date
    if target_date is None or target_date == old_date or snapshot.state.complete_date:
        raise Overtaken("The date is as it was.")
    days = (target_date - old_date).days
    theirs = [
        task
        for task in snapshot.positions
        if delivery.person and task.owner_id == delivery.person_id and not task.done
    ]
    theirs.sort(key=lambda task: task.start_date or task.finish_date or date.max)
    lines = [Line(_dates_of(task, on)) for task in theirs[:MOST_TASKS]]
    return Letter(
        f"The {NOUNS.get(programme.kind, 'target')} date is now {day(target_date, on)}",
        programme,
        f"It was {day(old_date, on)}, so it is {count_days(abs(days))} "
        f"{'later' if days > 0 else 'earlier'}.",
        parts=[Part("Your next tasks", lines)] if lines else [],
    )


def _dates_of(task: TaskPosition, on: date) -> str:
    said = []
    if task.start_date and not task.started_date and task.start_date >= on:
        said.append(f"starts on {day(task.start_date, on)}")
    if task.finish_date:
        said.append(
            f"{'is' if task.finish_date >= on else 'was'} due on {day(task.finish_date, on)}"
        )
    return f"{task.name or task.key} {' and '.join(said) or 'has no dates on file'}."


def _was_loaded_quietly(snapshot: Snapshot) -> bool:
    moves = snapshot.baseline.changes.filter(kind=Kind.DATE_MOVED, status=Change.Status.ACCEPTED)
    if (last := moves.last()) is None or last.source != Source.EXTRACT:
        return False
    return not snapshot.programme.escalations.filter(
        reading=last.counted_in, released=True
    ).exists()
