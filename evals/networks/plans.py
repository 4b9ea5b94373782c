"""A network that fits a labelled message, whose playbook has names and an order but no dates."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import pairwise
from random import Random

from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.plan import SITE, Link, Plan, Task
from reviews.reader.cases import Case
from reviews.reader.interface import KnownTask
from reviews.rules import Fact, Kind

CALENDAR = WorkCalendar()
# Working days by which a labelled start or finish is later than the plan's.
LATENESS = (0, 0, 2, 5, 10)
# Later tasks that a task in hand passes over before one waits for it. This is its float.
PASSED_OVER = (0, 0, 0, 1, 3)
BLOCKED_DAYS = 2
_WEEKS = re.compile(r"week|wk|fortnight", re.IGNORECASE)


def labelled_facts(case: Case) -> list[Fact]:
    """The labels that count at once. From a site note, a decision is only a proposal."""
    facts = []
    for change in sorted(case.changes or (), key=repr):
        days = change.days
        # A label counts a week as 7 days and has no unit. These tasks work five of them.
        if days and days % 7 == 0 and _WEEKS.search(case.note.text):
            days = days // 7 * 5
        fact = Fact(change.kind, case.note.written_date, change.task or "", days)
        facts.append(replace(fact, date=change.date, percent=change.percent))
    return [fact for fact in facts if not fact.spec.needs_authority]


def earlier_blocks(case: Case) -> list[Fact]:
    keys = [task.key for task in case.note.tasks if task.is_blocked]
    keys += [SITE] if case.note.is_site_blocked else []
    since_date = CALENDAR.add_working_days(case.note.written_date, -BLOCKED_DAYS)
    return [Fact(Kind.BLOCKED, since_date, key) for key in keys]


def plan_for(case: Case, seed: int) -> Plan:
    """Tasks that are under way, blocked or labelled are in hand, and feed a chain of the rest.

    The chain has no float, so news that lands on the wrong task is likely to show.
    """
    random, today = Random(f"{seed}:{case.id}"), case.note.written_date
    facts = labelled_facts(case)
    spans = {
        task.key: _span(task, news, today, random)
        for task in case.note.tasks
        for news in [[fact for fact in facts if fact.task == task.key]]
        if task.is_open and (news or task.is_under_way or task.is_blocked)
    }
    later = [task.key for task in case.note.tasks if task.is_open and task.key not in spans]
    chain = dict(zip(later, _in_series(today, random), strict=False))
    links = {key: [Link(before)] for before, key in pairwise(later)}
    for key, (_, finish_date) in spans.items():
        followers = [each for each in later if chain[each][0] > finish_date]
        for follower in followers[random.choice(PASSED_OVER) :][:1]:
            links.setdefault(follower, []).append(Link(key))

    first_date = CALENDAR.add_working_days(min([today, *(span[0] for span in spans.values())]), -20)
    tasks = []
    for task in case.note.tasks:
        start_date, finish_date = (spans | chain).get(task.key, (first_date, first_date))
        tasks.append(
            Task(
                task.key,
                task.name,
                owner=task.owner,
                duration_days=CALENDAR.working_days_between(start_date, finish_date) + 1,
                links=tuple(links.get(task.key, ())),
                not_before_date=None if task.key in later[1:] else start_date,
                started_date=start_date if task.is_under_way else None,
                done_date=None if task.is_open else finish_date,
            )
        )
    return Plan(tuple(tasks), start_date=first_date, calendar=CALENDAR)


def _span(task: KnownTask, news: list[Fact], today: date, random: Random) -> tuple[date, date]:
    shift, late = CALENDAR.add_working_days, random.choice(LATENESS)
    has_begun = task.is_under_way or any(f.spec.shows_start or f.kind == Kind.DONE for f in news)
    start_date = shift(today, -random.randint(3, 8) if has_begun else random.randint(0, 2))
    finish_date = None
    for fact in news:
        if fact.kind == Kind.REMAINING and fact.days:
            finish_date = shift(today, fact.days - late)
        elif fact.date and fact.kind in (Kind.STARTED, Kind.WILL_START):
            start_date = shift(fact.date, -late)
        elif fact.date:
            finish_date = shift(fact.date, -late)
    finish_date = finish_date or shift(max(start_date, today), random.randint(1, 8))
    return min(start_date, finish_date), finish_date


def _in_series(today: date, random: Random) -> Iterator[tuple[date, date]]:
    finish_date = today
    while True:
        start_date = CALENDAR.add_working_days(finish_date, 1)
        finish_date = CALENDAR.add_working_days(start_date, random.randint(0, 4))
        yield start_date, finish_date
