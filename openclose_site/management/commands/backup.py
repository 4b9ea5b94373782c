from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from openclose_site import backups
from programmes.refusals import Refused
from programmes.terminal import TerminalCommand


class Command(TerminalCommand):
    help = "Copy the whole database to a file, while Openclose runs."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", type=Path, metavar="FILE", help="Replaced only once the new copy is whole."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        try:
            backups.back_up(path)
        except Refused as refusal:
            raise CommandError(str(refusal)) from None
        except OSError as error:
            raise CommandError(f"{path}: {error.strerror}.") from None
        self.stdout.write(f"Backed up {backups.described()} to {path}.")
