from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from programmes.terminal import TerminalCommand, one_line
from reviews import report
from reviews.actions.extracts import is_stored, load_extracts
from reviews.extracts import ExtractError
from reviews.extracts.files import find_extracts, rivals


class Command(TerminalCommand):
    help = "Load review extracts from files or folders, and read each in review-date order."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--json", action="store_true", help="Print one JSON object a line.")
        parser.add_argument(
            "--notify", action="store_true", help="Release the escalations for sending."
        )
        parser.add_argument(
            "--allow-gap",
            action="store_true",
            help="Read an extract whose previous review is not on file. The reading says so.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        found = find_extracts(options["paths"])
        for path in found.passed_over:
            self.stderr.write(
                one_line(f"{path}: passed over, since it is not an extract"), style_func=str
            )

        refusals, contradicted = found.refusals, rivals(found.extracts)
        files = []
        for path, extract in found.extracts:
            if path in contradicted and not is_stored(extract):
                cause = f"it contradicts {contradicted[path]}, which is for the same review"
                refusals.append(str(ExtractError(str(path), extract.review_date_line, cause)))
            else:
                files.append((str(path), extract))

        readings, repeats = {}, 0
        for loaded in load_extracts(
            files=files, notify=options["notify"], allow_gap=options["allow_gap"]
        ):
            if isinstance(loaded, ExtractError):
                refusals.append(str(loaded))
            else:
                readings[loaded.reading.pk] = loaded.reading
                repeats += not loaded.is_new

        if options["json"]:
            report.print_json(self.stdout, self.stderr, readings.values())
        elif readings:
            report.print_table(self.stdout, list(readings.values()))
        if repeats:
            self.stderr.write(f"Already on file, so left as they were: {repeats}.", style_func=str)
        if refusals:
            raise CommandError("\n".join(("Refused, with nothing of them stored:", *refusals)))
        if not readings:
            raise CommandError("No extract was found.")
