"""Playing a season, hour by hour, as the worker and the people would."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date

from django.conf import settings
from django.db import transaction
from django.test import override_settings
from django.utils import timezone

from evals.season.acting import Turn
from evals.season.channel import Recorder, posted
from evals.season.clock import clock_from
from evals.season.log import Log
from evals.season.truth import Setback
from evals.season.world import CALENDAR, FIRST_DAY, Habit, Role, Size, World, build_world
from programmes.refusals import Refused
from reviews.actions import daily, weekly
from reviews.messaging import collect, outbox
from reviews.messaging.briefs import Brief, CheckIn, Letter
from reviews.models import Delivery
from reviews.timetable import due_slots

READING_HOURS = (10, 15)
LATE_WORKING_DAYS, MANAGER_WORKING_DAYS = 3, 1


@dataclass(frozen=True)
class Arm:
    name: str
    same_day_notice: bool
    answers_before_review: bool


ARMS = {arm.name: arm for arm in (Arm("product", True, True), Arm("control", False, False))}


@dataclass(frozen=True)
class Owed:
    answer_date: date
    delivery: Delivery
    brief: CheckIn | Letter


@dataclass
class Season:
    arm: Arm
    world: World
    log: Log = field(default_factory=Log)
    owed: list[Owed] = field(default_factory=list)

    def receive(self, *, delivery: Delivery, brief: Brief, **signal: object) -> None:
        self.log.sent(delivery, brief)
        is_check_in = isinstance(brief, CheckIn) and brief.rows
        asks = isinstance(brief, Letter) and (brief.escalation or brief.task or brief.block)
        if (is_check_in or asks) and (answer_date := self._answer_date(delivery)):
            assert isinstance(brief, CheckIn | Letter)
            self.owed.append(Owed(answer_date, delivery, brief))

    def volunteer(self, today: date) -> None:
        for store in self.world.stores.values():
            for setback in store.site.setbacks:
                turn = self._turn(store.owner_id(setback.task), today)
                if turn.player.habit == Habit.VOLUNTEERS and today in _news_dates(setback):
                    turn.report(store, setback.task)

    def answer(self, today: date) -> None:
        due = [each for each in self.owed if each.answer_date <= today]
        self.owed = [each for each in self.owed if each.answer_date > today]
        for each in due:
            assert each.delivery.person_id
            turn = self._turn(each.delivery.person_id, today)
            if isinstance(each.brief, CheckIn):
                turn.answer_check_in(each.delivery, each.brief)
            else:
                turn.answer_letter(each.delivery, each.brief)

    def _answer_date(self, delivery: Delivery) -> date | None:
        assert delivery.person_id
        player = self.world.players[delivery.person_id]
        if player.habit == Habit.NEVER:
            return None
        days = LATE_WORKING_DAYS if player.habit == Habit.LATE else 0
        days = MANAGER_WORKING_DAYS if player.role == Role.MANAGER else days
        answer_date = CALENDAR.add_working_days(timezone.localdate(), days)
        if delivery.week_date and not self.arm.answers_before_review:
            return max(answer_date, delivery.week_date)
        return answer_date

    def _turn(self, person_id: int, today: date) -> Turn:
        return Turn(self.world, self.log, self.world.players[person_id], today)


def play(size: Size, arm: Arm, day_done: Callable[[], None] = lambda: None) -> Season:
    """It needs a database with no programmes, and leaves it as it was."""
    with _apart(), clock_from(FIRST_DAY) as clock:
        season = Season(arm, build_world(size, same_day_notice=arm.same_day_notice))
        posted.connect(season.receive)
        try:
            for day in size.days:
                reading_hours = READING_HOURS if CALENDAR.is_working(day) else ()
                for hour in sorted({settings.REVIEW_HOUR, *reading_hours}):
                    clock.move_to(day, hour)
                    if hour in reading_hours[:1]:
                        season.volunteer(day)
                    if hour in reading_hours:
                        season.answer(day)
                    _work(day)
                day_done()
        finally:
            posted.disconnect(season.receive)
        _refuse_lost_messages()
    return season


def _work(today: date) -> None:
    """The scheduled jobs, but not their heartbeat, which would reach a real monitor."""
    daily.turn_days()
    for review_date, ids in weekly.open_runs((slot, today) for slot in due_slots()):
        weekly.review_batch(programme_ids=ids, review_date=review_date)
    collect.collect()
    outbox.deliver()


def _news_dates(setback: Setback) -> list[date]:
    if setback.held_until is None:
        return [setback.known_date]
    return [setback.known_date, CALENDAR.add_working_days(setback.held_until, 1)]


@contextmanager
def _apart() -> Iterator[None]:
    recorder = f"{Recorder.__module__}.{Recorder.__name__}"
    recording = override_settings(MESSAGE_CHANNELS=[recorder], SLACK_DIGEST_CHANNEL="")
    with recording, transaction.atomic():
        yield
        transaction.set_rollback(True)


def _refuse_lost_messages() -> None:
    """The outbox survives a message that it cannot write, which here would pass for quiet."""
    if lost := Delivery.objects.filter(setbacks__gt=0).first():
        raise Refused(f"The figures would be wrong, because a message was not sent. {lost.reason}")
