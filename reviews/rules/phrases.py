"""Amounts, dates and lists as a programme manager writes them."""

from collections.abc import Sequence
from datetime import date

from programmes.scheduling.words import count_days

STOPPAGE = "A stoppage of the site"


def day(value: date, on: date) -> str:
    """The year is given only where it differs from that of `on`."""
    return f"{value.day} {value:%b}" + ("" if value.year == on.year else f" {value.year}")


def listed(items: Sequence[str], most: int = 4) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def float_of(float_days: int, kind: str = "") -> str:
    return f"{count_days(float_days, kind)} of float" if float_days else "no float"


def because(reason: str) -> str:
    return f" (reason: {reason})" if reason else ""
