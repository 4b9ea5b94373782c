"""Writing a note, answering its questions, and undoing what it recorded."""

from dataclasses import replace
from typing import ClassVar

from django import forms

from openclose_site.personal.forms.base import GONE, Day, Id, PersonalForm, Receipt, Words
from openclose_site.personal.notes import Asked, ask_of
from openclose_site.personal.scope import Scope
from programmes.refusals import Refused
from reviews.actions.changes import void_change
from reviews.actions.notes import post_note
from reviews.actions.questions import answer_question
from reviews.holding import NO_CHANGE
from reviews.messaging import outbox
from reviews.models import Change, Question, Source
from reviews.rules import Fact, Field


class WriteNote(PersonalForm):
    name, label, button = "note", "Write a note", "Send the note"

    programme = Id()
    text = Words(label="What has happened?", help_text="In plain words, as you would in a text.")

    def save(self) -> Receipt:
        note = post_note(
            programme=self.workplace(self.cleaned_data["programme"]).programme,
            text=self.cleaned_data["text"],
            author=self.person,
            source=Source.WEB,
            request_key=self.request_key,
            actor=self.person,
        )
        return Receipt(note)


class Undo(PersonalForm):
    name, label = "undo", "Undo"

    change = Id()

    def save(self) -> Receipt:
        theirs = Change.objects.filter(note__in=self.scope.notes, author=self.person)
        if (change := theirs.filter(pk=self.cleaned_data["change"]).first()) is None:
            raise Refused(GONE)
        reason = "Undone on their own page"
        void_change(change=change, person=self.person, reason=reason, actor=self.person)
        return Receipt(change.note)


class QuestionForm(PersonalForm):
    question = Id()

    def answer(self, asked: Asked) -> tuple[int | None, list[Fact]]:
        """The option that was chosen, or else the facts."""
        raise NotImplementedError

    def save(self) -> Receipt:
        theirs = Question.objects.filter(note__in=self.scope.notes)
        if (question := theirs.filter(pk=self.cleaned_data["question"]).first()) is None:
            raise Refused(GONE)
        veil = self.scope.veil(question.note.programme_id)
        if not (asked := ask_of(question, veil)).is_theirs:
            raise Refused(GONE)
        self.about = asked.text
        option, facts = self.answer(asked)
        # If it has been closed meanwhile, the note that is shown next says how.
        answer_question(
            question=question, person=self.person, option=option, facts=facts, actor=self.person
        )
        outbox.wake()  # What was meant may be a proposal, which the manager should hear of.
        return Receipt(question.note)


class ChooseOption(QuestionForm):
    name, label = "option", NO_CHANGE.label

    option = Id(required=False)

    def answer(self, asked: Asked) -> tuple[int | None, list[Fact]]:
        option = self.cleaned_data["option"]
        if option is not None and option not in asked.options:
            raise Refused("That is not one of the question's options.")
        return option, []


class FillIn(QuestionForm):
    blank: ClassVar[Field]

    def answer(self, asked: Asked) -> tuple[int | None, list[Fact]]:
        draft = asked.question.ask.draft
        if draft is None or asked.blank != self.blank:
            raise Refused(GONE)
        return None, [replace(draft, **{self.blank.value: self.cleaned_data[self.blank]})]


class GiveDate(FillIn):
    name, label, blank = "give-date", "Give a date", Field.DATE

    date = Day(label="On which day?")


class GiveDays(FillIn):
    name, label, blank = "give-days", "Give the days", Field.DAYS

    days = forms.IntegerField(label="How many days?", min_value=0)


def question_forms(scope: Scope, asked: Asked) -> list[PersonalForm]:
    if not asked.is_open:
        return []
    pk = asked.question.pk
    labels: list[tuple[int | None, str]] = [*asked.options.items()]
    if not asked.question.offers_no_change:
        labels.append((None, "No" if asked.is_offer else NO_CHANGE.label))
    offered: list[PersonalForm] = []
    for option, label in labels:
        offered.append(ChooseOption(scope, question=pk, option=option))
        offered[-1].label = label
    if asked.is_offer:
        return offered
    fill_ins = (form for form in (GiveDate, GiveDays) if form.blank == asked.blank)
    return [*offered, *(form(scope, question=pk) for form in fill_ins)]
