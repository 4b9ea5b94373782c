"""The tuned sentence model. For each place in a note it gives a label, a subject and a task.

training/tuning.py holds the same arithmetic for PyTorch; the two must be changed together.
"""

import re
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reviews.reader import pretrained
from reviews.reader.claims import RULED_OUT, Floats, Place, Prose, softmax
from reviews.reader.interface import KnownTask
from reviews.reader.pieces import Pieces, Vocabulary
from reviews.reader.text import Span, fold

WEIGHTS_FILE = "network.npz"
# Cosines become scores by this factor, and "none of these tasks" always scores this cosine.
SHARPNESS = 16.0
NO_TASK_COSINE = 0.4
REACH = 24
_WINDOW = 160
_JOINED = re.compile(r"[\w-]{2}")


class NeuralNet:
    def __init__(self, model_dir: Path, weights_dir: Path) -> None:
        original = pretrained.read_file(model_dir, pretrained.NETWORK)
        self.vocabulary = Vocabulary(pretrained.read_file(model_dir, pretrained.VOCABULARY))
        with np.load(weights_dir / WEIGHTS_FILE) as stored:
            self.heads = dict(stored)
        # Tuning moves each 8-bit weight by a step or two, so the differences pack small.
        tuned = np.frombuffer(original, dtype=np.uint8) + self.heads.pop("differences")
        self._session = _start_session(tuned.tobytes())
        self.name_vector = lru_cache(maxsize=4096)(self._name_vector)

    def states(self, ids: NDArray[np.int64]) -> Floats:
        """A vector for each piece, in its context. A long note is read a window at a time."""
        windows = np.array_split(ids, len(ids) // _WINDOW + 1)
        return np.concatenate([self._run(window) for window in windows])

    def layer(self, name: str, inputs: Floats) -> Floats:
        return inputs @ self.heads[f"{name}.weight"].T + self.heads[f"{name}.bias"]

    def _run(self, ids: NDArray[np.int64]) -> Floats:
        row = np.array([[self.vocabulary.opening, *ids, self.vocabulary.closing]], dtype=np.int64)
        inputs = {"input_ids": row, "attention_mask": row * 0 + 1, "token_type_ids": row * 0}
        return self._session.run(None, inputs)[0][0, 1:-1]

    def _name_vector(self, name: str) -> Floats:
        return _unit(self.states(self.vocabulary.split(fold(name)).ids).sum(axis=0))


class Study:
    """What the network makes of one note."""

    def __init__(self, network: NeuralNet, prose: Prose) -> None:
        self._network = network
        self._rows = {place: row for row, place in enumerate(prose.places)}
        self._text = prose.text
        self._pieces = network.vocabulary.split(prose.text)
        self._states = network.states(self._pieces.ids)
        self._inside = self._pieces.inside([place.span for place in prose.places])
        focus = network.layer("focus", self._states)[:, 0]
        self._vectors = softmax(np.where(self._inside, focus, RULED_OUT)) @ self._states
        self._keys = network.layer("key", self._states)
        scores = np.split(network.layer("label", self._vectors), 2, axis=1)
        is_clause = np.array([[place.quantity is None] for place in prose.places])
        self.label_scores: Floats = np.where(is_clause, *scores)

    def subject(self, place: Place) -> list[Span]:
        """The runs of whole words that name the task which `place` is about."""
        chances = self._pointing(place)
        chosen = chances >= min(0.5, 0.6 * chances.max())
        return _runs(self._pieces, chosen, self._text)

    def task_scores(
        self, place: Place, subject: list[Span], tasks: tuple[KnownTask, ...]
    ) -> Floats:
        """A score for each task, and a last one for none of them."""
        named = self._states[self._pieces.inside(subject).any(axis=0)].mean(axis=0)
        meant = _unit(named + self._network.layer("context", self._vectors[self._rows[place]]))
        cosines = [
            max(self._network.name_vector(name) @ meant for name in (task.name, *task.aliases))
            for task in tasks
        ]
        return SHARPNESS * np.array([*cosines, NO_TASK_COSINE], dtype=np.float32)

    def _pointing(self, place: Place) -> Floats:
        row = self._rows[place]
        query = self._network.layer("query", self._vectors[row])
        nearness = self._network.heads["nearness"][offsets(self._inside[row])]
        return 1 / (1 + np.exp(-np.clip(self._keys @ query + nearness, -30, 30)))


def offsets(inside: NDArray[np.bool_]) -> NDArray[np.int64]:
    """How far each piece stands before or after those inside a place, from 0 to 2 * REACH."""
    positions, covered = np.arange(len(inside)), np.flatnonzero(inside)
    return np.clip(positions - np.clip(positions, covered[0], covered[-1]), -REACH, REACH) + REACH


@cache
def load_network(model_dir: Path, weights_dir: Path) -> NeuralNet:
    return NeuralNet(model_dir, weights_dir)


def _start_session(model: bytes) -> Any:
    # Imported late, so that a process that reads no prose never pays for it.
    onnxruntime = import_module("onnxruntime")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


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


def _unit(vector: Floats) -> Floats:
    return vector / (np.linalg.norm(vector) + 1e-9)


# Released names.
Network = NeuralNet
