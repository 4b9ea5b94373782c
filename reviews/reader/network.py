"""The tuned sentence model. For each place in a note it gives a label, subject, task and reason.

training/heads.py holds the same arithmetic for PyTorch; the two must be changed together.
"""

import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from reviews.reader import pretrained
from reviews.reader.claims import FOR_A_CUE, Floats, Label, Place, Prose, label_mask, softmax
from reviews.reader.interface import KnownTask
from reviews.reader.pieces import Pieces, Vocabulary
from reviews.reader.text import Span, fold

WEIGHTS_FILE = "network.npz"
WIDTH = 768
# Cosines become scores by this factor, and "none of these tasks" starts from this cosine.
SHARPNESS = 16.0
NO_TASK_COSINE = 0.4
REACH = 24
_WINDOW = 320
_LONGEST_NAME = 40
_JOINED = re.compile(r"[\w-]{2}")
# The least chances for a word to be a cue, and to be part of a task's name.
_FAINT_CUE, _FAINT_NAME = 0.05, 0.2


class NeuralNet:
    def __init__(self, model_dir: Path, weights_dir: Path) -> None:
        if not pretrained.is_installed(model_dir):
            raise pretrained.ModelUnavailable(f"{model_dir} has no built sentence model.")
        self.vocabulary = Vocabulary(pretrained.read_file(model_dir, pretrained.VOCABULARY))
        with np.load(weights_dir / WEIGHTS_FILE) as stored:
            self.heads = {name: array.astype(np.float32) for name, array in stored.items()}
        self._adapters = {name: array for name, array in self.heads.items() if ".lora_" in name}
        self._no_adapters = {name: np.zeros_like(array) for name, array in self._adapters.items()}
        runtime = pretrained.runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        built = pretrained.built_file(model_dir)
        try:
            self._session = runtime.InferenceSession(
                built, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors have no base class of their own.
            raise pretrained.ModelUnavailable(f"{built} cannot be loaded: {error}") from error
        self.name_vector = lru_cache(maxsize=8192)(self._name_vector)

    def states(self, ids: NDArray[np.int64]) -> Floats:
        """A vector for each piece, in its context. A long note is read a window at a time."""
        windows = np.array_split(ids, len(ids) // _WINDOW + 1)
        return np.concatenate([self._run(window, self._adapters)[1:-1] for window in windows])

    def layer(self, name: str, inputs: Floats) -> Floats:
        return inputs @ self.heads[f"{name}.weight"].T + self.heads[f"{name}.bias"]

    def _run(self, ids: NDArray[np.int64], adapters: dict[str, Floats]) -> Floats:
        row = np.array([[self.vocabulary.opening, *ids, self.vocabulary.closing]], dtype=np.int64)
        return self._session.run(None, {"ids": row, **adapters})[0][0]

    def _name_vector(self, name: str) -> Floats:
        """Names are read by the model as it came, which has seen far more of them."""
        ids = self.vocabulary.split(fold(name)).ids[:_LONGEST_NAME]
        plain = _unit(self._run(ids, self._no_adapters)[:, :WIDTH].mean(axis=0))
        return _unit(plain + self.layer("name_out", _relu(self.layer("name_in", plain))))


@dataclass(frozen=True, slots=True)
class Pointed:
    """Words that may name the task which a place is about."""

    span: Span
    chance: float


class Study:
    """What the network makes of one note."""

    def __init__(self, network: NeuralNet, prose: Prose) -> None:
        self._network = network
        self._prose = prose
        self._pieces = network.vocabulary.split(prose.text)
        states = network.states(self._pieces.ids)
        self._meanings = states[:, :WIDTH]
        scaled = (states - network.heads["mean"]) / network.heads["spread"]
        self._features = _relu(network.layer("mix", scaled))
        self._keys = network.layer("key", self._features)
        self._cue_scores = network.layer("cue", self._features) + label_mask([FOR_A_CUE])
        self._news = 1 - softmax(self._cue_scores)[:, Label.NONE]
        self._clause_of = clause_numbers(prose, self._pieces)

    def cues(self) -> list[Span]:
        """The runs of words, such as "made a start", that may each state something."""
        labels = 1 + self._cue_scores[:, 1:].argmax(axis=1)
        keys = zip(self._clause_of[0], np.where(self._news >= _FAINT_CUE, labels, 0), strict=True)
        found = []
        for (clause, label), run in groupby(enumerate(keys), key=lambda each: each[1]):
            rows, whole = [row for row, _ in run], self._prose.clauses[clause].span
            start, end = int(self._pieces.starts[rows[0]]), int(self._pieces.ends[rows[-1]])
            if label and whole.overlaps(Span(start, end)):
                found.append(Span(max(start, whole.start), min(end, whole.end)))
        return found

    def scores(self, places: list[Place]) -> Floats:
        """A row for each place and a column for each label."""
        rows = [
            self._network.layer("quantity", self._vector(place))
            if place.quantity
            else self._cue_scores[self._weights(place).argmax()]
            for place in places
        ]
        return np.array(rows, dtype=np.float32).reshape(-1, len(Label))

    def pointed(self, place: Place) -> list[Pointed]:
        """The runs of whole words that may name the task which `place` is about."""
        chances = _sigmoid(self._pointing(place)[:, 0])
        is_break = np.isin(self._pieces.ids, self._network.vocabulary.split(",;").ids)
        chosen = (chances >= _FAINT_NAME) & ~is_break
        for run in _runs(self._pieces, chosen, self._prose.text):
            inside = self._pieces.inside([run])[0]
            chosen[inside] &= chances[inside] >= chances[inside].max() / 2
        return [
            Pointed(run, float(chances[self._pieces.inside([run])[0]].max()))
            for run in _runs(self._pieces, chosen, self._prose.text)
        ]

    def subject(self, place: Place) -> list[Span]:
        return [found.span for found in self.pointed(place)]

    def task_scores(
        self, place: Place, subject: list[Span], tasks: tuple[KnownTask, ...]
    ) -> Floats:
        """A score for each task, and a last one for none of them."""
        network, setting = self._network, self._setting(place, subject)
        named = _unit(self._named(subject) @ self._meanings)
        meant = _unit(named + network.layer("context", setting) / SHARPNESS)
        cosines = [
            max(network.name_vector(name) @ meant for name in (task.name, *task.aliases))
            for task in tasks
        ]
        scores = SHARPNESS * np.array([*cosines, NO_TASK_COSINE], dtype=np.float32)
        scores[-1] += network.layer("scope", setting)[0]
        return scores

    def chance_of_site(self, place: Place, subject: list[Span]) -> float:
        """The chance that `place` is about the whole site, and not one task."""
        return float(_sigmoid(self._network.layer("scope", self._setting(place, subject)))[1])

    def reason_scores(self, place: Place) -> Floats:
        """A score for each reason: from the word that best shows it, if that bears on `place`."""
        shown = self._network.layer("cause", self._features) + self._pointing(place)[:, 1:]
        return np.logaddexp.reduce(shown) + self._network.layer("prior", self._vector(place))

    def _weights(self, place: Place) -> Floats:
        inside = self._pieces.inside([place.span])[0]
        weights = inside * (1.0 if place.quantity else self._news + 1e-6)
        return (weights / (weights.sum() + 1e-12)).astype(np.float32)

    def _vector(self, place: Place) -> Floats:
        return self._weights(place) @ self._features

    def _named(self, subject: list[Span]) -> Floats:
        inside = self._pieces.inside(subject).any(axis=0)
        return np.asarray(inside / max(inside.sum(), 1), dtype=np.float32)

    def _setting(self, place: Place, subject: list[Span]) -> Floats:
        return np.concatenate([self._vector(place), self._named(subject) @ self._features])

    def _pointing(self, place: Place) -> Floats:
        """For each piece, a score for naming the task of `place` and one for giving its cause."""
        network, peak = self._network, int(self._weights(place).argmax())
        query = network.layer("query", self._vector(place))
        near = network.heads["nearness"][offsets(np.arange(len(self._keys)) == peak)]
        related = network.heads["relation"][relations(self._clause_of, peak)]
        paired = np.hstack([_relu(self._keys + query + near + related), self._keys * query])
        return network.layer("point", paired)

    # Released names.
    @cached_property
    def label_scores(self) -> Floats:
        return self.scores(self._prose.places)


def offsets(inside: NDArray[np.bool_]) -> NDArray[np.int64]:
    """How far each piece stands before or after those inside a place, from 0 to 2 * REACH."""
    positions, covered = np.arange(len(inside)), np.flatnonzero(inside)
    return np.clip(positions - np.clip(positions, covered[0], covered[-1]), -REACH, REACH) + REACH


def clause_numbers(prose: Prose, pieces: Pieces) -> NDArray[np.int64]:
    """Two rows: the number of each piece's clause, and of its sentence."""
    clauses = [clause.span.start for clause in prose.clauses]
    sentences = sorted({clause.sentence.start for clause in prose.clauses})
    found = [np.searchsorted(starts, pieces.starts, "right") for starts in (clauses, sentences)]
    return np.maximum(np.array(found) - 1, 0)


def relations(numbers: NDArray[np.int64], piece: int) -> NDArray[np.int64]:
    """How many clauses and sentences each piece stands from this one, as one of 25 numbers."""
    clauses, sentences = np.clip(numbers - numbers[:, [piece]], -2, 2) + 2
    return 5 * clauses + sentences


@cache
def load_network(model_dir: Path, weights_dir: Path) -> NeuralNet:
    return NeuralNet(model_dir, weights_dir)


def _runs(pieces: Pieces, chosen: NDArray[np.bool_], text: str) -> list[Span]:
    runs: list[Span] = []
    for start, end in zip(
        pieces.starts[chosen].tolist(), pieces.ends[chosen].tolist(), strict=True
    ):
        while start and _JOINED.fullmatch(text, start - 1, start + 1):
            start -= 1
        while end < len(text) and _JOINED.fullmatch(text, end - 1, end + 1):
            end += 1
        if runs and not text[runs[-1].end : start].strip(" "):
            start = runs.pop().start
        runs.append(Span(start, end))
    return runs


def _relu(values: Floats) -> Floats:
    return np.maximum(values, 0)


def _sigmoid(scores: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(scores, -30, 30)))


def _unit(vector: Floats) -> Floats:
    return vector / (np.linalg.norm(vector) + 1e-9)


# Released names.
Network = NeuralNet
