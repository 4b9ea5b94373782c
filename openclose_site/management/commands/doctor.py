import json
from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandError, CommandParser

from openclose_site.health.checks import Status, findings
from programmes.terminal import TerminalCommand, one_line


class Command(TerminalCommand):
    help = "Check that the watch is working, and say how to fix whatever is not."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="Print one JSON object a line.")

    def handle(self, *args: Any, **options: Any) -> None:
        failed = []
        for name, finding in findings():
            if options["json"]:
                self.stdout.write(json.dumps({"check": name, **asdict(finding)}))
            else:
                self.stdout.write(f"{finding.status:8} {name:11} {one_line(finding.detail)}")
                if finding.fix:
                    self.stdout.write(f"{'':20} Fix: {finding.fix}")
            if finding.status == Status.FAILED:
                failed.append(name)
        if failed:
            raise CommandError(f"Not working: {', '.join(failed)}.")
