"""A file into an `Extract`, or a refusal with its line and cause."""

import re
from datetime import date, timedelta

from programmes.formats.limits import MAX_TASKS, check_count, check_size
from programmes.formats.text import FormatError, decode
from programmes.scheduling.plan import Method, Plan
from reviews.extracts import sections as titles
from reviews.extracts.dates import leading_date, optional_date
from reviews.extracts.entries import read_changes
from reviews.extracts.extract import Entry, Extract, ExtractError
from reviews.extracts.sections import Fault, Section, label, split_sections
from reviews.extracts.table import KEY, MAX_NAME_LENGTH, person, read_chain, read_tasks
from reviews.rules.facts import Kind

KINDS = {"opening": "opening", "closure": "closure", "closing": "closure", "refit": "refit"}
MAX_REFERENCE_LENGTH = 40
MAX_REGION_LENGTH = 100


def parse_extract(data: bytes, source: str) -> Extract:
    """Read one extract. `source` names the file in any `ExtractError`, which is all it raises."""
    try:
        check_size(len(data))
        return _extract(split_sections(decode(data)))
    except Fault as fault:
        raise ExtractError(source, fault.line, fault.cause) from None
    except FormatError as error:
        raise ExtractError(source, 1, str(error)) from None


def _extract(sections: dict[str, Section]) -> Extract:
    header, position = sections[titles.PROGRAMME], sections[titles.POSITION]
    reference = _reference(header)
    target_date = leading_date(*_field(header, "Target date"), "The target date")
    tasks = read_tasks(sections[titles.TASKS])
    check_count(len(tasks), MAX_TASKS, "tasks")

    typed, review_line = _field(position, "Review date")
    review_date = leading_date(typed, review_line, "The review date")
    typed, previous_line = _field(position, "Previous review")
    previous_date = optional_date(typed, previous_line, "The previous review")
    if previous_date and previous_date >= review_date:
        raise Fault(previous_line, f"The previous review is not before this one, {review_date}.")

    keys = {task.key for task in tasks}
    entries = read_changes(
        sections[titles.CHANGES], reference=reference, keys=keys, review_date=review_date
    )
    site_notes = sections[titles.SITE_NOTES].lines if titles.SITE_NOTES in sections else []
    kind = _kind(header)
    if previous_date is None:
        _refuse_unmeasured_move(entries, target_date)
    return Extract(
        reference=reference,
        kind=kind,
        store=_field(header, "Store", required=False)[0] or reference,
        region=_field(header, "Region", required=False, most=MAX_REGION_LENGTH)[0],
        playbook=_field(header, "Playbook", required=False)[0],
        manager=_manager(header),
        target_date=target_date,
        plan=Plan(
            tasks,
            Method.ALLOWANCE,
            target_date=_target_before(entries, target_date),
            chain=read_chain(sections[titles.POLICY], kind),
        ),
        review_date=review_date,
        previous_review_date=previous_date,
        entries=entries,
        site_notes=" ".join(line.text for line in site_notes),
        review_date_line=review_line,
        previous_review_line=previous_line,
    )


def _field(
    section: Section, name: str, *, required: bool = True, most: int = MAX_NAME_LENGTH
) -> tuple[str, int]:
    """The value of a `Name (remark) : value` line, and its line number."""
    found = []
    for line in section.lines:
        typed_name, _, value = line.typed.partition(":" if ":" in line.typed else "\t")
        if label(typed_name) == name.casefold():
            found.append((" ".join(value.split()), line.number))
    if not found:
        if required:
            raise Fault(section.line, f"The “{section.title}” section has no “{name}” line.")
        return "", section.line
    for value, number in found:
        if value != found[0][0]:
            raise Fault(number, f"“{name}” is given twice; it is also on line {found[0][1]}.")
        if len(value) > most:
            raise Fault(number, f"“{name}” can be at most {most} characters long.")
    return found[0]


def _reference(header: Section) -> str:
    typed, line = _field(header, "Programme reference")
    if len(typed) > MAX_REFERENCE_LENGTH or not re.fullmatch(KEY, typed):
        raise Fault(
            line, f"The programme reference is one word of up to {MAX_REFERENCE_LENGTH} characters."
        )
    return typed.upper()


def _kind(header: Section) -> str:
    typed, line = _field(header, "Programme type")
    if kind := KINDS.get(label(typed).removeprefix("store ")):
        return kind
    raise Fault(line, f"The programme type is OPENING, CLOSURE or REFIT, not “{typed}”.")


def _manager(header: Section) -> str:
    typed, line = _field(header, "Programme manager")
    if not person(typed):
        raise Fault(line, "The programme manager is not named.")
    return typed


def _refuse_unmeasured_move(entries: tuple[Entry, ...], printed: date) -> None:
    """With no earlier extract, only the tag can say where a target already in the header was."""
    moves = [entry for entry in entries if entry.fact and entry.fact.kind == Kind.DATE_MOVED]
    first = min(moves, key=lambda entry: entry.on, default=None)
    if first and first.fact and first.fact.date == printed and first.fact.days is None:
        cause = f"The header already shows {printed}, so add the days moved, such as (+14d)."
        raise Fault(first.line, cause)


def _target_before(entries: tuple[Entry, ...], printed: date) -> date:
    """Where the header already shows a date that a tag moved to, the tags say what it was."""
    facts = sorted((entry.fact for entry in entries if entry.fact), key=lambda fact: fact.on)
    moves = [fact for fact in facts if fact.kind == Kind.DATE_MOVED and fact.date]
    if all(move.date != printed for move in moves):
        return printed
    first = moves[0]
    return first.date - timedelta(first.days) if first.date and first.days else printed
