"""The week's changes: dated entries, each a tag or prose."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date

from reviews.extracts.dates import DATE, leading_date
from reviews.extracts.extract import Entry
from reviews.extracts.sections import Fault, Line, Section
from reviews.rules.facts import Fact, Kind
from reviews.rules.objections import form_objection

TAG = re.compile(r"tag ?: ?|tag (?=slip|recover|date.moved|complete)", re.IGNORECASE)
# After a tag there may be a comment, set off so that "3d 4h" or "3d, POS 2d" is never cut short.
COMMENT = r"(?:\.| ?[-–—(#].*)?"
MOVEMENT = re.compile(
    r"(?P<kind>slip(?:ped)?|recover(?:ed|y)) (?P<task>\S+) \+?(?P<amount>\d{1,9}) ?"
    rf"(?P<unit>d|days?|w|wks?|weeks?){COMMENT}",
    re.IGNORECASE,
)
DATE_MOVED = re.compile(r"date[-_– ]moved (?P<reference>[^\s(]+)(?P<rest>.*)", re.IGNORECASE)
# Not every "to": the comment may say "due to the landlord" or "up to 3 weeks".
MOVED_TO = re.compile(rf"\bto:? (?={DATE.pattern}|\d+[-/.]\w)|\bmoved to:? ", re.IGNORECASE)
MOVED_BY = re.compile(r"(?<![\w-])([-+−]?\d{1,9}) ?d(?:ays?)?\b", re.IGNORECASE)
COMPLETE = re.compile(r"completed? (?P<reference>\S*\w)(?:\.| [-–—(#].*)?", re.IGNORECASE)
NOTHING = re.compile(
    r"\W*(?:nothing(?: \w+)?|none|no (?:\w+ )?changes?(?: \w+)?)\W*", re.IGNORECASE
)
# A number, a tag, or a word in a column of its own: an entry, though its date cannot be read.
MEANT_AS_AN_ENTRY = re.compile(
    r"\W*\d|\S+(?: \S+){0,2}(?<!\.) {2,}\S+ \S|.*\btag ?:", re.IGNORECASE
)
COLUMN_GAP = re.compile(r"(?:\s\s+|\t)\S+ \S")
TAG_FORMS = "SLIP ID 3d, RECOVERED ID 2d, DATE-MOVED REFERENCE or COMPLETE REFERENCE"
MAX_ENTRIES = 2000


@dataclass(slots=True)
class _Draft:
    on: date
    first: Line
    words: list[str]


def read_changes(
    section: Section, *, reference: str, keys: Collection[str], review_date: date
) -> tuple[Entry, ...]:
    entries = []
    for draft in _drafts(section):
        entry = Entry(draft.on, draft.first.number, " ".join(filter(None, draft.words)))
        if not entry.text:
            raise Fault(entry.line, "This entry has a date and nothing else.")
        if entry.on > review_date:
            raise Fault(entry.line, f"This entry is dated after the review of {review_date}.")
        if tag := TAG.match(entry.text):
            fact = _tag(entry.text[tag.end() :], entry, reference, keys)
            if reason := form_objection(fact):
                raise Fault(entry.line, reason)
            entry = replace(entry, fact=replace(fact, quote=entry.text))
        entries.append(entry)
    return tuple(entries)


def _drafts(section: Section) -> list[_Draft]:
    drafts: list[_Draft] = []
    for line in section.lines:
        last = drafts[-1] if drafts else None
        if _starts_an_entry(line, last):
            on = leading_date(line.text, line.number, "The entry's date")
            drafts.append(_Draft(on, line, [DATE.sub("", line.text, count=1).lstrip(" :-–—")]))
        elif last and line.indent > last.first.indent:
            if TAG.match(line.text) and any(last.words):
                drafts.append(_Draft(last.on, replace(line, indent=last.first.indent), [line.text]))
            else:
                last.words.append(line.text)
        elif MEANT_AS_AN_ENTRY.match(line.typed) or (last and not NOTHING.fullmatch(line.text)):
            raise Fault(
                line.number,
                "This line has no readable date. An entry starts with one, as YYYY-MM-DD, "
                "and its further lines are indented.",
            )
        if len(drafts) > MAX_ENTRIES:
            raise Fault(line.number, f"One extract can hold at most {MAX_ENTRIES:,} entries.")
    return drafts


def _starts_an_entry(line: Line, last: _Draft | None) -> bool:
    found = DATE.match(line.typed)
    if found is None:
        return False
    if last is None or line.indent <= last.first.indent + 2:
        return True
    # A wrapped sentence may happen to start with a date, but leaves no gap after it.
    rest = line.typed[found.end() :]
    return bool(COLUMN_GAP.match(rest) or TAG.match(rest.strip()))


def _tag(body: str, entry: Entry, reference: str, keys: Collection[str]) -> Fact:
    if TAG.search(body):
        raise Fault(entry.line, "This entry holds two tags; give each a line of its own.")
    if found := MOVEMENT.fullmatch(body):
        task = found["task"].upper()
        if task not in keys:
            raise Fault(entry.line, f"Unknown task {task} in a tag: it is not in the task table.")
        kind = Kind.SLIP if found["kind"].casefold().startswith("s") else Kind.RECOVERY
        days = int(found["amount"]) * (7 if found["unit"].casefold().startswith("w") else 1)
        return Fact(kind, entry.on, task=task, days=days)

    found = DATE_MOVED.fullmatch(body) or COMPLETE.fullmatch(body)
    if found is None:
        raise Fault(entry.line, f"Unreadable tag “{body[:60]}”; the forms are {TAG_FORMS}.")
    if (named := found["reference"].upper()) != reference:
        raise Fault(entry.line, f"This tag is about {named}, but the extract is about {reference}.")
    if found.re is COMPLETE:
        return Fact(Kind.COMPLETE, entry.on)
    to, by = MOVED_TO.search(found["rest"]), MOVED_BY.search(found["rest"])
    return Fact(
        Kind.DATE_MOVED,
        entry.on,
        date=leading_date(found["rest"][to.end() :], entry.line, "The new target") if to else None,
        days=int(by[1].replace("−", "-")) if by else None,
    )
