"""How the weights are made, from first to last."""

from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from random import Random

import numpy as np
import torch

from reviews.reader import network, pretrained, ranker, reasons, wording
from reviews.reader.builtin import BuiltinReader
from reviews.reader.cases import BadCases, Case, load_cases, load_playbooks
from reviews.reader.measures import measure
from reviews.reader.scoring import grade, score
from reviews.reader.training.lessons import Lesson, Unteachable, lesson_of
from reviews.reader.training.messages import case_of, load_messages
from reviews.reader.training.parts import measure_parts
from reviews.reader.training.patterns import Patterns
from reviews.reader.training.small_models import fit_ranker, fit_reasons, fit_wording
from reviews.reader.training.tuning import Tuner
from reviews.reader.training.variety import Variety

_SEED = 0
# Composed notes for each written one.
_COMPOSED_FOR_NETWORK, _COMPOSED_FOR_RANKER, _COMPOSED_FOR_WORDING = 0.4, 0.5, 3


def train(
    *,
    notes_dir: Path,
    model_dir: Path,
    weights_dir: Path,
    passes: int,
    held_out: Collection[str],
    report: Callable[[str], None],
    messages_dir: Path | None = None,
) -> None:
    """Train on the short notes and the messages. The test folders are never opened."""
    random = Random(_SEED)
    torch.manual_seed(_SEED)
    playbooks = load_playbooks(
        notes_dir / "playbooks.json", *sorted(notes_dir.glob("train/playbooks-*.json"))
    )
    paths = sorted(messages_dir.glob("train/*.txt")) if messages_dir else []
    written = {path.stem: load_messages(path, random) for path in paths}
    if unknown := set(held_out) - {*playbooks, *written}:
        known = ", ".join([*playbooks, *written])
        raise BadCases(f"There is no playbook {min(unknown)!r}. Known: {known}.")
    files = sorted([*notes_dir.glob("dev-*.jsonl"), *notes_dir.glob("train/*.jsonl")])
    cases = [case for path in files for case in load_cases(path, playbooks)]
    notes = _lessons([case for case in cases if case.playbook not in held_out])
    messages = [each for name, found in written.items() if name not in held_out for each in found]
    report(f"Learning from {len(notes)} notes and {len(messages)} messages.")

    patterns = Patterns(notes_dir / "patterns", playbooks, notes, random)

    def lessons(composed: float) -> list[Lesson]:
        return [*messages, *notes, *patterns.compose(round(composed * len(notes)))]

    weights_dir.mkdir(parents=True, exist_ok=True)
    tuner = Tuner(model_dir, random)
    tuner.tune([tuner.prepare(lessons(_COMPOSED_FOR_NETWORK))] * passes, report)
    _save(weights_dir / network.WEIGHTS_FILE, tuner.arrays())
    tuner.encoder.export(weights_dir / pretrained.GRAPH.name)
    varied = map(Variety(notes, random).vary, notes)
    worded = fit_wording([*lessons(_COMPOSED_FOR_WORDING), *varied], random=random)
    _save(weights_dir / wording.WEIGHTS_FILE, worded)
    ranked = fit_ranker(lessons(_COMPOSED_FOR_RANKER), random=random)
    _save(weights_dir / ranker.WEIGHTS_FILE, ranked)
    if messages:
        _save(weights_dir / reasons.WEIGHTS_FILE, fit_reasons(messages, random=random))
    report(f"The weights are in {weights_dir}.")

    reader = BuiltinReader(model_dir, weights_dir=weights_dir)
    for name in held_out:
        kept = [case for case in cases if case.playbook == name]
        kept += [case_of(lesson, playbook=name) for lesson in written.get(name, ())]
        readings = [(case, reader.read(case.note)) for case in kept]
        report(f"Held out {name}, {score(grade(*reading) for reading in readings)}")
        parts = measure_parts(reader, written.get(name, ()))
        for figure, share in (*measure(readings).items(), *parts.items()):
            report(f"  {figure}: {share}")


def _lessons(cases: list[Case]) -> list[Lesson]:
    lessons = []
    for case in cases:
        with suppress(Unteachable):
            lessons.append(lesson_of(case))
    return lessons


def _save(path: Path, arrays: dict[str, np.ndarray]) -> None:
    np.savez_compressed(path, allow_pickle=False, **arrays)
