"""The seven arms by name, each with its guards."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path

from evals import guards
from evals.arms import direct, floors, product
from evals.arms.arm import Arm, Meter, RememberingReader
from evals.arms.paid import ResumingClient, resuming_client
from evals.corpus.corpus import Corpus
from reviews.reader.builtin import BuiltinReader
from reviews.reader.interface import KnownTask, NoteToRead, Reader
from reviews.reader.llm import prompt
from reviews.reader.llm.reader import ModelReader

FLOORS = ("overdue-count", "overdue-mem", "float-arithmetic-strong")
STATELESS, BUILTIN, MODEL, DIRECT = "stateless", "builtin", "model", "model-direct"
FREE = (*FLOORS, STATELESS, BUILTIN)
PAID = (MODEL, DIRECT)
# They count tags or read an extract's text, in which a typed change has no place.
BLIND_TO_TYPED = (*FLOORS[:2], DIRECT)


@dataclass(frozen=True)
class Contender:
    name: str
    arm: Arm
    guards: guards.Guards
    meter: Meter
    # What reads its prose, if anything does, and its model's client, if it is paid for.
    reader: Reader | None = None
    client: ResumingClient | None = None


class Lineup:
    """Makes the arms for one corpus. They share a built-in reader, and what it has read."""

    def __init__(self, corpus: Corpus, model_dir: Path, *, remember: bool = True) -> None:
        self._corpus, self._model_dir, self._remember = corpus, model_dir, remember
        self._meter = Meter()

    def contender(self, name: str, purpose: str = "run") -> Contender:
        """`purpose` keeps the calls that one command has paid for apart from another's."""
        known = {guards.CORPUS: self._corpus.digest}
        if name in FLOORS:
            arms = (floors.overdue_count, floors.overdue_mem, product.tags_only)
            arm: Arm = arms[FLOORS.index(name)]
            uses_rules = guards.rules_guards() if arm is product.tags_only else {}
            return Contender(name, arm, known | uses_rules, self._meter)
        known |= guards.rules_guards() | guards.reader_guards(self._model_dir)
        if name in PAID:
            return self._paid(name, purpose, known)
        run = product.product if name == BUILTIN else product.stateless
        return Contender(name, partial(run, self.builtin), known, self._meter, self.builtin)

    @cached_property
    def builtin(self) -> Reader:
        reader = BuiltinReader(self._model_dir)
        # Its models load at the first note, which should not count towards a reading's latency.
        reader.read(NoteToRead("Roof lost 2 days", date(2027, 1, 1), (KnownTask("R", "Roof"),)))
        return self._remembering(reader)

    def _paid(self, name: str, purpose: str, known: dict[str, str]) -> Contender:
        job = sha256(f"{purpose} {name} {self._corpus.digest}".encode()).hexdigest()
        client = resuming_client(job, self._meter)
        known["model"] = f"{client.server.provider}:{client.server.model}"
        if name == DIRECT:
            known["prompt"] = direct.VERSION
            arm = partial(direct.direct, client, self.builtin)
            return Contender(name, arm, known, self._meter, client=client)
        known["prompt"] = guards.prompt_guard(prompt.VERSION)
        reader = self._remembering(ModelReader(client, self.builtin))
        return Contender(name, partial(product.product, reader), known, self._meter, reader, client)

    def _remembering(self, reader: Reader) -> Reader:
        return RememberingReader(reader, self._meter) if self._remember else reader
