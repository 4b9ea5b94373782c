"""Training notes composed from patterns. fixtures/notes/README.md gives the notation."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from random import Random

from reviews.reader.cases import Playbooks
from reviews.reader.claims import ABOUT_THE_PROGRAMME, Label
from reviews.reader.interface import KnownTask, NoteToRead
from reviews.reader.text import Span
from reviews.reader.training.lessons import Lesson, Mark

_CHOICE = re.compile(r"\(([^()]*)\)")
_PIECE = re.compile(
    r"\{(?P<slot>[^{}]+)\}|(?P<own>@(?![a-z]))|(?P<open>\[)(?:(?P<label>\w+) (?P<whose>[TUV?]): )?"
    r"|(?:\|(?P<shared>[TUV]+))?(?P<close>\])|(?P<plain>[^{}@\[\]|]+|@)"
)
_LABELS = {label.name.lower(): label for label in Label}
_SECTION_SHARES = {
    "slip": 17, "recovery": 10, "behind": 8, "forecast": 9, "done": 7, "caught_up": 2, "vague": 6,
    "several": 7, "none": 26, "target_moved": 3, "target_earlier": 1.3, "complete": 1.7,
    "manager": 1.3, "unnamed": 1.5, "progress": 8,
}  # fmt: skip
_STATEMENT_COUNTS = (1, 1, 1, 1, 1, 2, 2, 3, 4)
_LAYOUTS = (
    ". ",
    ". ",
    ". ",
    ", ",
    "\n",
    "\n- ",
    "\n* ",
    "\n{}. ",
    "; ",
    ". Also ",
    " and ",
    ", but ",
)
_FILLERS = {
    **dict.fromkeys(("forecast", "will_start", "date!"), "date"),
    **dict.fromkeys(("done_on", "started_on"), "weekday"),
    "percent": "percent",
}
_UNCLEAR = "?"


@dataclass(frozen=True, slots=True)
class Naming:
    """A playbook, with what writers call each of its tasks."""

    tasks: tuple[KnownTask, ...]
    names: dict[str, list[str]]


class Patterns:
    def __init__(
        self, folder: Path, playbooks: Playbooks, lessons: list[Lesson], random: Random
    ) -> None:
        self._random = random
        self._statements = _sections(folder / "statements.txt")
        self._fillers = _sections(folder / "fillers.txt")
        listed = _sections(folder / "tasks.txt").items()
        namings = {
            n.tasks: n for n in (_naming(rows, playbooks.get(name)) for name, rows in listed)
        }
        for lesson in lessons:
            naming = namings.setdefault(lesson.note.tasks, Naming(lesson.note.tasks, {}))
            for mark in lesson.marks:
                if mark.task and mark.subject:
                    naming.names.setdefault(mark.task, []).append(mark.subject.of(lesson.note.text))
        self._namings = list(namings.values())
        self._shares = [sum(map(len, n.names.values())) ** 0.8 for n in self._namings]

    def compose(self, count: int) -> list[Lesson]:
        return [self._note(n) for n in self._random.choices(self._namings, self._shares, k=count)]

    def _note(self, naming: Naming) -> Lesson:
        random = self._random
        sections = random.choices(
            list(_SECTION_SHARES),
            list(_SECTION_SHARES.values()),
            k=random.choice(_STATEMENT_COUNTS),
        )
        # Beside other statements, one that names no task would seem to mean theirs.
        sections = ["unnamed"] if "unnamed" in sections else sections
        lines = [(section, self._statement(section)) for section in sections]
        while random.random() < 0.25:
            lines.insert(random.randint(0, len(lines)), ("none", "{chat}"))
        draft, layout = _Draft(naming, self._fillers, random), random.choice(_LAYOUTS)
        is_list = layout.startswith("\n")
        if random.random() < (0.6 if is_list else 0.15):
            draft.write("{opening}" + (layout.format(1) if is_list else " "), "none")
        for number, (section, line) in enumerate(lines):
            draft.write((layout.format(number + 1) if number else "") + line, section)
        draft.write(random.choices(("", ".", ".\n{closing}"), (10, 8, 1))[0], "none")
        written = date(2026, 8, 1) + timedelta(days=random.randrange(30))
        return Lesson(NoteToRead(draft.text, written, naming.tasks), tuple(draft.marks))

    def _statement(self, section: str) -> str:
        line = self._random.choice(self._statements[section])
        reason = {"slip": "{cause}", "forecast": "{cause}", "vague": "{cause}", "behind": "{cause}"}
        because = (reason | {"recovery": "{luck}"}).get(section)
        if because and because not in line and self._random.random() < 0.35:
            before = f"{because}(, | so |. |, so | - ){line}"
            return self._random.choice((before, f"{line}(, |. | because | as | - | ){because}"))
        return line


class _Draft:
    """A note being written, and its marks."""

    def __init__(self, naming: Naming, fillers: dict[str, list[str]], random: Random) -> None:
        self._naming, self._fillers, self._random = naming, fillers, random
        self._unused = random.sample(naming.tasks, len(naming.tasks))
        self.text = ""
        self.marks: list[Mark] = []

    def write(self, pattern: str, section: str) -> None:
        named: dict[str, tuple[str | None, Span]] = {}
        claims: list[tuple[Mark, str]] = []
        opened = (0, section, "T")
        for piece in _PIECE.finditer(self._chosen(pattern)):
            start = len(self.text)
            if piece["open"]:
                opened = (start, piece["label"] or section, piece["whose"] or "T")
            elif piece["close"]:
                mark = Mark(Span(opened[0], start), _LABELS[opened[1]])
                claims.append((mark, piece["shared"] or opened[2]))
            elif piece["slot"] in {"T", "U", "V", "X"}:
                key = self._write_task(may_be_unclear=piece["slot"] == "T" and section != "several")
                named[piece["slot"]] = (key, Span(start, len(self.text)))
            elif piece["plain"]:
                self.text += piece["plain"]
            else:
                claims += self._write_slot(piece["slot"] or section, section)
        for mark, letters in claims:
            for letter in letters:
                task, subject = named.get(letter, (None, None))
                is_about_a_task = mark.label not in ABOUT_THE_PROGRAMME
                self.marks.append(
                    replace(mark, task=task, subject=subject) if is_about_a_task else mark
                )

    def _write_task(self, *, may_be_unclear: bool) -> str | None:
        names, random = self._naming.names, self._random
        if may_be_unclear and _UNCLEAR in names and random.random() < 0.06:
            self.text += random.choice(names[_UNCLEAR])
            return None
        task = self._unused.pop() if self._unused else random.choice(self._naming.tasks)
        name = random.choice([task.name, *names.get(task.key, ())])
        self.text += name.removeprefix("the ") if random.random() < 0.3 else name
        return task.key

    def _write_slot(self, slot: str, section: str) -> list[tuple[Mark, str]]:
        start, (name, *rest) = len(self.text), slot.split()
        if slot in self._fillers:
            self.write(self._random.choice(self._fillers[slot]), "none")
            return []
        if name == "number":
            filler, (name, *rest) = name, rest
        else:
            filler = _FILLERS.get(name, "days")
        self.write(self._random.choice(self._fillers[filler]), "none")
        mark = Mark(
            Span(start, len(self.text)), _LABELS.get(name) or _LABELS[section], is_quantity=True
        )
        return [(mark, rest[0] if rest else "T")]

    def _chosen(self, pattern: str) -> str:
        while _CHOICE.search(pattern):
            pattern = _CHOICE.sub(lambda choice: self._random.choice(choice[1].split("|")), pattern)
        return pattern


def _sections(path: Path) -> dict[str, list[str]]:
    _, *sections = path.read_text(encoding="utf-8").split("\n== ")
    lines = [section.strip().split("\n") for section in sections]
    return {heading: rows for heading, *rows in lines}


def _naming(rows: list[str], known: tuple[KnownTask, ...] | None) -> Naming:
    names = {key: names.split(", ") for key, _, names in (row.partition(": ") for row in rows)}
    numbered = {key: f"N{number}" for number, key in enumerate(names) if key != _UNCLEAR}
    if known:
        return Naming(known, names)
    tasks = tuple(KnownTask(key, name) for name, key in numbered.items())
    return Naming(tasks, {numbered.get(name, name): others for name, others in names.items()})
