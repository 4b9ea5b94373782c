"""Answering a message: an escalation, a question that follows one up, or a manager's reply."""

from functools import cached_property

from openclose_site.personal.forms.base import Day, Id, PersonalForm, Receipt, Said, Words
from openclose_site.personal.scope import Scope, subject_in
from openclose_site.personal.waiting import Message, standing, standing_copies, thread_of
from programmes.models import Programme
from programmes.refusals import Refused
from reviews.actions.answers import answer_with_note, pass_reply_on, say_not_mine
from reviews.actions.escalations import answer_escalation
from reviews.actions.notes import post_note, refuse_if_too_long
from reviews.messaging.relays import owner_to_write_to
from reviews.models import Delivery, Escalation, Note, Source

Answer = Escalation.Answer
OVER = "That no longer waits for an answer from you."


class AnswerForm(PersonalForm):
    delivery = Id()

    @cached_property
    def sent(self) -> Delivery | None:
        pk = self.cleaned_data["delivery"]
        sent = (*self.scope.messages, *self.scope.copies)
        return next((each for each in sent if each.pk == pk), None)

    @cached_property
    def messages(self) -> list[Message]:
        return standing(self.scope, self.sent.programme_id) if self.sent else []

    def message(self) -> Message:
        message = next((each for each in self.messages if each.delivery == self.sent), None)
        if message is None:
            raise Refused(OVER)
        self.about = f"{message.programme}: {message.letter.headline}"
        return message

    def escalation(self) -> Escalation:
        if (escalation := self.message().letter.escalation) is None:
            raise Refused(OVER)
        return escalation

    def post(self, message: Message, about_task: str) -> Note:
        return post_note(
            programme=message.programme,
            text=self.cleaned_data["text"],
            author=self.person,
            source=Source.WEB,
            request_key=self.request_key,
            about_task=about_task,
            actor=self.person,
        )

    def has_answered(self, **answer: object) -> bool:
        theirs = Escalation.objects.filter(answered_by=self.person, **answer)
        return self.sent is not None and theirs.filter(deliveries=self.sent).exists()


class OnIt(AnswerForm):
    name, label, button = "on-it", "I'm on it", "Send"

    text = Words(label="What will you do?")
    date = Day(label="By when?")

    def saved_already(self) -> Receipt | None:
        promise = {"promise": self.cleaned_data["text"], "promise_date": self.cleaned_data["date"]}
        is_past = self.sent and self.sent.programme and self._is_past(self.sent.programme)
        return Receipt(said=Said.ON_IT) if self.has_answered(**promise) and not is_past else None

    def save(self) -> Receipt:
        escalation, promise = self.escalation(), self.cleaned_data["text"]
        if self._is_past(escalation.programme):
            raise Refused("Give today or a later day.")
        refuse_if_too_long(promise)
        answer_escalation(
            escalation=escalation,
            person=self.person,
            answer=Answer.ON_IT,
            promise=promise,
            promise_date=self.cleaned_data["date"],
            actor=self.person,
        )
        return Receipt(said=Said.ON_IT)

    def _is_past(self, programme: Programme) -> bool:
        return bool(self.cleaned_data["date"] < programme.today())


class NotMine(AnswerForm):
    name, label = "not-mine", "Not mine"

    def saved_already(self) -> Receipt | None:
        return Receipt(said=Said.NOT_MINE) if self.has_answered(answer=Answer.NOT_MINE) else None

    def save(self) -> Receipt:
        say_not_mine(escalation=self.escalation(), person=self.person, actor=self.person)
        return Receipt(said=Said.NOT_MINE)


class Update(AnswerForm):
    name, label, button = "update", "Give an update", "Send"

    text = Words(label="What has happened, or what will you do by when?")

    def save(self) -> Receipt:
        message = self.message()
        note = self.post(message, subject_in(message.delivery))
        thread = thread_of(message, self.messages)
        asked = {each.letter.escalation for each in thread}
        answer_with_note(escalations=[*filter(None, asked)], note=note, actor=self.person)
        replies = [each.delivery for each in thread if each.is_reply]
        pass_reply_on(note=note, thread=replies, actor=self.person)
        return Receipt(note)


class Reply(Update):
    name, label = "reply", "Reply"

    text = Words(label="Your reply")


class WriteToOwner(AnswerForm):
    name, label, button = "to-owner", "Write to the owner", "Send"

    text = Words(label="Your message", help_text="It is passed on, and is not an answer.")

    @cached_property
    def messages(self) -> list[Message]:
        if self.sent is None:
            return []
        own = standing(self.scope, self.sent.programme_id)
        return [*own, *standing_copies(self.scope, own, self.sent.programme_id)]

    def save(self) -> Receipt:
        message = self.message()
        delivery = message.delivery
        if owner_to_write_to(delivery) is None:
            raise Refused("Its owner cannot be written to from here.")
        # Any note about its task would answer a lapsed promise.
        is_lapsed = delivery.kind == Delivery.Kind.LAPSED
        note = self.post(message, "" if is_lapsed else subject_in(delivery))
        pass_reply_on(note=note, thread=[delivery], to_owner=True, actor=self.person)
        return Receipt(note)


def writing_forms(scope: Scope, message: Message) -> list[PersonalForm]:
    if message.is_reply or (owner := owner_to_write_to(message.delivery)) is None:
        return []
    form = WriteToOwner(scope, delivery=message.delivery.pk)
    form.label = f"Write to {owner.name}"
    return [form]


def answer_forms(scope: Scope, message: Message) -> list[PersonalForm]:
    forms: list[type[AnswerForm]] = [Reply if message.is_reply else Update]
    if escalation := message.letter.escalation:
        forms.insert(0, OnIt)
        if scope.person != message.programme.manager and escalation.answer != Answer.NOT_MINE:
            forms.append(NotMine)
    answers = [form(scope, delivery=message.delivery.pk) for form in forms]
    return [*answers, *writing_forms(scope, message)]
