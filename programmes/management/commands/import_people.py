import json
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.db import transaction

from programmes.actions.people import import_people
from programmes.formats.limits import read_file
from programmes.formats.people import read_people
from programmes.formats.text import FormatError
from programmes.refusals import Refused
from programmes.terminal import TerminalCommand, one_line


class Command(TerminalCommand):
    help = (
        "Add or update people from a CSV or XLSX file with Name and Email, "
        "and optionally Deputy, Firm and Prefers email."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--dry-run", action="store_true", help="Say what would be done.")
        parser.add_argument("--json", action="store_true", help="Print one JSON object a person.")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            listed = read_people(read_file(options["file"]))
            with transaction.atomic():
                result = import_people(listed=listed.people)
                transaction.set_rollback(options["dry_run"])
        except (FormatError, Refused) as error:
            raise CommandError(f"{options['file']}: {error}") from None

        for warning in (*listed.warnings, *result.warnings):
            self.stderr.write(one_line(warning), style_func=self.style.WARNING)
        counts = Counter(result.outcomes.values())
        summary = ", ".join(
            f"{counts[each]:,} {each}" for each in ("added", "updated", "unchanged")
        )
        summary += ". Nothing was saved." if options["dry_run"] else "."
        if not options["json"]:
            self.stdout.write(summary)
            return
        for person, outcome in result.outcomes.items():
            deputy = person.deputy.name if person.deputy else None
            row: dict[str, object] = {"name": person.name, "email": person.email, "deputy": deputy}
            firm = person.firm.name if person.firm else None
            row |= {"firm": firm, "prefers_email": person.prefers_email}
            self.stdout.write(json.dumps(row | {"outcome": outcome}))
        self.stderr.write(summary, style_func=str)
