"""Plans from a file of any kind that we read."""

from pathlib import PurePath

from programmes.formats.assemble import Choices, assemble
from programmes.formats.imported import ImportedPlan, listed
from programmes.formats.limits import check_size
from programmes.formats.mapping import SheetError
from programmes.formats.mspdi import read_mspdi
from programmes.formats.outline import Outline
from programmes.formats.sheets import OLD_OFFICE, PDF, ZIP
from programmes.formats.spreadsheet import read_spreadsheet
from programmes.formats.text import FormatError, decoded
from programmes.formats.xer import read_xer
from programmes.scheduling.calendars import OutOfRange

AS_IN_THE_FILE = Choices()


def read_plans(
    data: bytes, name: str, *, day_first: bool, choices: Choices = AS_IN_THE_FILE
) -> list[ImportedPlan]:
    """One plan, or for an XER file one for each project. `name` is the file's.

    Raises FormatError with every fault at once. Loops are left for the plan check to name.
    """
    check_size(len(data))
    try:
        outlines = _outlines(data, PurePath(name), day_first, choices)
        return [_assembled(outline, choices) for outline in _chosen(outlines, choices)]
    except (OutOfRange, OverflowError):
        raise FormatError(f"The plan runs off the calendar. {OutOfRange()}") from None


def _assembled(outline: Outline, choices: Choices) -> ImportedPlan:
    if choices.columns and not outline.columns:
        raise FormatError("Only a CSV or XLSX file has columns to choose.")
    try:
        return assemble(outline, choices)
    except FormatError as error:
        if not outline.columns:
            raise
        raise SheetError(*error.problems, columns=outline.columns) from None


def _chosen(outlines: list[Outline], choices: Choices) -> list[Outline]:
    if choices.project:
        names = [outline.name for outline in outlines]
        outlines = [each for each in outlines if each.name.lower() == choices.project.lower()]
        if not outlines:
            raise FormatError(f"The file has no project “{choices.project}”, only {listed(names)}.")
    if choices.end and sum(bool(outline.items) for outline in outlines) > 1:
        raise FormatError("The file holds several projects. Say which one the end task is in.")
    return outlines


def _outlines(data: bytes, path: PurePath, day_first: bool, choices: Choices) -> list[Outline]:
    if path.suffix.lower() in (".mpp", ".mpt") or (
        data.startswith(OLD_OFFICE) and b"MSProject" in data
    ):
        raise FormatError(
            "MS Project's .mpp format cannot be read. In MS Project choose File > Save As, "
            "pick the type XML Format (*.xml), and import that file."
        )
    text, encoding = ("", "") if data.startswith((ZIP, OLD_OFFICE, PDF)) else decoded(data)
    outlines = _parsed(data, text, path, day_first, choices)
    for outline in outlines if encoding == "cp1252" else ():
        outline.notes.assumed(
            "The file is not Unicode, so it is read as Windows-1252. If names look wrong, save it "
            "as UTF-8, or give the command an --encoding such as windows-1251"
        )
    return outlines


def _parsed(
    data: bytes, text: str, path: PurePath, day_first: bool, choices: Choices
) -> list[Outline]:
    top = text[:1000].lstrip()
    if top.startswith("<"):
        return [read_mspdi(text, path.stem)]
    if top.startswith(("ERMHDR", "%T\t")):
        return read_xer(text, choices.status_date)
    return [
        read_spreadsheet(
            data,
            path.stem,
            day_first=day_first,
            weekdays=choices.weekdays,
            sheet=choices.sheet,
            columns=choices.columns,
            start_date=choices.start_date,
        )
    ]
