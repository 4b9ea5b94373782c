from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from programmes.formats.export import FORMATS
from programmes.formats.text import storable
from programmes.models import Playbook, Programme
from programmes.terminal import TerminalCommand
from reviews.importing.day_one import day_one_template
from reviews.importing.exports import export_playbook, export_programme


class Command(TerminalCommand):
    help = "Write a playbook or a programme as a file that imports back, or the day-one workbook."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="Ending in .csv or .xlsx.")
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--playbook", type=storable, metavar="NAME")
        what.add_argument("--programme", type=storable, metavar="REFERENCE")
        what.add_argument("--day-one", action="store_true", help="The workbook to fill in.")

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        file_format = path.suffix.lower().lstrip(".")
        allowed = ["xlsx"] if options["day_one"] else list(FORMATS)
        if file_format not in allowed:
            raise CommandError(f"The file's name must end in .{' or .'.join(allowed)}.")
        try:
            path.write_bytes(_content(options, file_format))
        except OSError as error:
            raise CommandError(f"{path} cannot be written: {error.strerror}.") from None
        self.stdout.write(f"Wrote {path}.")


def _content(options: dict[str, Any], file_format: str) -> bytes:
    if options["day_one"]:
        if not Playbook.objects.exists():
            raise CommandError("Import a playbook first: the workbook lists their roles and tasks.")
        return day_one_template()
    if options["programme"] is not None:
        if programme := Programme.objects.filter(reference__iexact=options["programme"]).first():
            return export_programme(programme, file_format)
        raise CommandError(f"There is no programme {options['programme']}.")
    if playbook := Playbook.objects.filter(name__iexact=options["playbook"]).first():
        return export_playbook(playbook, file_format)
    known = ", ".join(Playbook.objects.values_list("name", flat=True)) or "none yet"
    raise CommandError(f"There is no playbook “{options['playbook']}” ({known}).")
