"""Import a file, or show what importing it would do."""

from dataclasses import dataclass, replace
from pathlib import PurePath

from django.conf import settings
from django.db import transaction
from django.db.models import Max

from programmes.access import Action, Actor, require
from programmes.actions.programmes import new_programme, set_status
from programmes.formats.assemble import Choices
from programmes.formats.day_one import is_day_one
from programmes.formats.imported import ImportedPlan, ImportNote, NoteKind, listed
from programmes.models import Calendar, Person, Programme, ProgrammeKind
from programmes.people import find_or_add_person
from programmes.refusals import Refused
from programmes.stores import twin_warnings
from reviews.importing.columns import read_with_columns, remember
from reviews.importing.day_one import load_day_one
from reviews.importing.mix_ups import another_kind, another_store
from reviews.importing.playbooks import import_playbook
from reviews.importing.programmes import import_programme, update_programme
from reviews.importing.report import Report, code_of
from reviews.queries.snapshots import snapshot_of


@dataclass(frozen=True, slots=True)
class AsPlaybook:
    """With no name, the playbook is named after the file."""

    name: str = ""
    kind: str = ""
    may_replace: bool = False


@dataclass(frozen=True, slots=True)
class AsNewProgramme:
    manager: str
    reference: str = ""
    store: str = ""
    kind: str = ""
    confidential: bool | None = None
    calendar: Calendar | None = None
    same_day_notice: bool = False


@dataclass(frozen=True, slots=True)
class AsNewerCopy:
    programme: Programme


@dataclass(frozen=True, slots=True)
class AsDayOne:
    pass


Purpose = AsPlaybook | AsNewProgramme | AsNewerCopy | AsDayOne


class NotAsPreviewed(Refused):
    """The file, an answer, or what the file would be saved over has changed since its preview."""


@transaction.atomic
def import_file(
    *,
    data: bytes,
    name: str,
    purpose: Purpose,
    choices: Choices,
    author: Person | None,
    day_first: bool | None = None,
    preview: bool = False,
    actor: Actor = None,
    as_previewed: str = "",
    live: bool = False,
) -> Report:
    """All of the file or none of it. Raises FormatError or Refused.

    A preview is the import itself, rolled back, so it cannot promise what saving would refuse.
    Given its `code` as `as_previewed`, saving does just what it showed, or raises NotAsPreviewed.
    """
    _require_right(actor, purpose)
    day_first = settings.DAY_FIRST if day_first is None else day_first
    last_person = Person.objects.aggregate(pk=Max("pk", default=0))["pk"]
    if is_day_one(data) != isinstance(purpose, AsDayOne):
        raise Refused(
            "A day-one workbook needs the columns Store, Playbook and Manager."
            if isinstance(purpose, AsDayOne)
            else "This is a day-one workbook, so import it as one."
        )
    if isinstance(purpose, AsDayOne):
        if choices != Choices():
            raise Refused("A day-one workbook gives its own dates, sheets and end tasks.")
        report = load_day_one(data=data, day_first=day_first, author=author, actor=actor)
    else:
        choices = _on_calendar(choices, purpose)
        plans, columns = read_with_columns(data, name, day_first=day_first, choices=choices)
        report = _import_plans(plans, PurePath(name).stem, purpose, author, actor)
        report.columns = columns
        report.notes += columns.notes
        remember(columns)
    report.code = code_of(report.results)
    if as_previewed not in ("", report.code):
        raise NotAsPreviewed(
            "Something has changed since the preview, so saving would not do what it showed. "
            "Preview it again."
        )
    if live:
        _set_live(report, author, actor)
    report.new_people = [person.name for person in Person.objects.filter(pk__gt=last_person)]
    transaction.set_rollback(preview)
    return report


def _require_right(actor: Actor, purpose: Purpose) -> None:
    match purpose:
        case AsPlaybook(may_replace=may_replace):
            require(actor, Action.ADD_PLAYBOOK)
            if may_replace:
                require(actor, Action.EDIT_PLAYBOOK)
        case AsNewerCopy(programme):
            require(actor, Action.CHANGE, programme)
        case AsNewProgramme() | AsDayOne():
            require(actor, Action.START)


def _set_live(report: Report, author: Person | None, actor: Actor) -> None:
    for result in report.results:
        programme = result.saved
        if not isinstance(programme, Programme):
            raise Refused("Only a programme can be set live, and this is imported as a playbook.")
        if result.created and not result.is_draft:
            continue  # It arrived complete.
        if programme.status not in (Programme.Status.DRAFT, Programme.Status.LIVE):
            status = programme.get_status_display().lower()
            raise Refused(f"{programme} is {status}, and an import sets only a draft live.")
        result.saved = set_status(
            programme=programme, status=Programme.Status.LIVE, author=author, actor=actor
        )


def _on_calendar(choices: Choices, purpose: Purpose) -> Choices:
    """A sheet's dates become durations on the calendar that its programme works."""
    match purpose:
        case AsNewProgramme(calendar=Calendar() as calendar):
            return replace(choices, calendar=calendar.as_work_calendar())
        case AsNewerCopy(programme):
            return replace(choices, calendar=snapshot_of(programme).current_plan.calendar)
    return choices


def _import_plans(
    plans: list[ImportedPlan],
    file_stem: str,
    purpose: AsPlaybook | AsNewProgramme | AsNewerCopy,
    author: Person | None,
    actor: Actor,
) -> Report:
    empty = [each.name for each in plans if not each.plan.tasks]
    plans = [each for each in plans if each.plan.tasks]
    if not plans:
        raise Refused("The file has no tasks.")
    if len(plans) > 1 and not (isinstance(purpose, AsPlaybook) and not purpose.name):
        names = listed([each.name for each in plans])
        raise Refused(f"The file holds several projects. Say which one to import: {names}.")
    notes = [ImportNote(NoteKind.IGNORED, f"Projects with no tasks: {listed(empty)}.")]
    results = []
    for imported in plans:
        match purpose:
            case AsPlaybook(name, kind, may_replace):
                name = name or imported.name
                result = import_playbook(
                    imported=imported,
                    name=name,
                    kind=kind or imported.kind or _kind(name),
                    may_replace=may_replace,
                    author=author,
                )
                result.cautions = another_kind(kind or imported.kind, result.saved)
            case AsNewerCopy(programme):
                result = update_programme(imported=imported, programme=programme, author=author)
                result.cautions = another_store(imported, file_stem, programme, actor)
                result.cautions += another_kind(imported.kind, programme)
            case AsNewProgramme():
                programme = _new_programme(purpose, imported)
                result = import_programme(imported=imported, programme=programme, author=author)
                result.cautions = twin_warnings(programme, actor)
        results.append(result)
    return Report(results, notes if empty else [])


def _new_programme(purpose: AsNewProgramme, imported: ImportedPlan) -> Programme:
    if purpose.calendar and "calendar" not in imported.silent_on:
        raise Refused("The file has a calendar of its own, so choose none.")
    asked = purpose.confidential
    return new_programme(
        kind=purpose.kind or imported.kind or _kind(imported.name),
        reference=purpose.reference,
        confidential=(imported.confidential or None) if asked is None else asked,
        store=purpose.store or imported.name,
        manager=find_or_add_person(purpose.manager),
        calendar=purpose.calendar,
        same_day_notice=purpose.same_day_notice,
    )


def _kind(name: str) -> str:
    if any(word in name.lower() for word in ("closure", "closing")):
        return ProgrammeKind.CLOSURE
    is_refit = any(word in name.lower() for word in ("refit", "refurb", "remodel"))
    return ProgrammeKind.REFIT if is_refit else ProgrammeKind.OPENING
