"""Check the free arms against their committed bands, as `make test` does, or rewrite the bands."""

from argparse import ArgumentParser

from django.conf import settings

from evals.bands import load_bands, measure, regressions, save_bands
from evals.corpus.builder import build_corpus
from evals.subcommands.options import Options
from evals.subcommands.terminal import Terminal
from programmes.refusals import Refused
from reviews.reader.pretrained import is_installed


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--write", action="store_true", help="Accept today's figures.")


def run(options: Options, terminal: Terminal) -> None:
    path = settings.FIXTURES_DIR / "evals" / "bands.json"
    corpus = build_corpus(settings.FIXTURES_DIR / "notes" / "test")
    results = measure(corpus, settings.READER_MODEL_DIR)
    if options["write"]:
        save_bands(path, results)
    terminal.results(
        ({"arm": name} | r.rates["verdict"].figures("verdict") for name, r in results.items()),
        ["Arm", "Verdict", "All five"],
        ((name, r.rates["verdict"], r.rates["all_five"]) for name, r in results.items()),
    )
    if not is_installed(settings.READER_MODEL_DIR):
        terminal.tell("The reader's pretrained model is absent, so its bands were not measured.")
    if found := list(regressions(load_bands(path), results)):
        raise Refused("\n".join([*found, "If that is meant, run `manage.py evals bands --write`."]))
    terminal.say(f"Written to {path}." if options["write"] else "Every figure is within its band.")
