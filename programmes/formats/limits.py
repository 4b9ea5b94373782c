"""How much one file may hold."""

from pathlib import Path

from programmes.formats.text import FormatError

MAX_BYTES = 20 * 1024 * 1024
MAX_TASKS = 20_000
MAX_LINKS = 200_000
MAX_DEPTH = 50
MAX_ROWS = 50_000
MAX_COLUMNS = 1_000
MAX_PROJECTS = 1_000
MAX_CALENDARS = 10_000
MAX_CALENDAR_DAYS = 2_000_000
MAX_LINES = 1_000_000
MAX_ELEMENTS = 1_000_000
MAX_NESTING = 50
MAX_TAG_LENGTH = 1_000_000


def check_size(size: int, what: str = "The file") -> None:
    if size > MAX_BYTES:
        raise FormatError(f"{what} is larger than the limit of {MAX_BYTES // 1024**2} MB.")


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise FormatError(f"The file holds more than the limit of {limit:,} {things}.")


def read_file(path: Path) -> bytes:
    """A file's bytes, without reading on past the limit."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise FormatError(f"The file cannot be opened: {error.strerror}.") from None
    check_size(len(data))
    return data
