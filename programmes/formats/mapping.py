"""What a person says that a sheet's columns hold, which comes before what their headers suggest."""

from collections.abc import Mapping

from programmes.formats.columns import SPELLINGS
from programmes.formats.imported import ColumnUse
from programmes.formats.languages import squash
from programmes.formats.text import FormatError

IGNORE = "ignore"
# The labels that say more than the header that we export.
_LABELS = {
    "wbs": "WBS code",
    "summary": "Is a heading",
    "milestone": "Is a milestone",
    "kind": "Type of row",
    "active": "Is active",
    "timeline": "Start and finish, in one cell",
    "finish_week": "End week, or weeks",
    "lead": "Time before target",
    "started": "Has started",
    "done": "Is done",
    "blocked": "Is blocked or at risk",
    "plan_confidential": "Plan is confidential",
    "plan_warnings": "Plan warnings",
}
# Each field that a column can fill, with its label, in the order in which to offer them.
FIELDS = {field: _LABELS.get(field, names[0]) for field, names in SPELLINGS.items()}
# Any number of columns may hold these.
GATHERED = ("links", "successors", "owner", "status", "blocked")


class SheetError(FormatError):
    """A sheet was refused. Another use of its `columns` may mend that."""

    def __init__(self, *problems: str, columns: tuple[ColumnUse, ...] = ()) -> None:
        super().__init__(*problems)
        self.columns = columns


def field_named(text: str) -> str:
    """A field or IGNORE, from its own name, its label or any header that means it."""
    names = {squash(name): field for field, headers in SPELLINGS.items() for name in headers}
    names |= {squash(name): field for field, label in FIELDS.items() for name in (label, field)}
    names |= dict.fromkeys((IGNORE, "ignored", "none", "skip", ""), IGNORE)
    if squash(text) not in names:
        raise ValueError(f"“{text}” is not a field. Use {IGNORE}, or one of: {', '.join(FIELDS)}")
    return names[squash(text)]


def tidy_header(header: str) -> str:
    return " ".join(header.split()).casefold()


def checked(columns: Mapping[str, str]) -> dict[str, str]:
    """The same mapping, with each field by its own name."""
    try:
        return {header: field_named(field) for header, field in columns.items()}
    except ValueError as error:
        raise FormatError(f"{error}.") from None
