import json
import re
from argparse import ArgumentTypeError
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.utils import timezone

from programmes.formats.imported import ImportedPlan
from programmes.formats.read import read_plans
from programmes.formats.sheet_settings import parse_weekdays
from programmes.formats.text import FormatError
from programmes.terminal import TerminalCommand, one_line
from reviews import odds_words
from reviews.importing.arguments import a_date, add_file_options, choices_from, plan_file
from reviews.importing.what_if import WhatIf, what_if
from reviews.rules import TaskPosition
from reviews.rules.last_days import NO_LAST_DAYS
from reviews.rules.odds.model import odds_of

NAME_WIDTH = 44


def a_slip(text: str) -> tuple[str, int]:
    if not (slip := re.fullmatch(r"\s*(.+?)\s*=\s*([-+]?\d{1,6})\s*(?:d|days?)?\s*", text)):
        raise ArgumentTypeError(f"{text!r} is not a task and a whole number of days, like POS=5")
    return slip[1], int(slip[2])


def a_week(text: str) -> frozenset[int]:
    try:
        return parse_weekdays(text)
    except ValueError as error:
        raise ArgumentTypeError(error) from None


class Command(TerminalCommand):
    help = "Print a plan file's dates, float and critical path, with any slips. Saves nothing."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "files", nargs="+", type=Path, metavar="FILE", help="CSV, XLSX, XML or XER."
        )
        add_file_options(parser)
        parser.add_argument("--workdays", type=a_week, help="mon-fri, mon-sat, all, or the like.")
        parser.add_argument(
            "--holiday", type=a_date, action="append", default=[], metavar="DATE", help="A day off."
        )
        parser.add_argument(
            "--slip",
            type=a_slip,
            action="append",
            default=[],
            metavar="ID=DAYS",
            help="Lengthen a task. Negative days are a recovery.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        problems = []
        for path in options["files"]:
            try:
                for result in self._schedule(path, options):
                    self._print(path, result, as_json=options["json"])
            except FormatError as error:
                problems += [f"{path}: {problem}" for problem in error.problems]
        if problems:
            raise CommandError("\n".join(problems))

    def _schedule(self, path: Path, options: dict[str, Any]) -> list[WhatIf]:
        choices = replace(
            choices_from(options),
            weekdays=options["workdays"],
            holidays=frozenset(options["holiday"]),
        )
        day_first = options["date_order"] == "day-first"
        plans = read_plans(
            plan_file(path, options), path.name, day_first=day_first, choices=choices
        )
        if unknown := [
            f"--slip {typed}={days}: there is no task {typed}."
            for typed, days in options["slip"]
            if not any(_key(typed, imported) for imported in plans)
        ]:
            raise FormatError(*unknown)
        results = []
        for imported in plans:
            slips = [(key, days) for t, days in options["slip"] if (key := _key(t, imported))]
            week_given = bool(choices.weekdays)
            results.append(
                what_if(imported, slips, today=timezone.localdate(), week_given=week_given)
            )
        return results

    def _print(self, path: Path, result: WhatIf, *, as_json: bool) -> None:
        where = path.name if result.name == path.stem else f"{path.name}, {result.name}"
        for line in (*result.notes, *(f"Plan check: {each}" for each in result.warnings)):
            self.stderr.write(one_line(f"{where}: {line}"), style_func=str)
        if as_json:
            self.stdout.write(json.dumps(_as_json(path, result), default=date.isoformat))
        else:
            lines = (where, *_table(result), "", *_summary(result), "")
            self.stdout.write("\n".join(map(one_line, lines)))


def _key(typed: str, imported: ImportedPlan) -> str:
    tasks = imported.plan.tasks
    named = [t.key for t in tasks if t.key.casefold() == typed.casefold()] or [
        t.key for t in tasks if t.name.casefold() == typed.casefold()
    ]
    return typed if typed in named else named[0] if len(named) == 1 else ""


def _as_json(path: Path, result: WhatIf) -> dict[str, Any]:
    outcome, odds = result.outcome, result.signs and odds_of(result.signs)
    return {
        "file": str(path),
        "name": result.name,
        "finish": outcome.forecast_date,
        "target": outcome.target_date,
        "verdict": outcome.verdict,
        "binding_task": outcome.binding_task or "NONE",
        "date_impact_days": outcome.impact_days,
        "p80_finish": odds and odds.p80_date,
        "chance_on_time": odds and odds.chance_on_time,
        "blocked": result.stopped,
        "critical_path": outcome.driving_path,
        "tasks": [
            {
                "id": each.key,
                "name": each.name,
                "start": each.start_date,
                "finish": each.finish_date,
                "total_float": each.float_days,
                "last_start": result.last_days.get(each.key, NO_LAST_DAYS).start_date,
                "last_finish": result.last_days.get(each.key, NO_LAST_DAYS).finish_date,
            }
            for each in result.positions
        ],
    }


def _table(result: WhatIf) -> list[str]:
    rows = [("ID", "Task", "Start", "Finish", "Float", "")] + [
        (
            one_line(each.key),
            one_line(each.name)[:NAME_WIDTH],
            str(each.start_date or "-"),
            str(each.finish_date or "-"),
            "-" if each.float_days is None else str(each.float_days),
            "done" if each.done else _marks(each, result),
        )
        for each in result.positions
    ]
    keys, names = (max(len(row[at]) for row in rows) for at in (0, 1))
    return [
        f"{key:{keys}}  {name:{names}}  {start:10}  {finish:10}  {spare:>5}  {mark}".rstrip()
        for key, name, start, finish, spare, mark in rows
    ]


def _marks(task: TaskPosition, result: WhatIf) -> str:
    marks = {
        "critical": task.key in result.outcome.driving_path,
        "started": task.started_date,
        "blocked": task.key in result.stopped,
    }
    return ", ".join(mark for mark in marks if marks[mark])


def _summary(result: WhatIf) -> list[str]:
    outcome = result.outcome
    return [
        f"Critical path: {', '.join(outcome.driving_path) or 'none'}",
        f"Finish {outcome.forecast_date or 'unknown'}, target {outcome.target_date or 'unknown'}",
        f"{outcome.verdict}: {outcome.rationale}",
        f"Blocked: {', '.join(result.stopped)}. These dates assume that work goes on at once."
        if result.stopped
        else odds_words.of_a_file(result.signs, outcome),
    ]
