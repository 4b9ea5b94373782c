"""Reading a note with a language model, and with the built-in reader when that fails."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reviews.reader import pipeline
from reviews.reader.cleaning import clean
from reviews.reader.interface import MAX_NOTE_LENGTH, Ask, NoteToRead, Reader, ReadNote, Unclear
from reviews.reader.llm import prompt
from reviews.reader.llm.checks import Checked, Checker
from reviews.reader.llm.client import ModelClient
from reviews.reader.llm.errors import ModelError
from reviews.reader.llm.second_opinion import MINOR, orders_in, reconcile, share_words
from reviews.reader.pipeline import BackEnd
from reviews.reader.questions import NO_CHANGE
from reviews.rules.facts import Fact

MOST_CORRECTIONS = 2
_LONGEST_MODEL_NAME = 150


@dataclass(frozen=True, slots=True)
class StandIn:
    """The built-in reader, saying why it read in the model's place."""

    reader: Reader
    cause: str

    def read(self, note: NoteToRead) -> ReadNote:
        return _in_its_place(self.reader.read(note), self.cause)


@dataclass(frozen=True, slots=True)
class ModelReader:
    client: ModelClient
    fallback: Reader

    @property
    def name(self) -> str:
        """`ReadNote.reader` holds this only where the model did read the note."""
        server = self.client.server
        return f"{server.provider}:{server.model[:_LONGEST_MODEL_NAME]} {prompt.VERSION}"

    def read(self, note: NoteToRead) -> ReadNote:
        orders = orders_in(clean(note).text) if len(note.text) <= MAX_NOTE_LENGTH else []
        return pipeline.read(note, _ModelBackEnd(self.client, self.fallback, self.name, orders))


@dataclass(frozen=True, slots=True)
class _ModelBackEnd:
    client: ModelClient
    fallback: Reader
    name: str
    # Found in the whole note: one that was set aside unread may have had a fellow that was not.
    orders: Sequence[str]

    def read_prose(self, prose: NoteToRead) -> ReadNote:
        fallback = self.fallback
        second = (
            fallback.read_prose(prose) if isinstance(fallback, BackEnd) else fallback.read(prose)
        )
        if not any(map(str.isalpha, prose.text)):
            return second
        try:
            checked = self._consult(prose)
        except ModelError as error:
            return _in_its_place(second, str(error))
        found = reconcile(checked.found, second, prose, self.orders)
        asks = [item for item in found if isinstance(item, Ask) and not _is_minor(item)]
        for quote in checked.doubted:
            if not any(share_words(quote, ask.quote, prose) for ask in asks):
                asks.append(_ask_about(quote))
        unread = [
            ask
            for ask in second.passed_over
            if not any(share_words(ask.quote, item.quote, prose) for item in found)
        ]
        return ReadNote(
            facts=tuple(item for item in found if isinstance(item, Fact)),
            asks=tuple(asks),
            reader=self.name,
            remark="The language model's answer failed its checks." if checked.faults else "",
            passed_over=(*(i for i in found if isinstance(i, Ask) and _is_minor(i)), *unread),
        )

    def _consult(self, note: NoteToRead) -> Checked:
        """The first answer that passes every check, or else the last one."""
        deadline = time.monotonic() + self.client.budget_seconds
        system, schema = prompt.system_prompt(note.tasks), prompt.answer_schema(note.tasks)
        messages, checker = [prompt.note_message(note)], Checker(note)
        for _ in range(1 + MOST_CORRECTIONS):
            answer = self.client.complete(
                system, messages, schema, prompt_version=prompt.VERSION, deadline=deadline
            )
            checked = checker.check(answer.text)
            self.client.journal.record_checks(answer.call_id, checked.report)
            if not checked.faults:
                break
            messages += prompt.correction(answer.text, checked.faults)
        return checked


def _in_its_place(read: ReadNote, cause: str) -> ReadNote:
    remark = f"The language model {cause}, so the built-in reader read this note."
    return replace(read, remark=f"{remark} {read.remark}".strip())


def _is_minor(ask: Ask) -> bool:
    offered = {fact.kind for option in ask.options for fact in option.facts}
    return ask.draft is not None and {ask.draft.kind, *offered} <= MINOR


def _ask_about(quote: str) -> Ask:
    text = "I could not be sure of this. Has a task moved or finished, and if so which and how far?"
    return Ask(Unclear.MEANING, text, quote, (NO_CHANGE,))
