"""Reading a note with a language model, and with the built-in reader when that fails."""

import time
from dataclasses import dataclass, replace

from reviews.reader.interface import Ask, NoteToRead, Reader, ReadNote, Unclear
from reviews.reader.llm import prompt
from reviews.reader.llm.checks import Checked, Checker
from reviews.reader.llm.client import ModelClient
from reviews.reader.llm.errors import ModelError
from reviews.reader.llm.second_opinion import reconcile, share_words
from reviews.reader.orders import without_orders
from reviews.reader.questions import NO_CHANGE
from reviews.reader.tags import take_tags
from reviews.rules.facts import Fact

MOST_CORRECTIONS = 2
_LONGEST_MODEL_NAME = 150


@dataclass(frozen=True, slots=True)
class StandIn:
    """The built-in reader, saying why it read in the model's place."""

    reader: Reader
    cause: str

    def read(self, note: NoteToRead) -> ReadNote:
        read = self.reader.read(note)
        remark = f"The language model {self.cause}, so the built-in reader read this note."
        return replace(read, remark=f"{remark} {read.remark}".strip())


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
        if not has_prose(note):
            return self.fallback.read(note)
        # A tag inside an order does not count, and the model is shown no tag at all.
        tagged, prose = take_tags(without_orders(note))[0], take_tags(note)[1]
        try:
            checked = self._consult(prose)
        except ModelError as error:
            return StandIn(self.fallback, str(error)).read(note)
        found = reconcile(checked.found, self.fallback.read(prose), prose)
        asks = [item for item in found if isinstance(item, Ask)]
        for quote in checked.doubted:
            if not any(share_words(quote, ask.quote, prose) for ask in asks):
                asks.append(_ask_about(quote))
        return ReadNote(
            facts=tuple(item for item in [*tagged, *found] if isinstance(item, Fact)),
            asks=(*(item for item in tagged if isinstance(item, Ask)), *asks),
            reader=self.name,
            remark="The language model's answer failed its checks." if checked.faults else "",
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


def has_prose(note: NoteToRead) -> bool:
    """Whether there are words besides tags, and so something for a model to read."""
    return any(map(str.isalpha, take_tags(note)[1].text))


def _ask_about(quote: str) -> Ask:
    text = "I could not be sure of this. Has a task moved or finished, and if so which and how far?"
    return Ask(Unclear.MEANING, text, quote, (NO_CHANGE,))
