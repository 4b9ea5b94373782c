import json
from typing import Any

from django.core.management.base import CommandError, CommandParser

from programmes.models import Programme
from programmes.terminal import TerminalCommand, one_line
from reviews.models import Reading
from reviews.replay import differences


class Command(TerminalCommand):
    help = "Replay every change, and report each stored reading or carried state that differs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="Print one JSON object a line.")

    def handle(self, *args: Any, **options: Any) -> None:
        faults = []
        for programme in Programme.objects.all():
            try:
                found = list(differences(programme))
            except ValueError as error:
                faults.append(f"{programme.reference} could not be replayed: {error}")
                continue
            for row in found:
                self.stdout.write(
                    json.dumps(row, default=str) if options["json"] else one_line(_line(row))
                )
            if found:
                faults.append(f"{programme.reference} differs from its replay.")
        if faults:
            raise CommandError("\n".join(faults))
        verdict = f"All {Reading.objects.count():,} readings match a replay of their changes."
        (self.stderr if options["json"] else self.stdout).write(verdict, style_func=str)


def _line(row: dict[str, Any]) -> str:
    return (
        "{programme} {review_date} (rules {rules_version}): {field} is stored as {stored}, "
        "and replays as {replayed}"
    ).format_map(row)
