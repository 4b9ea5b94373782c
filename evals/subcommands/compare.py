"""Difference two runs of one arm, if they differ in nothing but the thing under test."""

from argparse import ArgumentParser

from evals import guards, history
from evals.grading import TITLES
from evals.subcommands import options as shared
from evals.subcommands.show import ROW_ID, stored_run
from evals.subcommands.terminal import Terminal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("before", type=ROW_ID, metavar="BEFORE")
    parser.add_argument("after", type=ROW_ID, metavar="AFTER")
    parser.add_argument("--testing", choices=guards.TESTABLE, help="The guard that may differ.")


def run(options: shared.Options, terminal: Terminal) -> None:
    before, after = stored_run(options["before"]), stored_run(options["after"])
    found = history.differences(before, after, options["testing"])
    terminal.results(
        (
            {"metric": each.metric, "points": each.points}
            | each.before.figures("before")
            | each.after.figures("after")
            for each in found
        ),
        ["", str(before), str(after), "Points"],
        ((TITLES[each.metric], each.before, each.after, each.points) for each in found),
    )
    terminal.say(f"Changed: {guards.describe_changes(before.guards, after.guards) or 'no guard'}.")
