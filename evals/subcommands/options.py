"""The options that subcommands share, and the corpus that they describe."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from django.conf import settings

from evals import history
from evals.arms.lineup import PAID, Contender
from evals.arms.paid import calls_left_today
from evals.corpus import builder
from evals.corpus.check import problems
from evals.corpus.corpus import Corpus, CorpusError
from evals.corpus.files import TYPED_FILE, load_corpus
from evals.subcommands.terminal import Terminal
from programmes.refusals import Refused
from reviews.reader.llm.reader import MOST_CORRECTIONS

Options = dict[str, Any]
NEEDS_TABLES = "Run `manage.py migrate` first"


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and len(text) < 20 and least <= int(text) <= most):
            raise ArgumentTypeError(f"must be a whole number from {least:,} to {most:,}")
        return int(text)

    return parse


def add_builder_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=whole_number(0, 2**32), help=f"Default {builder.SEED}.")
    parser.add_argument("--weeks", type=whole_number(1, 26), help=f"Default {builder.WEEKS}.")
    parser.add_argument(
        "--programmes",
        type=whole_number(1, 1000),
        help=f"How many to build (default {builder.PROGRAMMES}), or to take from your corpus.",
    )


def add_typed_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--typed", action="store_true", help="Build it with typed starts, blocks and risks too."
    )


def add_corpus_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--corpus", type=Path, metavar="FOLDER", help="Your own extracts.")
    parser.add_argument("--key", type=Path, help="Their key. Default: gold.jsonl beside them.")
    add_builder_arguments(parser)


def add_arm_arguments(parser: ArgumentParser, choices: Sequence[str], default: str) -> None:
    parser.add_argument(
        "--arm", action="append", choices=choices, help=f"May be repeated. Default: {default}."
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="State the number of model calls, and stop."
    )


def arms_of(options: Options, default: Sequence[str]) -> list[str]:
    arms = list(dict.fromkeys(options["arm"] or default))
    if set(arms) & set(PAID) and not history.is_kept():
        raise Refused(f"{NEEDS_TABLES}: a paid run keeps its calls and the daily cap there.")
    return arms


def corpus_of(options: Options) -> Corpus:
    """The corpus that the options describe, once it has passed its checks."""
    path, given = options.get("corpus"), ("seed", "programmes", "weeks")
    sizes = {name: options[name] for name in given if options[name] is not None}
    if path is None:
        if options.get("key"):
            raise Refused("--key needs --corpus, the folder of extracts that it is the key to.")
        corpus = builder.build_corpus(
            settings.FIXTURES_DIR / "notes" / "test", typed=bool(options.get("typed")), **sizes
        )
    elif options.get("typed"):
        raise Refused(f"--typed builds a corpus. Your own keeps its typed changes in {TYPED_FILE}.")
    elif sizes.keys() - {"programmes"}:
        raise Refused("--seed and --weeks build a corpus, so they cannot go with your own.")
    else:
        corpus = load_corpus(path, options["key"])
        taken = islice(corpus.programmes(), sizes.get("programmes"))
        corpus = Corpus(corpus.name, tuple(chain.from_iterable(taken)))
    if corpus.typed and "typed" not in options:
        raise Refused("This corpus has typed changes, which only build, check and run can use.")
    if found := problems(corpus):
        raise CorpusError(*found)
    return corpus


def state_calls(terminal: Terminal, contender: Contender, calls: int) -> None:
    """Say what a paid arm will spend, before it spends any."""
    if contender.client is None:
        return
    most = calls * (1 + MOST_CORRECTIONS)
    corrections = f", or up to {most:,} if answers need correcting" if contender.reader else ""
    kept = contender.client.calls_kept()
    resumed = f" {kept:,} are kept from an interrupted run and are not made again." if kept else ""
    terminal.tell(
        f"{contender.name}: {calls:,} calls to {contender.guards['model']}{corrections}.{resumed} "
        f"Today's cap has {calls_left_today():,} left."
    )


def refuse_unless_empty(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise Refused(f"{folder} is not an empty folder, and nothing is overwritten.")
