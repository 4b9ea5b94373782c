"""How the shipped weights are made, from first to last."""

from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from random import Random

import numpy as np
import torch

from reviews.reader import network, ranker, wording
from reviews.reader.builtin import BuiltinReader
from reviews.reader.cases import BadCases, Case, load_cases, load_playbooks
from reviews.reader.scoring import grade, score
from reviews.reader.training.lessons import Lesson, Unteachable, lesson_of
from reviews.reader.training.patterns import Patterns
from reviews.reader.training.small_models import fit_ranker, fit_wording
from reviews.reader.training.tuning import tune
from reviews.reader.training.variety import Variety

_SEED = 0
# Composed notes for each written one.
_COMPOSED_FOR_NETWORK, _COMPOSED_FOR_WORDING = 0.7, 3


def train(
    *,
    notes_dir: Path,
    model_dir: Path,
    weights_dir: Path,
    passes: int,
    held_out: Collection[str],
    report: Callable[[str], None],
) -> None:
    """Train on the development and training notes. The test folder is never opened."""
    playbooks = load_playbooks(
        notes_dir / "playbooks.json", *sorted(notes_dir.glob("train/playbooks-*.json"))
    )
    if unknown := set(held_out) - set(playbooks):
        raise BadCases(f"There is no playbook {min(unknown)!r}. Known: {', '.join(playbooks)}.")
    files = sorted([*notes_dir.glob("dev-*.jsonl"), *notes_dir.glob("train/*.jsonl")])
    cases = [case for path in files for case in load_cases(path, playbooks)]
    lessons = _lessons([case for case in cases if case.playbook not in held_out])
    report(f"Learning from {len(lessons)} of {len(cases)} notes.")

    torch.manual_seed(_SEED)
    torch.set_num_threads(1)
    random = Random(_SEED)
    patterns = Patterns(notes_dir / "patterns", playbooks, lessons, random)
    variety = Variety(lessons, random)

    def varied(composed: float) -> list[Lesson]:
        return [*map(variety.vary, lessons), *patterns.compose(round(composed * len(lessons)))]

    weights_dir.mkdir(parents=True, exist_ok=True)
    rounds = [varied(_COMPOSED_FOR_NETWORK) for _ in range(passes)]
    tuned = tune(rounds, model_dir=model_dir, random=random, report=report)
    _save(weights_dir / network.WEIGHTS_FILE, tuned)
    worded = fit_wording([*lessons, *varied(_COMPOSED_FOR_WORDING)], random=random)
    _save(weights_dir / wording.WEIGHTS_FILE, worded)
    pointer = network.NeuralNet(model_dir, weights_dir)
    ranked = fit_ranker([*lessons, *patterns.compose(len(lessons))], network=pointer, random=random)
    _save(weights_dir / ranker.WEIGHTS_FILE, ranked)
    report(f"The weights are in {weights_dir}.")

    reader = BuiltinReader(model_dir, weights_dir=weights_dir)
    for name in held_out:
        grades = (grade(case, reader.read(case.note)) for case in cases if case.playbook == name)
        report(f"Held out {name}, {score(grades)}")


def _lessons(cases: list[Case]) -> list[Lesson]:
    lessons = []
    for case in cases:
        with suppress(Unteachable):
            lessons.append(lesson_of(case))
    return lessons


def _save(path: Path, arrays: dict[str, np.ndarray]) -> None:
    np.savez_compressed(path, allow_pickle=False, **arrays)
