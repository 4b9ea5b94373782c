"""What someone on site would truthfully say, beside what the product has on record."""

from datetime import date

from evals.season.truth import Site, is_on_site
from reviews.messaging.briefs import CheckInRow
from reviews.messaging.owned_tasks import task_in
from reviews.models import Question
from reviews.queries.snapshots import Snapshot
from reviews.reader.interface import Unclear
from reviews.rules import SITE, Fact, Kind


def is_as_planned(row: CheckInRow, site: Site, today: date) -> bool:
    """An owner learns that earlier work is late only when their own fails to start."""
    shown = row.task.position
    span = site.dates_on(today)[shown.key]
    if shown.start_date and today < shown.start_date:
        return True
    return span.finish_date == shown.finish_date


def news_of(key: str, site: Site, snapshot: Snapshot) -> Fact | None:
    """The first thing to put right about a task, or about the site."""
    today, task = snapshot.on, site.plan.task(key)
    if task is None:
        return _block_news(SITE, site, snapshot)
    if (recorded := task_in(snapshot, key)) is None:
        return None
    span, position = site.dates_on(today)[key], recorded.position
    if span.finish_date <= today:
        return Fact(Kind.DONE, today, key, date=span.finish_date)
    for blocked in (SITE, key) if is_on_site(task) else (key,):
        if (fact := _block_news(blocked, site, snapshot)) or site.block_on(blocked, today):
            return fact
    if span.finish_date == position.finish_date:
        return None
    if span.start_date <= today or position.started_date:
        return Fact(Kind.FORECAST, today, key, date=span.finish_date)
    if position.start_date and position.start_date <= today:
        return Fact(Kind.WILL_START, today, key, date=span.start_date)
    return None


def answer_to(question: Question, site: Site, today: date) -> int | None:
    """The true option, or `None` for "no change". The first stands by what was reported."""
    ask, dates = question.ask, site.dates_on(today)
    if not ask.options:
        return None
    if ask.about == Unclear.SITE_WORKING:
        return 1 if site.block_on(SITE, today) else 0
    if ask.about == Unclear.EARLIER_WORK:
        offered = ask.options[0].facts
        return 0 if all(dates[fact.task].finish_date == fact.date for fact in offered) else 1
    return 0


def _block_news(key: str, site: Site, snapshot: Snapshot) -> Fact | None:
    today = snapshot.on
    block, is_recorded = site.block_on(key, today), snapshot.state.open_block(key)
    if block and not is_recorded:
        return Fact(Kind.BLOCKED, today, key, date=block.known_date)
    if is_recorded and not block:
        last_date = max(s.held_until for s in site.setbacks if s.task == key and s.held_until)
        return Fact(
            Kind.UNBLOCKED, today, key, date=site.plan.calendar.add_working_days(last_date, 1)
        )
    return None
