"""Replay the same facts at daily, weekly and fortnightly reviews."""

from argparse import ArgumentParser

from evals.cadence import compare_cadences
from evals.subcommands import options as shared
from evals.subcommands.terminal import Terminal
from reviews.readers import builtin_reader


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_corpus_arguments(parser)


def run(options: shared.Options, terminal: Terminal) -> None:
    cadences = list(compare_cadences(shared.corpus_of(options), builtin_reader()))
    objects = [each.figures() for each in cadences]
    terminal.results(
        objects,
        ["Reviews", "Readings", "Slips noticed", "Days to notice: mean", "Median", "p95"],
        (
            (
                each.name,
                each.readings,
                each.noticed,
                o["days_mean"],
                o["days_median"],
                o["days_p95"],
            )
            for each, o in zip(cadences, objects, strict=True)
        ),
    )
    terminal.say("A slip goes unnoticed if it clears, or another overtakes it, between reviews.")
