from typing import Any

from django.core.management.base import CommandError, CommandParser

from evals.corpus.corpus import CorpusError
from evals.subcommands import (
    backtest,
    bands,
    build,
    cadence,
    check,
    compare,
    cost,
    export,
    networks,
    notes,
    odds,
    probe,
    run,
    season,
    show,
)
from evals.subcommands.terminal import Terminal
from programmes.refusals import Refused
from programmes.terminal import TerminalCommand
from reviews.reader.cases import BadCases

_MODULES = (
    *(run, check, build, probe, cadence, season, cost, show, compare, bands, export, notes),
    *(networks, backtest, odds),
)
SUBCOMMANDS = {module.__name__.rpartition(".")[2]: module for module in _MODULES}


class Command(TerminalCommand):
    help = "Measure whether the answers are right. No programme is ever changed."

    def add_arguments(self, parser: CommandParser) -> None:
        subparsers = parser.add_subparsers(dest="subcommand", required=True)
        for name, module in SUBCOMMANDS.items():
            subparser = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
            subparser.add_argument("--json", action="store_true", help="One JSON object a line.")
            module.add_arguments(subparser)

    def handle(self, *args: Any, **options: Any) -> None:
        terminal = Terminal(self.stdout, self.stderr, as_json=options["json"])
        try:
            SUBCOMMANDS[options["subcommand"]].run(options, terminal)
        except CorpusError as error:
            raise CommandError(f"The corpus cannot be used:\n{error}") from None
        except (Refused, BadCases) as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(f"{error.filename or 'Output'}: {error.strerror}.") from None
        except KeyboardInterrupt:
            message = "Stopped. Any calls that were paid for are kept for the same command."
            raise CommandError(message, returncode=130) from None
