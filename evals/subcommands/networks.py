"""Send labelled updates, lists and emails to network programmes, and grade how they then stand."""

from argparse import ArgumentParser
from dataclasses import replace

from evals.grading import figures
from evals.message_sets import SETS, cases_of
from evals.networks.figures import TITLES, rates
from evals.networks.play import play
from evals.scratch import scratch_database
from evals.subcommands.options import Options, whole_number
from evals.subcommands.terminal import Terminal
from reviews.readers import builtin_reader, sentence_model_fault


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        action="append",
        choices=SETS,
        help="May be repeated. Default: unseen, which alone is held out.",
    )
    parser.add_argument(
        "--seed", type=whole_number(0, 2**32), default=1, help="Of the networks. Default 1."
    )
    parser.add_argument(
        "--messages", type=whole_number(1, 1000), help="Take only so many from each set."
    )


def run(options: Options, terminal: Terminal) -> None:
    names = dict.fromkeys(options["set"] or ["unseen"])
    cases = [case for name in names for case in cases_of(name)[: options["messages"]]]
    played = []
    with scratch_database(), terminal.progress("Messages", len(cases)) as advance:
        for case in cases:
            played.append(play(case, builtin_reader(), options["seed"]))
            advance()
    arms = {
        "unread": rates([replace(each, read=each.unread) for each in played]),
        "builtin": rates(played),
    }
    terminal.results(
        ({"arm": arm, **figures(each)} for arm, each in arms.items()),
        ["", *arms],
        ([title, *(each[name] for each in arms.values())] for name, title in TITLES.items()),
    )
    if fault := sentence_model_fault():
        terminal.tell(f"{fault} These figures are the weaker reader's.")
