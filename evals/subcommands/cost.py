"""Project a year's cost from the tokens that paid runs measured, and a rate card."""

from argparse import ArgumentParser
from pathlib import Path

from django.conf import settings

from evals import history
from evals.cost import Usage, load_rate_card, measured_usage, project
from evals.subcommands import options as shared
from evals.subcommands.terminal import Terminal

_COLUMNS = {
    "arm": "Arm",
    "tokens_in": "Tokens in",
    "tokens_out": "Tokens out",
    "tokens_from": "From",
    "rate": "Rate",
    "projected_cost_a_reading": "Projected, a reading",
    "projected_cost_a_year": "Projected, a year",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--programmes",
        type=shared.whole_number(1, 1_000_000),
        default=100,
        help="Live programmes, each read weekly. Default 100.",
    )
    parser.add_argument("--rates", type=Path, metavar="FILE", help="Your own rate card.")
    parser.add_argument(
        "--tokens",
        nargs=2,
        type=shared.whole_number(0, 10_000_000),
        metavar=("IN", "OUT"),
        help="Tokens for one reading, in place of measured ones.",
    )


def run(options: shared.Options, terminal: Terminal) -> None:
    path = options["rates"] or settings.FIXTURES_DIR / "evals" / "rates.toml"
    card = load_rate_card(path)
    if options["tokens"]:
        usages = [Usage("any", "given, not measured", *options["tokens"])]
    else:
        usages = list(measured_usage(has_history=history.is_kept()))
    objects = [row for usage in usages for row in project(usage, card, options["programmes"])]
    rows = ([row[name] for name in _COLUMNS] for row in objects)
    terminal.results(objects, list(_COLUMNS.values()), rows)
    terminal.say(
        f"A projection, not a bill: {options['programmes']:,} programmes read weekly, in "
        f"{card.currency}, at the rates in {path}. The built-in reader costs nothing."
    )
    if any(usage.tokens_in is None for usage in usages):
        terminal.say("To fill a dash, use `evals run --arm ARM`, or give --tokens IN OUT.")
