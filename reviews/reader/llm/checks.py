"""Every claim of a model, checked against the note. Amounts and dates are worked out here."""

from dataclasses import dataclass, field, replace

from pydantic import ValidationError

from reviews.reader import questions
from reviews.reader.amounts import Amount, find_amounts
from reviews.reader.dates import NamedDate, find_dates
from reviews.reader.interface import Ask, NoteToRead
from reviews.reader.llm.privacy import contact_details
from reviews.reader.llm.prompt import SAID, Answer, Claim
from reviews.reader.text import Span, fold, words
from reviews.rules.facts import Fact
from reviews.rules.kinds import Field
from reviews.task_words import task_words

PASSED = "passed."
_LONGEST_NAME = 100


class FailedCheck(Exception):
    """The message is the reason, in words for the model."""


@dataclass
class Checked:
    found: list[Fact | Ask] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    # The words behind each failed claim: the whole note, if its quote is not there.
    doubted: list[str] = field(default_factory=list)
    # One line for each claim, for the trace.
    report: list[str] = field(default_factory=list)

    def fail(self, fault: str, quote: str) -> None:
        self.faults.append(fault)
        self.report.append(fault)
        self.doubted.append(quote)


class Checker:
    def __init__(self, note: NoteToRead) -> None:
        self._note = note
        self._words = _words_as_sent(note.text)
        self._quantities = self._quantities_in(note.text)

    def check(self, text: str) -> Checked:
        checked, whole_note = Checked(), self._note.text.strip()
        try:
            claims = Answer.model_validate_json(text).changes
        except ValidationError:
            checked.fail("The answer is not JSON in the form that was asked for.", whole_note)
            return checked
        checked.report.append(f"Form of the answer: {PASSED}")
        for number, claim in enumerate(claims, start=1):
            span = self._locate(claim.quote, Span(0, len(self._note.text)))
            try:
                checked.found.append(self._settle(claim, span))
                checked.report.append(f"Change {number}: {PASSED}")
            except FailedCheck as failure:
                quote = span.of(self._note.text) if span else whole_note
                checked.fail(f"Change {number}: {failure}.", quote)
        return checked

    def _settle(self, claim: Claim, span: Span | None) -> Fact | Ask:
        if span is None:
            raise FailedCheck("its quote is not in the note; copy the note's words exactly")
        note, (kind, said) = self._note, SAID[claim.kind]
        fact = Fact(kind, note.written_date, days=said.days, quote=span.of(note.text))
        needs = fact.spec.needs
        if Field.NAME in needs:
            return self._with_name(fact, claim.value, span)
        if Field.TASK in needs:
            fact = replace(fact, task=self._task(claim.task))
        if said.days is None and (Field.DAYS in needs or Field.DATE in needs):
            fact = self._with_quantity(fact, claim, span)
            if fact.days is None and fact.date is None:
                return questions.ask_amount(fact, note.tasks, task_words=task_words(fact.quote))
        if Field.TASK in needs and not fact.task:
            likely = [task for task in note.tasks if task.is_open]
            return questions.ask_task(fact, likely, task_words=task_words(fact.quote))
        return fact

    def _task(self, key: str) -> str:
        keys = [task.key for task in self._note.tasks]
        if key and key not in keys:
            raise FailedCheck('its task is not in the list; give one of the ids, or ""')
        return key

    def _with_name(self, fact: Fact, value: str, quote: Span) -> Fact | Ask:
        span = self._locate(value, quote)
        if value and span is None:
            raise FailedCheck("its value is not in its quote; copy the new manager's name")
        name = span.of(self._note.text) if span else ""
        if not 0 < len(name) <= _LONGEST_NAME:
            return questions.ask_manager(fact)
        return replace(fact, name=name.title() if name.islower() else name)

    def _with_quantity(self, fact: Fact, claim: Claim, quote: Span) -> Fact:
        """The fact with its days or its date, or with neither where the note is vague."""
        quantity = self._quantity(claim.value, quote) if claim.value.strip() else None
        if isinstance(quantity, NamedDate):
            if Field.DATE not in fact.spec.fields:
                raise FailedCheck("its value is a date, so give an amount or make it a forecast")
            return replace(fact, date=quantity.date)
        if quantity and Field.DAYS not in fact.spec.fields:
            raise FailedCheck("a forecast needs a date, and its value is an amount")
        if quantity is None or not quantity.is_whole:
            return fact
        if SAID[claim.kind][1].sign < 0:
            return replace(fact, days=-quantity.low, unit=quantity.unit)
        return replace(fact, days=quantity.days_for(fact.kind), unit=quantity.unit)

    def _quantity(self, value: str, quote: Span) -> Amount | NamedDate | None:
        # They come from the whole note, so "2 days" cut from "2 days or 3" is still a range.
        quoted = [each for each in self._quantities if each.span.overlaps(quote)]
        if span := self._locate(value, quote):
            meant = [each for each in quoted if each.span.overlaps(span)]
            if len({_worth(each) for each in meant}) > 1:
                raise FailedCheck("its value holds more than one amount or date; give one")
            return meant[0] if meant else None
        # "3 days" for the note's "3d" is no invention.
        claimed = [_worth(each) for each in self._quantities_in(value)]
        if same := [each for each in quoted if [_worth(each)] == claimed]:
            return same[0]
        raise FailedCheck("its value is not in its quote; copy the amount or date exactly")

    def _quantities_in(self, text: str) -> list[Amount | NamedDate]:
        note = self._note
        dates = find_dates(text, written_date=note.written_date, day_first=note.day_first)
        amounts = [
            amount
            for amount in find_amounts(text)
            if not any(named.span.overlaps(amount.span) for named in dates)
        ]
        return [*dates, *amounts]

    def _locate(self, phrase: str, within: Span) -> Span | None:
        """Where a phrase's words stand in the note, whatever their case and punctuation."""
        wanted = [word for word, _ in words(fold(phrase))]
        there = [(word, span) for word, span in self._words if within.holds(span)]
        spelt = [word for word, _ in there]
        for first in range(len(there) - len(wanted) + 1 if wanted else 0):
            if spelt[first] == wanted[0] and spelt[first : first + len(wanted)] == wanted:
                return there[first][1].joined(there[first + len(wanted) - 1][1])
        return None


def _words_as_sent(text: str) -> list[tuple[str, Span]]:
    """The words that the model saw, each with its place in the note as typed."""
    hidden = contact_details(text)
    shown = [
        (word, span)
        for word, span in words(fold(text))
        if not any(span.overlaps(detail) for _, detail in hidden)
    ]
    return sorted(shown + hidden, key=lambda pair: pair[1])


def _worth(quantity: Amount | NamedDate) -> object:
    return (quantity.low, quantity.high) if isinstance(quantity, Amount) else quantity.date
