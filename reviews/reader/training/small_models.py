"""Fitting the small models: labels and reasons from wording, and tasks from clues."""

from collections.abc import Callable, Iterator
from itertools import accumulate
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from reviews.reader import ranker, reasons
from reviews.reader.claims import (
    ABOUT_THE_PROGRAMME,
    HAS_A_REASON,
    RULED_OUT,
    Floats,
    Label,
    Prose,
    label_mask,
)
from reviews.reader.evidence import Evidence
from reviews.reader.training.lessons import Lesson
from reviews.reader.training.variety import Variety
from reviews.reader.wording import BUCKETS, Wording
from reviews.rules.kinds import SITE

_BATCH = 256


def fit_wording(lessons: list[Lesson], *, random: Random) -> dict[str, np.ndarray]:
    bags: list[list[int]] = []
    possible: list[frozenset[Label]] = []
    accepted: list[frozenset[Label]] = []
    for lesson in lessons:
        prose = Prose(lesson.note)
        bags += map(Wording(prose).buckets, prose.places)
        possible += [place.possible for place in prose.places]
        accepted += map(lesson.accepted, lesson.answers(prose))
    mask, right = (torch.from_numpy(label_mask(each)) for each in (possible, accepted))
    weights = nn.Parameter(torch.zeros(BUCKETS, len(Label)))

    def loss(rows: list[int]) -> Tensor:
        buckets = torch.tensor([bucket for row in rows for bucket in bags[row]])
        starts = torch.tensor([0, *accumulate(len(bags[row]) for row in rows[:-1])])
        kept = functional.dropout(torch.ones(len(buckets)), 0.2)
        scores = functional.embedding_bag(
            buckets, weights, starts, mode="sum", per_sample_weights=kept
        )
        return -((scores + mask[rows]).log_softmax(dim=1) + right[rows]).logsumexp(dim=1).mean()

    optimiser = torch.optim.AdamW([weights], lr=0.02, eps=1e-4, weight_decay=0.02, fused=True)
    _descend(optimiser, loss, examples=len(bags), epochs=6, random=random)
    return {"weights": weights.detach().numpy().round(2).astype(np.float16)}


def fit_reasons(lessons: list[Lesson], *, random: Random) -> dict[str, np.ndarray]:
    bags, answers = [], []
    for lesson in (each for each in lessons if each.is_message):
        prose = Prose(lesson.note)
        for place, marks in zip(prose.places, lesson.answers(prose), strict=True):
            if marks and marks[0].label in HAS_A_REASON:
                bags.append(reasons.features(prose, place))
                answers.append(reasons.REASONS.index(marks[0].reason))
    right = torch.tensor(answers)
    weights = nn.Parameter(torch.zeros(reasons.BUCKETS, len(reasons.REASONS)))

    def loss(rows: list[int]) -> Tensor:
        buckets = torch.tensor([bucket for row in rows for bucket in bags[row]])
        counts = torch.tensor([count for row in rows for count in bags[row].values()])
        starts = torch.tensor([0, *accumulate(len(bags[row]) for row in rows[:-1])])
        scores = functional.embedding_bag(
            buckets, weights, starts, mode="sum", per_sample_weights=functional.dropout(counts, 0.3)
        )
        return functional.cross_entropy(scores, right[rows])

    optimiser = torch.optim.AdamW([weights], lr=0.05, eps=3e-4, weight_decay=0.02, fused=True)
    _descend(optimiser, loss, examples=len(bags), epochs=15, random=random)
    return {"weights": weights.detach().numpy().round(2).astype(np.float16)}


class _Ranker(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(width, 96)
        self.score = nn.Linear(96, 1)

    def forward(self, tables: list[Tensor]) -> Tensor:
        scores = self.score(functional.dropout(self.hidden(torch.cat(tables)).relu(), 0.2))[:, 0]
        rows = list(scores.split([len(table) for table in tables]))
        return functional.pad(nn.utils.rnn.pad_sequence(rows, True, RULED_OUT), (0, 1))


def fit_ranker(lessons: list[Lesson], *, random: Random) -> dict[str, np.ndarray]:
    variety = Variety(lessons, random)
    shortened = [variety.with_fewer_tasks(lesson) for lesson in lessons if random.random() < 0.2]
    examples = [found for lesson in [*lessons, *shortened] for found in _choices(lesson, random)]
    tables = [torch.from_numpy(table) for table, _ in examples]
    right = torch.tensor([answer for _, answer in examples])
    model = _Ranker(tables[0].shape[1])

    def loss(rows: list[int]) -> Tensor:
        chances = model([tables[row] for row in rows]).log_softmax(dim=1)
        return -chances[range(len(rows)), right[rows]].mean()

    optimiser = torch.optim.AdamW(model.parameters(), lr=0.01, weight_decay=0.1)
    _descend(optimiser, loss, examples=len(tables), epochs=6, random=random)
    return {name: tensor.numpy() for name, tensor in model.state_dict().items()}


def _choices(lesson: Lesson, random: Random) -> Iterator[tuple[Floats, int]]:
    """Each choice of task, or -1 for none. Some are made again without the words for it."""
    prose, keys = Prose(lesson.note), [task.key for task in lesson.note.tasks]
    evidence, seen = Evidence(prose.text, lesson.note.tasks), set()
    for place, marks in zip(prose.places, lesson.answers(prose), strict=True):
        for mark in marks:
            is_about_a_task = mark.label not in ABOUT_THE_PROGRAMME and mark.task != SITE
            if not is_about_a_task or (mark.task, mark.subject) in seen:
                continue
            seen.add((mark.task, mark.subject))
            answer = keys.index(mark.task) if mark.task in keys else -1
            if mark.subject:
                yield ranker.features(prose, evidence, place, [mark.subject], mark.label), answer
            if len(marks) == 1 and (not lesson.is_message or random.random() < 0.4):
                yield ranker.features(prose, evidence, place, [], mark.label), answer


def _descend(
    optimiser: torch.optim.Optimizer,
    loss: Callable[[list[int]], Tensor],
    *,
    examples: int,
    epochs: int,
    random: Random,
) -> None:
    starts = range(0, examples, _BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, epochs * len(starts))
    for _ in range(epochs):
        order = random.sample(range(examples), examples)
        for start in starts:
            loss(order[start : start + _BATCH]).backward()
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
