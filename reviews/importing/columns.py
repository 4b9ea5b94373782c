"""Read a sheet's columns as a person says, or as someone said of a file with the same headers."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from programmes.formats.assemble import Choices
from programmes.formats.imported import ColumnUse, ImportedPlan, ImportNote, NoteKind
from programmes.formats.mapping import FIELDS, GATHERED, IGNORE, SheetError, checked, tidy_header
from programmes.formats.read import read_plans
from programmes.formats.text import FormatError
from reviews.models import ColumnChoice

NOT_USED = "Not used"


@dataclass(frozen=True, slots=True)
class Columns:
    """What became of each column. A file that is no sheet has none."""

    uses: tuple[ColumnUse, ...] = ()
    # By header, what was said of this file, and what else is remembered of files like it.
    chosen: Mapping[str, str] = field(default_factory=dict)
    remembered: Mapping[str, str] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        headers = sorted(tidy_header(each.header) for each in self.uses)
        return hashlib.sha256("\n".join(headers).encode()).hexdigest()

    @property
    def notes(self) -> list[ImportNote]:
        said = "; ".join(
            f"“{each.header}” is {label_of(each.field)}"
            for each in self.uses
            if tidy_header(each.header) in self.remembered
        )
        text = f"The columns are as remembered for files with these headers: {said}."
        return [ImportNote(NoteKind.ASSUMED, text)] if said else []


def label_of(field_name: str) -> str:
    return FIELDS.get(field_name, NOT_USED.lower())


def read_with_columns(
    data: bytes, name: str, *, day_first: bool, choices: Choices
) -> tuple[list[ImportedPlan], Columns]:
    """As `read_plans`. `choices.columns` comes before what is remembered."""
    plans, columns = _read(data, name, day_first, choices)
    if isinstance(plans, SheetError):
        raise SheetError(*plans.problems, *map(str, columns.notes), columns=columns.uses)
    return plans, columns


def columns_in(data: bytes, name: str, *, choices: Choices) -> Columns:
    """Even of a file that is refused, since another use of them may mend it."""
    try:
        return _read(data, name, True, choices)[1]
    except FormatError:
        return Columns()


def remember(columns: Columns) -> None:
    if columns.chosen:
        said = overridden(columns.remembered, columns.chosen)
        ColumnChoice.objects.update_or_create(headers=columns.digest, defaults={"columns": said})


def overridden(earlier: Mapping[str, str], later: Mapping[str, str]) -> dict[str, str]:
    """A column gives up its field to one that is chosen for it later."""
    taken = set(later.values()) - set(GATHERED)
    kept = {header: IGNORE if each in taken else each for header, each in earlier.items()}
    return {tidy_header(header): each for header, each in (*kept.items(), *later.items())}


def _read(
    data: bytes, name: str, day_first: bool, choices: Choices
) -> tuple[list[ImportedPlan] | SheetError, Columns]:
    def attempt(said: Mapping[str, str]) -> tuple[list[ImportedPlan] | SheetError, Columns]:
        try:
            plans = read_plans(
                data, name, day_first=day_first, choices=replace(choices, columns=said)
            )
        except SheetError as error:
            return error, Columns(error.columns, chosen)
        return plans, Columns(plans[0].columns if plans else (), chosen)

    chosen = checked(choices.columns)
    plans, columns = attempt(chosen)
    earlier = ColumnChoice.objects.filter(headers=columns.digest).first()
    said = overridden(earlier.columns, chosen) if earlier else {}
    told = set(map(tidy_header, chosen))
    if not (remembered := {header: each for header, each in said.items() if header not in told}):
        return plans, columns
    plans, columns = attempt(remembered | chosen)
    return plans, replace(columns, remembered=remembered)
