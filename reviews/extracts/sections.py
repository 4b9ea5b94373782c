"""An extract's text, cut into the sections that may be read. The rest goes no further."""

import re
import unicodedata
from dataclasses import dataclass, field
from itertools import zip_longest

PROGRAMME = "Programme"
TASKS = "Playbook Tasks"
POLICY = "Programme Policy (Default)"
POSITION = "Review Position"
CHANGES = "Changes In This Week"
SITE_NOTES = "Site Notes"
REQUIRED = (PROGRAMME, TASKS, POLICY, POSITION, CHANGES)

# The allow-list. A title that is not here, known or not, starts text that is thrown away.
ALLOWED = {
    "programme": PROGRAMME,
    "playbook tasks": TASKS,
    "programme policy": POLICY,
    "review position": POSITION,
    "changes in this week": CHANGES,
    "changes this week": CHANGES,
    "site notes": SITE_NOTES,
}
NEVER_READ = frozenset({"synthetic record", "programme manager contact"})

RULE = re.compile(r"[-=_–—─]{3,}")
NOT_A_TITLE = re.compile(r"^\d{1,4}[-/.]\d|\||->|^tag\s*:|\w \w+ \w+\.$", re.IGNORECASE)
TAGGED_ENTRY = re.compile(r"\d[\d/.-]{7,9} tag ?:", re.IGNORECASE)
# Contact details stay out even when their section has lost its title.
CONTACT_FIELD = re.compile(
    r"(?:\w+ )?(?:mobile|cell|(?:tele)?phone|tel|e-?mail|address)(?: \w+)? ?:.*(?:@|(?:\d\W*){7})",
    re.IGNORECASE,
)
INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\u00ad]")


class Fault(Exception):
    """What is wrong and on which line, before the file's name is put to it."""

    def __init__(self, line: int, cause: str) -> None:
        self.line, self.cause = line, cause


@dataclass(frozen=True, slots=True)
class Line:
    """A line that is not blank. `text` has single spaces; `typed` keeps its own."""

    number: int
    indent: int
    typed: str
    text: str


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    line: int
    lines: list[Line] = field(default_factory=list)


def split_sections(text: str) -> dict[str, Section]:
    """The allowed sections by title. Every required one is there."""
    lines = _lines(text)
    if not lines:
        raise Fault(1, "The file is empty.")
    sections: dict[str, Section] = {}
    current = None
    for line, below in zip_longest(lines, lines[1:]):
        if RULE.fullmatch(line.text):
            continue
        if not _is_title(line, below):
            if current and not CONTACT_FIELD.match(line.text):
                current.lines.append(line)
            elif current is None and TAGGED_ENTRY.match(line.text):
                raise Fault(line.number, f"This entry is outside the “{CHANGES}” section.")
        elif (title := ALLOWED.get(label(line.text))) is None:
            current = None
        elif title in sections:
            raise Fault(line.number, f"A second “{title}” section; a file holds one review.")
        else:
            current = sections[title] = Section(title, line.number)

    absent = [f"“{title}”" for title in REQUIRED if title not in sections]
    if len(absent) == len(REQUIRED):
        raise Fault(1, "This is not a review extract: it has no “Programme” section, or any other.")
    if absent:
        noun = "section" if len(absent) == 1 else "sections"
        raise Fault(lines[-1].number, f"Missing {noun}: {', '.join(absent)}.")
    return sections


def label(text: str) -> str:
    """A title, field name or column heading, without its case, brackets or punctuation."""
    words = re.findall(r"\w+", re.sub(r"\([^()]*\)", " ", text).casefold())
    return " ".join("programme" if word == "program" else word for word in words)


def _lines(text: str) -> list[Line]:
    lines = []
    for number, raw in enumerate(INVISIBLE.sub("", text).split("\n"), start=1):
        raw = unicodedata.normalize("NFC", raw)
        if typed := raw.strip():
            indent = len(raw[: raw.index(typed)].expandtabs())
            lines.append(Line(number, indent, typed, " ".join(typed.split())))
    return lines


def _is_title(line: Line, below: Line | None) -> bool:
    if len(line.text) > 100:
        return False
    name = label(line.text)
    if below is None or not RULE.fullmatch(below.text):
        # One word alone could be the end of a wrapped sentence, so it needs its dashes.
        return name in NEVER_READ or (name in ALLOWED and " " in name and not line.indent)
    if name in ALLOWED or name in NEVER_READ:
        return True
    return line.indent < below.indent + 8 and not NOT_A_TITLE.search(line.text)
