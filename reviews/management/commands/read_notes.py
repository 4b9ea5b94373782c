import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from programmes.terminal import TerminalCommand
from reviews.reader.cases import BadCases, Case, load_cases, load_playbooks
from reviews.reader.interface import ReadNote
from reviews.reader.measures import measure
from reviews.reader.scoring import Grade, grade, labelled, score
from reviews.readers import configured_reader
from reviews.rules.facts import Fact


class Command(TerminalCommand):
    help = "Read site notes from a file, with no database, and score any that carry labels."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("cases", type=Path, metavar="CASES.jsonl", help="One note a line.")
        parser.add_argument(
            "--playbooks",
            type=Path,
            action="append",
            required=True,
            metavar="FILE",
            help="The playbooks that the cases name, as JSON. May be given more than once.",
        )
        parser.add_argument("--json", action="store_true", help="The output is JSON in any case.")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            playbooks = load_playbooks(*options["playbooks"])
            cases = load_cases(options["cases"], playbooks, day_first=settings.DAY_FIRST)
        except BadCases as error:
            raise CommandError(str(error)) from error

        reader, remarks = configured_reader(has_database=False), set()
        grades: dict[str, list[Grade]] = defaultdict(list)
        labelled = []
        for case in cases:
            read = reader.read(case.note)
            self.stdout.write(json.dumps(_line(case, read)))
            remarks.add(read.remark)
            if case.changes is not None:
                grades[case.playbook].append(grade(case, read))
                labelled.append((case, read))

        lines = sorted(remarks - {""})
        if len(grades) > 1:
            lines += [f"{playbook}, {score(found)}" for playbook, found in grades.items()]
        if grades:
            lines += [f"{name}: {share}" for name, share in measure(labelled).items()]
            lines.append(f"All {score(g for found in grades.values() for g in found)}")
        for line in lines:
            self.stderr.write(line, style_func=str)


def _line(case: Case, read: ReadNote) -> dict[str, Any]:
    return {
        "id": case.id,
        "changes": [_change(fact) for fact in read.facts],
        "ask": bool(read.asks),
        "questions": [
            {"text": ask.text, "options": [option.label for option in ask.options]}
            for ask in read.asks
        ],
        "passed_over": [ask.quote for ask in read.passed_over],
        "reader": read.reader,
    }


def _change(fact: Fact) -> dict[str, Any]:
    fields = labelled(fact).model_dump(mode="json", exclude_none=True)
    unit = {"unit": fact.unit} if "days" in fields else {}
    return {**fields, **unit, "quote": fact.quote}
