"""Every claim of a model, checked against the note. Amounts and dates are worked out here."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from pydantic import ValidationError

from reviews.reader import questions
from reviews.reader.amounts import Amount, find_amounts
from reviews.reader.dates import NamedDate, find_dates
from reviews.reader.interface import Ask, NoteToRead, Unclear
from reviews.reader.llm.privacy import contact_details
from reviews.reader.llm.prompt import SAID, Answer, Claim
from reviews.reader.percents import Percent, find_percents
from reviews.reader.progress import subjects
from reviews.reader.text import Span, fold, words
from reviews.rules.facts import Fact, Kind
from reviews.rules.kinds import REASONS, SITE, Field
from reviews.task_words import task_words

PASSED = "passed."
_LONGEST_NAME = 100
_Quantity = TypeVar("_Quantity", bound=Amount | NamedDate | Percent)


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
        self._percents = find_percents(note.text)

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
                checked.found += filter(None, [self._settle(claim, span)])
                checked.report.append(f"Change {number}: {PASSED}")
            except FailedCheck as failure:
                quote = span.of(self._note.text) if span else whole_note
                checked.fail(f"Change {number}: {failure}.", quote)
        return checked

    def _settle(self, claim: Claim, span: Span | None) -> Fact | Ask | None:
        if span is None:
            raise FailedCheck("its quote is not in the note; copy the note's words exactly")
        note, (kind, said) = self._note, SAID[claim.kind]
        fact = Fact(kind, note.written_date, days=said.days, quote=span.of(note.text))
        needs = fact.spec.needs
        if Field.AMENDMENT in needs:
            return _ask_about_the_plan(fact.quote)
        if Field.NAME in needs:
            return self._with_name(fact, claim.value, span)
        if Field.TASK in needs:
            fact = replace(fact, task=self._task(claim.task, fact))
        if Field.REASON in fact.spec.fields and claim.reason in REASONS:
            fact = replace(fact, reason=claim.reason)
        if Field.PERCENT in needs:
            fact = self._with_percent(fact, claim.value, span)
            if not fact.percent:
                return None  # "Nearly there" is no change.
        elif kind in (Kind.DONE, Kind.STARTED):
            fact = self._with_past_date(fact, claim.value, span)
        elif said.days is None and (Field.DAYS in needs or Field.DATE in needs):
            fact = self._with_quantity(fact, claim, span)
            if fact.days is None and fact.date is None:
                return self._ask_amount(fact)
        if Field.TASK in needs and not fact.task:
            likely = sorted(
                (task for task in note.tasks if task.is_open),
                key=lambda task: not (task.is_under_way or task.is_blocked),
            )
            return questions.ask_task(fact, likely, task_words=task_words(fact.quote))
        return fact

    def _task(self, key: str, fact: Fact) -> str:
        keys = [task.key for task in self._note.tasks]
        if key == SITE and not fact.spec.whole_site:
            raise FailedCheck(
                'its kind cannot be said of the whole site; give one of the ids, or ""'
            )
        if not key or key == SITE or key in keys:
            return key
        if alike := [each for each in keys if each.casefold() == key.casefold()]:
            return alike[0]
        raise FailedCheck('its task is not in the list; give one of the ids, or ""')

    def _ask_amount(self, fact: Fact) -> Ask:
        """With no day for its start, nor a length for what is left, its finish is asked for."""
        if fact.kind in (Kind.WILL_START, Kind.REMAINING):
            fact = replace(fact, kind=Kind.FORECAST)
        return questions.ask_amount(fact, subjects(self._note), task_words=task_words(fact.quote))

    def _with_percent(self, fact: Fact, value: str, quote: Span) -> Fact:
        share = self._quantity(value, quote, self._percents, find_percents)
        if share and share.value == 100:
            raise FailedCheck("its value is the whole task, so make it done")
        return replace(fact, percent=share.value if share else None)

    def _with_past_date(self, fact: Fact, value: str, quote: Span) -> Fact:
        named = self._quantity(value, quote, self._quantities, self._quantities_in)
        if not isinstance(named, NamedDate):
            return fact
        if named.date and not named.past:
            raise FailedCheck("its date is still to come, so make it a forecast or will_start")
        return replace(fact, date=named.past)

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
        quantity = self._quantity(claim.value, quote, self._quantities, self._quantities_in)
        if isinstance(quantity, NamedDate):
            if Field.DATE not in fact.spec.fields:
                raise FailedCheck("its value is a date, so give an amount or make it a forecast")
            if fact.kind is Kind.WILL_START and quantity.date and quantity.date < fact.on:
                return fact
            return replace(fact, date=quantity.date)
        if quantity and Field.DAYS not in fact.spec.fields:
            raise FailedCheck(f"a {fact.kind} needs a date, and its value is an amount")
        if quantity is None or not quantity.is_whole:
            return fact
        if SAID[claim.kind][1].sign < 0:
            return replace(fact, days=-quantity.low, unit=quantity.unit)
        return replace(fact, days=quantity.days_for(fact.kind), unit=quantity.unit)

    def _quantity(
        self,
        value: str,
        quote: Span,
        in_note: list[_Quantity],
        find: Callable[[str], list[_Quantity]],
    ) -> _Quantity | None:
        if not value.strip():
            return None
        # They come from the whole note, so "2 days" cut from "2 days or 3" is still a range.
        quoted = [each for each in in_note if each.span.overlaps(quote)]
        if span := self._locate(value, quote):
            meant = [each for each in quoted if each.span.overlaps(span)]
            if len({_worth(each) for each in meant}) > 1:
                raise FailedCheck("its value holds more than one amount or date; give one")
            if meant:
                return meant[0]
        # "3 days" for the note's "3d" is no invention.
        claimed = [_worth(each) for each in find(value)]
        if same := [each for each in quoted if [_worth(each)] == claimed]:
            return same[0]
        if span:
            return None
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


def _worth(quantity: Amount | NamedDate | Percent) -> object:
    if isinstance(quantity, Percent):
        return quantity.value
    return (quantity.low, quantity.high) if isinstance(quantity, Amount) else quantity.date


def _ask_about_the_plan(quote: str) -> Ask:
    text = (
        "This sounds like a change to the plan, which is the programme manager's to make. "
        "Has a task's finish moved yet, and if so which, and to when?"
    )
    return Ask(Unclear.MEANING, text, quote, (questions.NO_CHANGE,))
