"""Verify a corpus and its key, and say what it holds. Every run does the same first."""

from argparse import ArgumentParser
from pathlib import Path

from evals.corpus.check import reckonable
from evals.corpus.corpus import Corpus
from evals.subcommands import options as shared
from evals.subcommands.terminal import Terminal
from reviews.rules import Verdict

_TITLES = {
    "corpus": "Corpus hash",
    "programmes": "Programmes",
    "readings": "Readings",
    "tags": "Changes as tags",
    "typed_changes": "Typed changes",
    "prose_changes": "Changes in prose",
    "notes": "Prose entries",
    "no_change_notes": "Prose entries with no change",
    "escalations_due": "Escalations due",
    "need_memory": "Verdicts that need memory",
    "count_misleads": "Readings where counting misleads",
    "keys_reckoned": "Keys worked out again",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, help="The same as --corpus.")
    shared.add_corpus_arguments(parser)
    shared.add_typed_argument(parser)


def run(options: shared.Options, terminal: Terminal) -> None:
    corpus = shared.corpus_of(options | {"corpus": options["folder"] or options["corpus"]})
    describe(corpus, terminal)
    terminal.say("Every extract is read and has one key, and every key is legal.")


def describe(corpus: Corpus, terminal: Terminal) -> None:
    reckoned = sum(len(reckonable(weeks)) for weeks in corpus.programmes())
    held = corpus.composition() | {"keys_reckoned": reckoned}
    verdicts = [each.key.verdict for each in corpus.readings]
    rows = [(title, held[name]) for name, title in _TITLES.items() if name in held]
    rows += [(verdict.value, verdicts.count(verdict)) for verdict in Verdict]
    terminal.results([held], ["", "Count"], rows)
