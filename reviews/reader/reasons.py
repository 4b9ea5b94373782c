"""The cause of bad news from wording alone: a linear model over the words around it."""

import zlib
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from reviews.reader.claims import Floats, Place, Prose
from reviews.reader.text import stems
from reviews.rules.kinds import Reason

WEIGHTS_FILE = "reasons.npz"
BUCKETS = 1 << 15
# The columns of both models' scores. The first is for a note that gives no cause.
REASONS = ("", *Reason)
# How much a word counts, by how many sentences after the news it stands.
_NEARNESS, _FAR = {-1: 0.5, 0: 1.0, 1: 0.6}, 0.25


def features(prose: Prose, place: Place) -> dict[int, float]:
    sentences = sorted({clause.sentence for clause in prose.clauses})
    found: dict[int, float] = {}
    for distance, sentence in enumerate(sentences, -sentences.index(place.clause.sentence)):
        words = stems(sentence.of(prose.text))
        for feature in (*words, *map(" ".join, pairwise(words))):
            bucket = zlib.crc32(feature.encode()) % BUCKETS
            found[bucket] = max(found.get(bucket, 0), _NEARNESS.get(distance, _FAR))
    return found


def reason_scores(prose: Prose, place: Place, weights_dir: Path) -> Floats:
    found = features(prose, place)
    return np.array(list(found.values()), dtype=np.float32) @ _weights(weights_dir)[list(found)]


@cache
def _weights(weights_dir: Path) -> Floats:
    with np.load(weights_dir / WEIGHTS_FILE) as stored:
        return stored["weights"].astype(np.float32)
