"""Blanks what says nothing in a message: quoted history, signatures, small print and mark-up.

Losing news is far worse than keeping a signature, so whatever is in doubt stays.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from reviews.reader.interface import NoteToRead
from reviews.reader.markup import without_markup
from reviews.reader.signatures import signature_lines
from reviews.reader.text import Span, blank

# ">50% done" is a comparison.
_QUOTE_MARKS = re.compile(r"(?:[ \t]*(?:>|&gt;)(?![\d=]| \d+ ?(?:%|days?\b|w(?:ee)?ks?\b)))*[ \t]*")
_FORWARD = re.compile(r"\W*(?:begin )?forwarded (?:message|e-?mail)\W*$", re.I)
_ORIGINAL = re.compile(
    r"[-_=]+ ?(?:original|previous|earlier) (?:message|e-?mail|notice)\W*$", re.I
)
# As a mail program writes it. "On Tuesday the landlord wrote:" is the writer's own news.
_WROTE = re.compile(
    r"on (?=.{0,200}(?:\b20\d\d\b|\d:\d\d|\d/\d\d?/\d|@|, (?-i:[A-Z]))).{4,200}?\bwrote:", re.I
)
_HEADER = re.compile(
    r"\*?(from|sent|date|to|cc|bcc|reply-to|importance|attachments|subject):\*?"
    r"(?P<prefixes>(?: *(?:re|fwd?):)*)",
    re.I,
)
_POINTS_ON = re.compile(
    r"\b(?:fyi|fya|fwd?|forward(?:ing|ed)|below|passing (?:this |it )?(?:on|along)"
    r"|(?:this|latest|just in|update|note|e-?mail|message|reply) (?:is |just )?(?:in )?from"
    r"|(?:got|had|received|see|read|seen|sent) this|this (?:just )?(?:came|landed|arrived))\b"
    r"|:\s*\Z|👇|:point_down:|\A\W*(?:\w+ ){0,2}(?:update|status|week \d+)\W*\Z",
    re.I,
)
_DISMISSES = re.compile(
    r"\b(?:ignore|disregard|scrap|scratch|forget|supersed\w+|contrary to|despite|correction to)\b"
    r"[^.\n]{0,40}\b(?:below|thread|earlier|previous|last)\b"
    r"|\bbelow\b[^.\n]{0,20}\b(?:out of date|wrong|old|superseded|no longer)\b",
    re.I,
)


@dataclass(frozen=True, slots=True)
class _Line:
    span: Span
    # What follows the marks that quote it, and how many of those there are.
    words: str
    depth: int

    @property
    def start(self) -> int:
        return self.span.end - len(self.words)


def clean(note: NoteToRead) -> NoteToRead:
    """The note with blanks in the place of what says nothing. No offset changes."""
    lines = list(_lines_of(note.text))
    marks = [Span(line.span.start, line.start) for line in lines if line.depth]
    return replace(note, text=without_markup(blank(note.text, [*marks, *_silent_in(lines)])))


def _lines_of(text: str) -> Iterator[_Line]:
    for match in re.finditer(r"[^\r\n]+", text):
        quoting = _QUOTE_MARKS.match(match[0])
        marks = quoting[0] if quoting else ""
        depth = marks.count(">") + marks.count("&gt;")
        words = match[0][len(marks) :].rstrip()
        yield _Line(Span(match.start(), match.start() + len(marks) + len(words)), words, depth)


def _silent_in(lines: list[_Line]) -> Iterator[Span]:
    """Take one email at a time, going on to the next only if this one passes it on."""
    lines = [line for line in lines if line.words]
    while lines:
        opening = _opening_length(lines)
        heading, lines = lines[:opening], lines[opening:]
        yield from map(_without_subject, heading)
        own, quoted, earlier = _split(lines)
        signature = signature_lines([line.words for line in own])
        yield from (own[at].span for at in signature)
        said = "\n".join(line.words for at, line in enumerate(own) if at not in signature)
        is_passed_on = _passes_on(said, heading)
        if quoted and (is_passed_on or _is_forward(quoted, said)):
            lines = [*quoted, *earlier]
            continue
        yield from (line.span for line in quoted)
        if earlier and not is_passed_on and not _is_forward(earlier, said):
            yield from (line.span for line in earlier)
            return
        lines = earlier


def _opening_length(lines: list[_Line], at: int = 0) -> int:
    """How many lines from `at` introduce an email: a rule, "On ... wrote:" or its headers."""
    words = lines[at].words
    if _WROTE.match(words):
        return 1
    if at + 1 < len(lines) and _WROTE.fullmatch(f"{words} {lines[at + 1].words}"):
        # A mail program wraps a long one, before the address or the last word.
        return 2 if re.match(r"\S*@|wrote:", lines[at + 1].words) else 0
    has_rule = bool(_FORWARD.match(words) or _ORIGINAL.match(words))
    names: list[str] = []
    for line in lines[at + has_rule :]:
        if not (header := _HEADER.match(line.words)) or header[1].lower() in names:
            break
        names.append(header[1].lower())
    # "From: 3 March" and "To: 10 March" are a task's dates.
    is_email = "from" in names and (
        "@" in words or not {"sent", "date", "subject"}.isdisjoint(names)
    )
    return has_rule + len(names) if has_rule or is_email or (not at and "subject" in names) else 0


def _without_subject(line: _Line) -> Span:
    header = _HEADER.match(line.words)
    if header and header[1].lower() == "subject":
        return Span(line.start, line.start + header.end())
    wrote = _WROTE.match(line.words)
    return Span(line.start, line.start + wrote.end()) if wrote else line.span


def _split(lines: list[_Line]) -> tuple[list[_Line], list[_Line], list[_Line]]:
    """The writer's own lines, those quoted among them, and the earlier emails under them."""
    own: list[_Line] = []
    quoted: list[_Line] = []
    depth = min((line.depth for line in lines), default=0)
    for at, line in enumerate(lines):
        if line.depth > depth:
            quoted.append(line)
        elif not _opening_length(lines, at):
            own.append(line)
        elif _WROTE.match(line.words) and any(each.depth > depth for each in lines[at : at + 3]):
            # The quotation is marked line by line, so an answer may stand inside it or under it.
            quoted.append(line)
        else:
            return own, quoted, lines[at:]
    return own, quoted, []


def _passes_on(said: str, heading: list[_Line]) -> bool:
    """Whether the writer's words are only a cover for what they quote."""
    if _DISMISSES.search(said):
        return False
    headers = [header for line in heading if (header := _HEADER.match(line.words))]
    is_sent_on = any(header["prefixes"].strip().lower().startswith("fw") for header in headers)
    return is_sent_on or not re.search(r"\w", said) or bool(_POINTS_ON.search(said))


def _is_forward(earlier: list[_Line], said: str) -> bool:
    return not _DISMISSES.search(said) and bool(_FORWARD.match(earlier[0].words))
