"""A year of finished openings, from fixtures/demo/past_year.toml. Nobody is told of any of it."""

import tomllib
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import chain, cycle
from random import Random
from typing import Any

from django.conf import settings
from django.utils import timezone

from programmes.models import Programme
from programmes.scheduling.amendments import SetDuration
from reviews.actions.changes import build_changes
from reviews.actions.odds import learn_odds
from reviews.actions.readings import publish
from reviews.models import Change, Source
from reviews.queries.snapshots import snapshot_of, snapshots_of
from reviews.rules import SITE, Fact, Kind, TaskPosition, Trial
from reviews.timetable import WEEK

# The newest began so many weeks ago, and each of the others two weeks before the next.
NEWEST_WEEKS_IN = 39
# Learning every week, as a real review does, would take the demo longer and show nothing more.
LEARN_EVERY_WEEKS = 8

Row = dict[str, Any]


def stories() -> Iterator[Row]:
    """In the form of the portfolio's stories, oldest first."""
    fixture = _read_fixture()
    stores, places = fixture["stores"], cycle(fixture["managers"].items())
    for number, (store, (region, manager)) in enumerate(zip(stores, places, strict=False), 1):
        yield {
            "reference": f"OPN-{number:03}",
            "store": store,
            "region": region,
            "manager": manager,
            "playbook": "opening",
            "weeks_in": NEWEST_WEEKS_IN + 2 * (len(stores) - number),
            "spare": Random(store).choice((0, 5, 10, 10)),
        }


def live_through(programmes: Sequence[Programme]) -> None:
    """Record each week's news and review it, as time once passed."""
    fixture = _read_fixture()
    lives = {programme: dict(_weeks(programme, fixture)) for programme in programmes}
    for number, on in enumerate(sorted(set().union(*lives.values()))):
        news = {programme: life[on] for programme, life in lives.items() if on in life}
        Change.objects.bulk_create(chain.from_iterable(news.values()))
        publish(snapshots_of(news, on), released=False)
        if number % LEARN_EVERY_WEEKS == 0:
            learn_odds(on)


def _read_fixture() -> Row:
    return tomllib.loads((settings.FIXTURES_DIR / "demo/past_year.toml").read_text("utf-8"))


def _weeks(programme: Programme, fixture: Row) -> Iterator[tuple[date, list[Change]]]:
    """Each of its review days, with the changes that were reported on it."""
    snapshot, luck = snapshot_of(programme), Random(f"{programme.store} troubles")
    misfortune = luck.uniform(0.2, 1.8)  # Troubles come together.
    to_come = [each for each in fixture["troubles"] if luck.random() < misfortune * each["chance"]]
    to_come += [each for each in fixture["remedies"] if luck.random() < each["chance"]]
    today, plan = timezone.localdate(), snapshot.baseline_plan
    on = today - (today - (plan.start_date or today)) // WEEK * WEEK
    state, author = snapshot.state, programme.manager
    while not state.complete_date and (on := on + WEEK) < today:
        trial = Trial(plan, state, on)
        trial = trial.tried(_finished(trial))
        trial = trial.tried(_events(trial, to_come, luck))
        state, reports = trial.state, (report.facts for report in trial.reports)
        rows = (build_changes(snapshot, each, author=author, source=Source.WEB) for each in reports)
        yield on, list(chain.from_iterable(rows))


def _finished(trial: Trial) -> list[Fact]:
    on, end_key = trial.on, trial.baseline_plan.end_key
    if trial.state.open_blocks:
        return [Fact(Kind.UNBLOCKED, on, SITE, quote="Cleared and certified, back on site")]
    due = [t for t in trial.positions if not t.done and t.finish_date and t.finish_date < on]
    facts = [Fact(Kind.DONE, on, task.key) for task in due]
    return facts + [Fact(Kind.COMPLETE, on, date=t.finish_date) for t in due if t.key == end_key]


def _events(trial: Trial, to_come: list[Row], luck: Random) -> list[Fact]:
    """Takes from `to_come` whatever is due this week."""
    tasks = {task.key: task for task in trial.positions} if to_come else {}
    due = [each for each in to_come if _is_due(each, tasks[each["task"]], trial.on)]
    facts = []
    for each in due:
        to_come.remove(each)
        said = {"quote": each["words"], "reason": each.get("reason", "")}
        if each.get("stops_the_site"):
            facts.append(Fact(Kind.BLOCKED, trial.on, SITE, **said))
        elif "days" in each:
            days = luck.randint(*each["days"])
            facts.append(Fact(Kind.SLIP, trial.on, each["task"], days, **said))
        elif trial.outcome().impact_days:
            amendment = SetDuration(each["task"], each["duration"])
            facts.append(Fact(Kind.PLAN_AMENDED, trial.on, amendment=amendment, **said))
    return facts


def _is_due(event: Row, task: TaskPosition, on: date) -> bool:
    day = task.start_date if "duration" in event else task.finish_date
    return day is not None and on <= day < on + WEEK
