"""The built-in reader. docs/reader.md describes its steps."""

import re
from functools import cached_property
from pathlib import Path

from reviews.reader import pipeline, questions, wording
from reviews.reader.claims import Claim, Prose
from reviews.reader.findings import findings_of
from reviews.reader.interface import Ask, NoteToRead, ReadNote
from reviews.reader.labelling import find_claims
from reviews.reader.matching import Matcher
from reviews.reader.network import NeuralNet, Study, load_network
from reviews.reader.outcomes import decide
from reviews.reader.pretrained import ModelUnavailable
from reviews.rules.facts import Fact, Kind

NAME = "builtin-1"
NAME_WITHOUT_MODEL = f"{NAME}-basic"
WEIGHTS_DIR = Path(__file__).parent / "weights"
# Far more than any real note of the greatest length has. They bound the time and memory.
_MOST_PLACES, _MOST_CLAIMS = 400, 100
# "It is done" names no task, and in a task's thread it need not.
_ONLY_DONE = re.compile(
    r"(?:(?:yes|yep|yeah|ok|okay)\W+)?(?:(?:it|that|this|they)(?: one)?(?:'?s|'re)? )?"
    r"(?:(?:is|are|was|has|have|been|all|now|finally) )*(?:done|finished|completed?)"
    r"(?:\W+(?:now|today|this morning|and dusted|thanks|cheers|ta))*[^\w?]*"
)
WEAKER = (
    "Read without the sentence model, so the reader is weaker. "
    "An administrator can install it with `manage.py fetch_reader_model`."
)


class BuiltinReader:
    """Cheap to make: the models load at the first prose, once for the whole process."""

    def __init__(self, model_dir: Path | None = None, *, weights_dir: Path = WEIGHTS_DIR) -> None:
        self._model_dir = model_dir
        self._weights_dir = weights_dir

    def read(self, note: NoteToRead) -> ReadNote:
        return pipeline.read(note, self)

    def read_prose(self, prose: NoteToRead) -> ReadNote:
        parsed = Prose(prose)
        if not parsed.places:
            return ReadNote((), (), NAME)
        found, passed_over = self._read(parsed)
        return ReadNote(
            facts=tuple(item for item in found if isinstance(item, Fact)),
            asks=tuple(item for item in found if isinstance(item, Ask)),
            reader=NAME if self._network else NAME_WITHOUT_MODEL,
            remark="" if self._network else WEAKER,
            passed_over=tuple(passed_over),
        )

    def claims_in(self, prose: Prose) -> tuple[Prose, list[Claim], Matcher]:
        """The note with its cues marked, what is claimed there, and what tells each one's task."""
        study = Study(self._network, prose) if self._network else None
        if study:
            prose = Prose(prose.note, study.cues())
        claims = find_claims(
            prose,
            wording=wording.label_scores(prose, self._weights_dir),
            network=study.scores(prose.places) if study else None,
        )
        return prose, claims, Matcher(prose, study, self._weights_dir)

    def _read(self, prose: Prose) -> tuple[list[Fact | Ask], list[Ask]]:
        note = prose.note
        if len(prose.places) > _MOST_PLACES:
            return [questions.ask_for_fewer(note.text)], []
        if _ONLY_DONE.fullmatch(prose.text.strip()):
            draft = Fact(Kind.DONE, note.written_date, quote=prose.quote(prose.places[0].span))
            likely = sorted((t for t in note.tasks if t.is_open), key=lambda t: not t.is_under_way)
            return [questions.ask_task(draft, likely)], []
        prose, claims, matcher = self.claims_in(prose)
        if len(claims) > _MOST_CLAIMS:
            return [questions.ask_for_fewer(note.text)], []
        return decide(prose, findings_of(prose, claims, matcher))

    @cached_property
    def _network(self) -> NeuralNet | None:
        try:
            return load_network(self._model_dir, self._weights_dir) if self._model_dir else None
        except ModelUnavailable:
            return None
