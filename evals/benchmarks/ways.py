"""Time the search for a way back, and the last safe days, on generated plans."""

from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Any

from evals.benchmarks._timing import timed
from evals.benchmarks.engine import generated_plan
from programmes.scheduling.network import schedule
from programmes.scheduling.plan import Plan
from reviews.rules import opening_state
from reviews.rules.last_days import last_days
from reviews.rules.whatif import advice_for, ways_back


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--tasks", type=int, nargs="+", default=[60, 600, 6000], help="Plan sizes.")
    parser.add_argument("--late", type=int, nargs="+", default=[7, 28], help="Calendar days late.")


def run(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for size in options["tasks"]:
        plan = _with_limits(generated_plan(size))
        for days in options["late"]:
            target_date = schedule(plan).finish_date - timedelta(days)
            yield _measure(replace(plan, target_date=target_date))


def _with_limits(plan: Plan) -> Plan:
    """Every task can lose a quarter of its length, and every fifth has a soft link."""
    tasks = tuple(
        replace(
            task,
            shortest_days=(task.duration_days or 0) - (task.duration_days or 0) // 4,
            soft_links=tuple(link.predecessor for link in task.links[: at % 5 == 0]),
        )
        for at, task in enumerate(plan.tasks)
    )
    return replace(plan, tasks=tasks)


def _measure(plan: Plan) -> dict[str, Any]:
    assert plan.start_date
    state, on, found = opening_state(plan, manager=""), plan.start_date, []
    searching = timed(lambda: found.append(advice_for(plan, state, on)))
    advice = found[0]
    assert advice
    return {
        "tasks": len(plan.tasks),
        "days_late": advice.overrun_days,
        "days_won": advice.days_won,
        "changes": len(advice.changes),
        "proved": advice.is_most and advice.is_fewest,
        "advice_cpu_seconds": searching["cpu_seconds"],
        "ways_cpu_seconds": timed(lambda: ways_back(plan, state, on))["cpu_seconds"],
        "last_days_cpu_seconds": timed(lambda: last_days(plan, state, on))["cpu_seconds"],
    }
