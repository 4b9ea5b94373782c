"""Fit the default odds to a file of real projects, and score them on those held out."""

from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from evals import odds
from evals.subcommands.options import Options
from evals.subcommands.terminal import Terminal
from programmes.refusals import Refused
from reviews.rules.odds.model import odds_of
from reviews.rules.odds.scoring import FEWEST_PROGRAMMES


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="Projects as JSON: see docs/odds.md.")


def run(options: Options, terminal: Terminal) -> None:
    try:
        projects = TypeAdapter(list[odds.Project]).validate_json(options["file"].read_bytes())
    except ValidationError as error:
        raise Refused(f"{options['file']} is not a list of projects. {error}") from None
    reports = list(odds.reports_of(projects))
    if len({each.family for each in reports if each.overrun_days > 0}) < FEWEST_PROGRAMMES:
        raise Refused(f"A fit needs at least {FEWEST_PROGRAMMES} different projects that ran late.")
    methods = {
        "Time left, scaled; held out": odds.scaled_time_left(reports),
        "Fitted; held out": odds.held_out(reports),
        "As shipped": [odds_of(each.signs) for each in reports],
    }
    marks = {name: odds.marks(reports, given) for name, given in methods.items()}
    terminal.results(
        ({"method": name, "reports": len(reports), **asdict(m)} for name, m in marks.items()),
        ["Method", "80% date met", "Brier", "Pinball"],
        ((n, f"{m.p80_met:.0%}", f"{m.brier:.3f}", f"{m.pinball:.2f}") for n, m in marks.items()),
    )
    terminal.say(f"{len(reports)} reports on {len(projects)} projects give {odds.fit(reports)}.")
