import json
import pkgutil
from importlib import import_module
from typing import Any

from django.core.management.base import CommandParser

from evals import benchmarks
from programmes.terminal import TerminalCommand


class Command(TerminalCommand):
    help = "Run a benchmark. None touches live data."

    def add_arguments(self, parser: CommandParser) -> None:
        subparsers = parser.add_subparsers(dest="benchmark", required=True)
        for found in pkgutil.iter_modules(benchmarks.__path__):
            if found.name.startswith("_"):
                continue
            module = import_module(f"{benchmarks.__name__}.{found.name}")
            summary = (module.__doc__ or "").partition("\n")[0]
            subparser = subparsers.add_parser(found.name, help=summary, description=module.__doc__)
            subparser.add_argument("--json", action="store_true", help="One JSON object a line.")
            module.add_arguments(subparser)

    def handle(self, *args: Any, **options: Any) -> None:
        for row in import_module(f"{benchmarks.__name__}.{options['benchmark']}").run(options):
            plain = "  ".join(f"{name}={value}" for name, value in row.items())
            self.stdout.write(json.dumps(row, default=str) if options["json"] else plain)
