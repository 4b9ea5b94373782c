"""Write a seeded corpus and its key to a folder."""

from argparse import ArgumentParser
from pathlib import Path

from evals.corpus.files import save_corpus
from evals.subcommands import options as shared
from evals.subcommands.check import describe
from evals.subcommands.terminal import Terminal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="A new or empty folder.")
    shared.add_builder_arguments(parser)
    shared.add_typed_argument(parser)


def run(options: shared.Options, terminal: Terminal) -> None:
    shared.refuse_unless_empty(options["folder"])
    corpus = shared.corpus_of(options)
    save_corpus(corpus, options["folder"])
    describe(corpus, terminal)
    terminal.say(f"Written to {options['folder']}.")
