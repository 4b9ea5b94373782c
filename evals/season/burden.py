"""What a season asks of each person in each week, and what its digests say of healthy stores."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta

from evals.season.log import Log, Said
from evals.season.truth import DAY, affects
from evals.season.world import FIRST_DAY, Role, World
from reviews.models import Delivery

WEEK = timedelta(weeks=1)


@dataclass
class PersonWeek:
    role: Role
    # One of their tasks is truly under way, and one is truly overrunning, blocked or stopped.
    is_at_work: bool = False
    has_trouble: bool = False
    messages: Counter[str] = field(default_factory=Counter)
    taps: int = 0


@dataclass(frozen=True)
class HealthyEntry:
    """A programme in a manager's digest, when it was truly on time and nothing was blocked."""

    said: Said
    # No check-in of that week about it was still unanswered.
    had_answers: bool


def person_weeks(world: World, log: Log) -> list[PersonWeek]:
    weeks = {
        (pk, number): PersonWeek(player.role)
        for pk, player in world.players.items()
        for number in range(world.size.weeks)
    }
    for message in log.unprompted:
        weeks[message.person_id, _week_of(message.at.date())].messages[message.kind] += 1
    for deed in log.deeds:
        weeks[deed.person_id, _week_of(deed.at.date())].taps += deed.taps
    for number in range(world.size.weeks):
        for owner_id, has_trouble in _work_in(world, FIRST_DAY + WEEK * number):
            weeks[owner_id, number].is_at_work = True
            weeks[owner_id, number].has_trouble |= has_trouble
    # Someone in the pool who was given no task would only flatter the means.
    staffed = {task.owner_id for store in world.stores.values() for task in store.site.plan.tasks}
    return [week for (pk, _), week in weeks.items() if week.role != Role.OWNER or pk in staffed]


def healthy_entries(world: World, log: Log) -> Iterator[HealthyEntry]:
    for digest in (each for each in log.unprompted if each.kind == Delivery.Kind.DIGEST):
        unanswered = {
            pk
            for use in log.check_ins.values()
            if digest.at - WEEK < use.sent_at < digest.at
            if use.answered_at is None or use.answered_at > digest.at
            for pk in use.programme_ids
        }
        for said in digest.said:
            if world.stores[said.programme_id].site.is_healthy_on(digest.at.date()):
                yield HealthyEntry(said, had_answers=said.programme_id not in unanswered)


def _week_of(day: date) -> int:
    return (day - FIRST_DAY) // WEEK


def _work_in(world: World, first: date) -> Iterator[tuple[int, bool]]:
    """The owner of each task that is under way in a week, and whether it has had a setback."""
    last = first + WEEK - DAY
    for store in world.stores.values():
        dates = store.site.dates_on(last)
        for task in store.site.plan.tasks:
            span = dates[task.key]
            if span.start_date <= last and first <= span.finish_date:
                has_trouble = any(
                    affects(each, task)
                    and each.known_date <= min(last, span.finish_date)
                    and (each.task == task.key or span.start_date <= (each.held_until or last))
                    for each in store.site.setbacks
                )
                yield store.owner_id(task.key), has_trouble
