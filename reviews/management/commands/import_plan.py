import json
from argparse import BooleanOptionalAction
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from programmes.formats.day_one import is_day_one
from programmes.formats.imported import ColumnUse
from programmes.formats.text import FormatError, storable
from programmes.models import Calendar, Playbook, Programme, ProgrammeKind
from programmes.refusals import Refused
from programmes.terminal import TerminalCommand, one_line
from reviews.importing import files
from reviews.importing.arguments import add_file_options, choices_from, plan_file
from reviews.importing.columns import label_of
from reviews.importing.report import Report, Result
from reviews.queries.roll_out import behind
from reviews.wording import counted

FOR_A_NEW_PROGRAMME = ("store", "manager", "calendar", "confidential")


class Command(TerminalCommand):
    help = (
        "Import a CSV, XLSX, MS Project XML or P6 XER file: as a playbook named after it, "
        "or with --programme as a draft programme or a newer copy of one. "
        "A day-one workbook is recognised by its columns."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        purpose = parser.add_mutually_exclusive_group()
        purpose.add_argument(
            "--playbook", nargs="?", const="", metavar="NAME", help="Import as this playbook."
        )
        purpose.add_argument(
            "--programme",
            nargs="?",
            const="",
            metavar="REFERENCE",
            help="Start this programme as a draft or, if it exists, record the differences.",
        )
        parser.add_argument("--dry-run", action="store_true", help="Preview, and save nothing.")
        parser.add_argument(
            "--as-previewed",
            default="",
            metavar="CODE",
            help="Save only if that does just what the dry run with this code showed.",
        )
        parser.add_argument("--live", action="store_true", help="Set the draft live as well.")
        parser.add_argument("--replace", action="store_true", help="Revise a playbook that exists.")
        parser.add_argument("--kind", choices=ProgrammeKind.values)
        parser.add_argument(
            "--store", help="A new programme's store. The default is the file's name."
        )
        parser.add_argument("--manager", help="A new programme's manager, by name or email.")
        parser.add_argument("--calendar", help="A new programme's calendar, by name.")
        parser.add_argument("--confidential", action=BooleanOptionalAction)
        add_file_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        options = {k: storable(v) if isinstance(v, str) else v for k, v in options.items()}
        try:
            data = plan_file(path, options)
            report = files.import_file(
                data=data,
                name=storable(path.name),
                purpose=_purpose(data, options),
                choices=choices_from(options),
                author=None,
                day_first=options["date_order"] == "day-first",
                preview=options["dry_run"],
                as_previewed=options["as_previewed"],
                live=options["live"],
            )
        except (FormatError, Refused) as error:
            raise CommandError(f"Nothing was imported from {path}.\n{error}") from None
        self._print(report, options)
        revised = any(each.kind == "playbook" and each.differences for each in report.results)
        if revised and not options["replace"]:
            self.stderr.write("To save this over the playbook, add --replace.", style_func=str)

    def _print(self, report: Report, options: dict[str, Any]) -> None:
        as_json, saved = options["json"], not options["dry_run"]

        def say(line: object) -> None:
            (self.stderr if as_json else self.stdout).write(one_line(str(line)), style_func=str)

        for result in report.results:
            say(_headline(result, saved))
            if result.outcome:
                say(f"  {result.outcome.verdict}: {result.outcome.rationale}")
            for line in (
                *(f"Warning: {each}" for each in result.cautions),
                *(f"Change: {each}" for each in result.differences),
                *result.notes,
                *(f"Plan check: {each}" for each in result.warnings),
            ):
                say(f"  {line}")
            if as_json:
                found = _as_json(result, saved) | {"code": report.code}
                self.stdout.write(json.dumps(found, default=date.isoformat))
        for note in report.notes:
            say(note)
        if report.new_people:
            say(f"New people: {', '.join(report.new_people)}.")
        for line in _after_saving(report, options) if saved else _after_previewing(report):
            say(line)


def _after_previewing(report: Report) -> Iterator[str]:
    if uses := [each for each in report.columns.uses if each.field]:
        said = "; ".join(_column(each) for each in uses)
        yield f"Columns: {said}. To change one, add --column 'HEADER=FIELD'."
    yield "This is a preview: nothing was saved."
    if any(each.differences for each in report.results):
        yield f"To save it only if nobody edits the plan meanwhile: --as-previewed {report.code}"


def _column(use: ColumnUse) -> str:
    label = label_of(use.field)
    return label if use.header == label else f"“{use.header}” is {label}"


def _after_saving(report: Report, options: dict[str, Any]) -> Iterator[str]:
    if report.columns.chosen:
        yield "The choice of columns is remembered for files with these headers."
    if options["live"]:
        yield from (f"{each.saved} is {_status(each)}." for each in report.results)
    for playbook in (each.saved for each in report.results if each.differences):
        if isinstance(playbook, Playbook) and (
            waiting := behind(playbook, Programme.objects.all())
        ):
            yield (
                f"“{playbook}” has {counted(len(waiting), 'running programme')} without this "
                "revision. Choose “Preview the roll-out” on its page."
            )
    first = report.results[0]
    if not (isinstance(first.saved, Programme) and first.is_draft):
        return
    yield "A draft sends nothing until staff set it live."
    if options["programme"] is None and not options["manager"]:  # A day-one workbook.
        yield (
            "In the admin's list of programmes, choose “Set the selected drafts live”. "
            "With --live, a workbook's programmes arrive live."
        )
    else:
        yield (
            "Choose “Go live” on its page, or run this again with "
            f"--programme {first.saved.reference} --live."
        )


def _purpose(data: bytes, options: dict[str, Any]) -> files.Purpose:
    reference, kind = options["programme"], options["kind"] or ""
    given = [f"--{name}" for name in FOR_A_NEW_PROGRAMME if options[name] is not None]
    if reference is None and (options["playbook"] is not None or not given):
        if given:
            raise Refused(f"A playbook takes no {' or '.join(given)}.")
        if options["playbook"] is None and is_day_one(data):
            return files.AsDayOne()
        may_replace = options["replace"] or options["dry_run"]
        return files.AsPlaybook(options["playbook"] or "", kind, may_replace)
    if programme := Programme.objects.filter(reference__iexact=reference or "").first():
        _refuse_other_details(programme, options)
        return files.AsNewerCopy(programme)
    if not options["manager"]:
        raise Refused("A new programme needs a manager: add --manager NAME.")
    calendar = Calendar.objects.filter(name__iexact=options["calendar"] or "").first()
    if options["calendar"] and not calendar:
        raise Refused(f"There is no calendar called “{options['calendar']}”.")
    return files.AsNewProgramme(
        manager=options["manager"],
        reference=reference or "",
        store=options["store"] or "",
        kind=kind,
        confidential=options["confidential"],
        calendar=calendar,
    )


def _refuse_other_details(programme: Programme, options: dict[str, Any]) -> None:
    """The options that started a programme may be repeated, but a newer copy changes none."""
    on_file = {
        "manager": (programme.manager.name, programme.manager.email),
        "store": (programme.store,),
        "kind": (programme.kind,),
        "calendar": (programme.calendar or "none",),
        "confidential": (programme.confidential,),
    }
    for name, values in on_file.items():
        known = [str(value).casefold() for value in values]
        if options[name] is not None and str(options[name]).casefold() not in known:
            raise Refused(
                f"{programme} has {name} “{values[0]}”; a file cannot alter that, "
                f"so leave out --{name}."
            )


def _headline(result: Result, saved: bool) -> str:
    verb = result.action if saved or result.action == "unchanged" else f"would be {result.action}"
    size = f"{len(result.plan.tasks)} tasks, {result.link_count} links, {result.plan.method} method"
    return f"{result.kind.capitalize()} “{result.saved}” {verb}: {size}."


def _status(result: Result) -> str | None:
    return result.saved.status if isinstance(result.saved, Programme) else None


def _as_json(result: Result, saved: bool) -> dict[str, Any]:
    outcome = result.outcome
    return {
        result.kind: result.saved.reference
        if isinstance(result.saved, Programme)
        else result.saved.name,
        "action": result.action,
        "saved": saved,
        "method": result.plan.method,
        "tasks": len(result.plan.tasks),
        "links": result.link_count,
        "changes": result.differences,
        "warnings": result.cautions,
        "status": _status(result),
        "verdict": outcome and outcome.verdict,
        "finish": outcome and outcome.forecast_date,
    }
