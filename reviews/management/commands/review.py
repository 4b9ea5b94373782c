from argparse import ArgumentTypeError
from datetime import date
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.utils import timezone

from programmes.models import Programme
from programmes.refusals import Refused
from programmes.terminal import TerminalCommand, one_line
from reviews import report
from reviews.actions.weekly import run_review
from reviews.heartbeat import ping_if_complete


def review_date(text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date such as 2027-03-01") from None
    if not 1970 <= day.year <= 2200:
        raise ArgumentTypeError(f"{text} is not a likely date; check the year")
    return day


class Command(TerminalCommand):
    help = "Review every live programme that has no reading this week, and print the week's table."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--date", type=review_date, help="Review as of this day (YYYY-MM-DD).")
        parser.add_argument("--json", action="store_true", help="Print one JSON object a line.")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            result = run_review(on=options["date"])
        except Refused as refusal:
            raise CommandError(refusal) from None
        if options["date"] and options["date"] > timezone.localdate():
            self._say(f"Read as of {options['date']}: no earlier week can be reviewed now.")

        if options["json"]:
            report.print_json(self.stdout, self.stderr, result.readings)
        elif result.readings or result.missing:
            report.print_table(self.stdout, result.readings, result.missing)
        if not (result.readings or result.missing):
            self._say("No live programme is on the weekly schedule.")
        waiting = Programme.objects.filter(status=Programme.Status.LIVE, on_schedule=False).count()
        if waiting:
            self._say(f"Not reviewed, because they are read when an extract arrives: {waiting}.")
        if result.missing:
            causes = (one_line(f"{each.reference}: {why}") for each, why in result.missing.items())
            raise CommandError("\n".join(("The run is not complete.", *causes)))
        ping_if_complete()

    def _say(self, text: str) -> None:
        self.stderr.write(text, style_func=str)
