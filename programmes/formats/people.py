"""A list of people, from a CSV or XLSX file."""

import re
import unicodedata
from dataclasses import dataclass

from programmes.formats.cells import parse_flag
from programmes.formats.sheets import read_sheets
from programmes.formats.tables import Record, Table, find_tables, squash
from programmes.formats.text import FormatError

SPELLINGS = {
    "name": ["name", "full name", "display name", "employee name", "person", "employee", "owner"],
    "first": ["first name", "forename", "given name"],
    "last": ["last name", "surname", "family name"],
    "email": ["email", "email address", "work email", "work email address", "mail"],
    "deputy": ["deputy email", "deputy", "deputy name", "delegate", "backup", "cover"],
    "firm": [
        "firm",
        "firm name",
        "company",
        "company name",
        "employer",
        "organisation",
        "organization",
    ],
    "prefers_email": ["prefers email", "prefer email", "email preferred"],
}
# Without their punctuation, so that a dash, "n/a" and "#N/A" are here too.
NOTHING = {"", "na", "numberna", "none", "null", "tbc", "tbd"}
# Pasted from a web page or an address book. The joiners that some scripts need are not among them.
INVISIBLE = re.compile(r"[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
# As Outlook writes an address, or as a spreadsheet links it.
WRAPPED = re.compile(r"(?:[^<>@]*<)?(?:mailto:)?([^<>\s]+?)>?[;,]?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ListedPerson:
    # Where the row is, to begin a message.
    place: str
    name: str
    email: str
    # A name or an email.
    deputy: str
    firm: str = ""
    # None if the list does not say.
    prefers_email: bool | None = None


@dataclass(frozen=True, slots=True)
class PeopleList:
    people: tuple[ListedPerson, ...]
    warnings: tuple[str, ...]


def read_people(data: bytes) -> PeopleList:
    """Everyone on every visible sheet that has names and emails."""
    tables = find_tables(
        read_sheets(data),
        SPELLINGS,
        lambda found: "email" in found and ("name" in found or {"first", "last"} <= set(found)),
    )
    if not tables:
        raise FormatError(
            "No header row was found. The table needs columns called “Name” and “Email”."
        )
    read = [table for table in tables if not table.sheet.hidden] or tables
    people = tuple(
        person
        for table in read
        for record in table.records
        if (person := _person(table, record)).name or person.email
    )
    if not people:
        raise FormatError("The file lists nobody.")
    ignored = dict.fromkeys(title for table in read for title in table.ignored)
    warnings = [f"Columns not used: {', '.join(ignored)}."] if ignored else []
    warnings += [f"The hidden sheet {t.sheet.name} was not read." for t in tables if t not in read]
    return PeopleList(people, tuple(warnings))


def tidy_address(text: str) -> str:
    """Without what a mail program or a spreadsheet puts around it."""
    return _address(_tidy(text))


def _person(table: Table, record: Record) -> ListedPerson:
    name = _tidy(record["name"]) or _tidy(f"{record['first']} {record['last']}")
    deputy = _tidy(record["deputy"])
    email = tidy_address(record["email"])
    return ListedPerson(
        table.place(record),
        name,
        email,
        _address(deputy) if "@" in deputy else deputy,
        _tidy(record["firm"]),
        _flag(table, record, "prefers_email") if name or email else None,
    )


def _flag(table: Table, record: Record, field: str) -> bool | None:
    text = INVISIBLE.sub("", record[field])
    try:
        return parse_flag(text)
    except ValueError as error:
        if _tidy(text):
            raise FormatError(f"{table.place(record, field)}: {error}.") from None
        return None


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(INVISIBLE.sub("", text).split()))
    return text if squash(text) not in NOTHING else ""


def _address(text: str) -> str:
    return found[1] if (found := WRAPPED.fullmatch(text)) else text
