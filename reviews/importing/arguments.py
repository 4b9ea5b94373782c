"""The options that `schedule` and `import_plan` share."""

import codecs
from argparse import ArgumentParser, ArgumentTypeError
from datetime import date
from pathlib import Path
from typing import Any

from charset_normalizer.utils import iana_name
from django.conf import settings

from programmes.formats.assemble import Choices
from programmes.formats.dates import readings, with_time
from programmes.formats.limits import read_file
from programmes.formats.mapping import FIELDS, IGNORE, field_named
from programmes.formats.sheets import ZIP
from programmes.formats.text import decoded


def a_date(text: str) -> date:
    found = set(readings(text).values())
    if len(found) != 1:
        cause = "could be day first or month first" if found else "is not a likely date"
        raise ArgumentTypeError(f"{text!r} {cause}; write it like 2027-03-25")
    return found.pop()


def a_status_date(text: str) -> date:
    return with_time(a_date(text), text)


def a_column(text: str) -> tuple[str, str]:
    header, _, field = text.rpartition("=")
    if not header.strip():
        raise ArgumentTypeError(f"{text!r} is not a header and a field, like 'How long=duration'")
    try:
        return header.strip(), field_named(field)
    except ValueError as error:
        raise ArgumentTypeError(error) from None


def an_encoding(text: str) -> str:
    try:
        return iana_name(codecs.lookup(text).name)
    except (LookupError, ValueError):
        raise ArgumentTypeError(f"{text!r} is not an encoding, like windows-1251") from None


def plan_file(path: Path, options: dict[str, Any]) -> bytes:
    """The file's bytes, as UTF-8 if it is text in an encoding that the user has named."""
    data, encoding = read_file(path), options.get("encoding")
    return decoded(data, encoding)[0].encode() if encoding and not data.startswith(ZIP) else data


def add_file_options(parser: ArgumentParser) -> None:
    parser.add_argument("--start", type=a_date, metavar="DATE", help="The first day.")
    parser.add_argument("--target", type=a_date, metavar="DATE", help="The day to finish by.")
    parser.add_argument(
        "--status-date",
        type=a_status_date,
        metavar="DATE",
        help="The day as of which the file reports progress: the first with any work left to do.",
    )
    parser.add_argument("--end", default="", metavar="ID", help="The task that is the end.")
    parser.add_argument("--sheet", default="", help="The sheet of a workbook to read.")
    parser.add_argument(
        "--column",
        type=a_column,
        action="append",
        default=[],
        metavar="HEADER=FIELD",
        help=f"What a sheet's column holds: {', '.join(FIELDS)}; or {IGNORE}.",
    )
    parser.add_argument(
        "--encoding", type=an_encoding, help="For text in neither Unicode nor Windows-1252."
    )
    parser.add_argument("--project", default="", help="The one project of an XER file to read.")
    parser.add_argument(
        "--date-order",
        choices=["day-first", "month-first"],
        default="day-first" if settings.DAY_FIRST else "month-first",
        help="For dates that could be either. The default is the site's, %(default)s.",
    )
    parser.add_argument("--json", action="store_true", help="Print one JSON object a line.")


def choices_from(options: dict[str, Any]) -> Choices:
    return Choices(
        start_date=options["start"],
        target_date=options["target"],
        end=options["end"],
        sheet=options["sheet"],
        project=options["project"],
        status_date=options["status_date"],
        columns=dict(options.get("column", ())),
    )
