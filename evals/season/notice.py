"""How long a real slip goes unknown."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil, inf

from evals.rates import Rate
from evals.season.log import Log, Message, Said
from evals.season.truth import Slip
from evals.season.world import CALENDAR, Habit, Role, Store, World

# A slip that begins in the last of these days has had too little time to become known.
LAST_WORKING_DAYS = 10


@dataclass(frozen=True)
class Wait:
    """Working days until each kind of word was sent, or infinity."""

    habit: Habit
    was_late_already: bool
    told: float
    manager_told: float
    told_or_warned: float


@dataclass(frozen=True)
class Waits:
    days: Sequence[float]

    def percentile(self, share: float) -> int | str | None:
        """By nearest rank, with those that were never known ranked last."""
        if not self.days:
            return None
        days = sorted(self.days)[ceil(share * len(self.days)) - 1]
        return "never" if days == inf else int(days)

    @property
    def within_a_day(self) -> Rate:
        return Rate.among(days <= 1 for days in self.days)

    @property
    def never(self) -> Rate:
        return Rate.among(days == inf for days in self.days)


def waits_of(world: World, log: Log) -> Iterator[Wait]:
    last_date = CALENDAR.add_working_days(world.size.days[-1], -LAST_WORKING_DAYS)
    messages = [*log.unprompted, *log.replies]
    for store in world.stores.values():
        for slip in store.site.slips():
            if slip.began_date <= last_date:
                yield _wait(slip, store, world, messages)


def _wait(slip: Slip, store: Store, world: World, messages: Sequence[Message]) -> Wait:
    key, programme = slip.setback.task, store.programme
    owner = world.players[store.owner_id(key)]
    heads = (pk for pk, each in world.players.items() if each.role == Role.HEAD)
    above = {programme.manager_id, *heads}
    can_act = {owner.person.pk, owner.person.deputy_id or owner.person.pk, *above}

    def tells(said: Said) -> bool:
        is_later = said.forecast_date is not None and said.forecast_date > slip.end_before
        return is_later or key in said.blocked

    def days_until(readers: set[int], counts: Callable[[Said], bool]) -> float:
        days = (
            # What is sent at a weekend is read on the Monday.
            CALENDAR.working_days_between(slip.began_date, message.at.date())
            + (not CALENDAR.is_working(message.at.date()))
            for message in messages
            if message.person_id in readers and message.at.date() >= slip.began_date
            if any(counts(said) for said in message.said if said.programme_id == programme.pk)
        )
        return min(days, default=inf)

    assert store.site.plan.target_date
    return Wait(
        owner.habit,
        was_late_already=slip.end_before > store.site.plan.target_date,
        told=days_until(can_act, tells),
        manager_told=days_until(above, tells),
        told_or_warned=days_until(can_act, lambda said: tells(said) or key in said.unconfirmed),
    )
