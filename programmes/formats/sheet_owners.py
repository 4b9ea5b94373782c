"""Whose a row is, from a cell that may list several people."""

import re

from programmes.formats.languages import squash
from programmes.formats.spelling import NOTHING

NOBODY = NOTHING | {"tbc", "tbd", "unassigned"}
# MS Project follows a name with its units. ClickUp puts the whole list in brackets.
UNITS = re.compile(r"(?<=[^\s,;\[\]])\s*\[[^\[\]]*\]")
WITH_ADDRESS = re.compile(r"(?<=\S)\s*<([^<>\s@]+@[^<>\s]+)>")


def people_in(cell: str, header: str) -> list[str]:
    typed = WITH_ADDRESS.sub("", UNITS.sub("", cell)).strip()
    listed = typed.startswith(("[", "{")) and typed.endswith(("]", "}"))
    names = [name.strip().removeprefix("@") for name in re.split(r"[,;]", typed)]
    names = [name.strip("[]{}\"' ") for name in names] if listed else names
    names = [name for name in names if name.lower() not in NOBODY]
    title = squash(header)
    is_list = title.endswith("s") or title.startswith(("res", "people", "nom")) or ";" in typed
    # In a column for one owner, "Chu, Rosalind" is one person.
    if len(names) < 2 or listed or is_list or all(" " in name or "@" in name for name in names):
        return names
    return [typed]


def address_in(cell: str) -> str:
    """The first person's, from `Ana Ruiz <ana@example.com>`."""
    found = WITH_ADDRESS.search(cell)
    return found[1] if found and ";" not in cell[: found.start()] else ""
