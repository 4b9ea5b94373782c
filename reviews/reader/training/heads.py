"""The layers that network.py runs on top of the encoder, and how wrong they are on one lesson."""

from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from reviews.reader.claims import (
    ABOUT_THE_PROGRAMME,
    FOR_A_CUE,
    HAS_A_REASON,
    Label,
    Prose,
    label_mask,
)
from reviews.reader.network import (
    NO_TASK_COSINE,
    REACH,
    SHARPNESS,
    WIDTH,
    clause_numbers,
    offsets,
    relations,
)
from reviews.reader.pieces import Pieces
from reviews.reader.reasons import REASONS
from reviews.reader.text import Span
from reviews.reader.training.lessons import Lesson, Mark
from reviews.rules.kinds import SITE

_FEATURES, _POINTER, _NAME = 512, 96, 128
# How often a mark is taught without its words, and with its task missing from the playbook.
_UNNAMED, _UNLISTED = 0.08, 0.04


@dataclass(frozen=True, slots=True)
class Example:
    lesson: Lesson
    prose: Prose
    pieces: Pieces
    # What the encoder's lower layers make of it.
    lower: Tensor

    def inside(self, span: Span) -> Tensor:
        return torch.from_numpy(self.pieces.inside([span])[0])


class Heads(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", sample.mean(dim=0))
        self.register_buffer("spread", 2 * sample.std(dim=0).clamp(min=0.01))
        self.mix = nn.Linear(2 * WIDTH, _FEATURES)
        self.cue = nn.Linear(_FEATURES, len(Label))
        self.quantity = nn.Linear(_FEATURES, len(Label))
        self.query = nn.Linear(_FEATURES, _POINTER)
        self.key = nn.Linear(_FEATURES, _POINTER)
        self.nearness = nn.Parameter(torch.zeros(2 * REACH + 1, _POINTER))
        self.relation = nn.Parameter(0.3 * torch.randn(25, _POINTER))
        self.point = nn.Linear(2 * _POINTER, 2)
        self.context = nn.Linear(2 * _FEATURES, WIDTH)
        self.scope = nn.Linear(2 * _FEATURES, 2)
        self.cause = nn.Linear(_FEATURES, len(REASONS))
        self.prior = nn.Linear(_FEATURES, len(REASONS))
        self.name_in, self.name_out = nn.Linear(WIDTH, _NAME), nn.Linear(_NAME, WIDTH)
        with torch.no_grad():
            self.cue.bias[Label.NONE], self.point.bias[0] = 5, -3
            self.nearness += torch.linspace(-1, 1, 2 * REACH + 1)[:, None] * torch.randn(_POINTER)
            for parameter in (*self.context.parameters(), *self.name_out.parameters()):
                parameter.zero_()

    def features(self, states: Tensor) -> Tensor:
        scaled = functional.dropout((states - self.mean) / self.spread, 0.1)
        return self.mix(scaled).relu()

    def names(self, plain: Tensor) -> Tensor:
        return functional.normalize(plain + self.name_out(self.name_in(plain).relu()))

    def loss(
        self, example: Example, meanings: Tensor, features: Tensor, names: Tensor, random: Random
    ) -> Tensor:
        cues = (self.cue(features) + torch.from_numpy(label_mask([FOR_A_CUE]))).log_softmax(dim=1)
        loss = _cue_loss(example, cues) + self._quantity_loss(example, features)
        news = 1 - cues.detach()[:, Label.NONE].exp()
        keys, numbers = self.key(features), clause_numbers(example.prose, example.pieces)
        marks = [mark for mark in example.lesson.marks if mark.label not in ABOUT_THE_PROGRAMME]
        for span in sorted({mark.span for mark in marks}):
            sharing = [mark for mark in marks if mark.span == span]
            weights = example.inside(span) * (1.0 if sharing[0].is_quantity else news + 1e-6)
            if not weights.any():
                continue
            vector, peak = weights / weights.sum() @ features, int(weights.argmax())
            query = self.query(vector)
            near = self.nearness[offsets(np.arange(len(keys)) == peak)]
            hidden = (keys + query + near + self.relation[relations(numbers, peak)]).relu()
            naming, cause = self.point(torch.cat([hidden, keys * query], dim=1)).unbind(dim=1)
            loss = loss + 0.3 * _naming_loss(example, sharing, naming)
            if example.lesson.is_message and sharing[0].label in HAS_A_REASON:
                shown = self.cause(features) + cause[:, None]
                scores = shown.logsumexp(dim=0) + self.prior(vector)
                loss = loss - 0.8 * scores.log_softmax(dim=0)[REASONS.index(sharing[0].reason)]
            for mark in sharing:
                named = torch.zeros(len(keys))
                if mark.subject and random.random() > _UNNAMED:
                    named = functional.normalize(example.inside(mark.subject).float(), p=1, dim=0)
                setting = torch.cat([vector, named @ features])
                missed = self._task_loss(example, mark, named @ meanings, setting, names, random)
                loss = loss + 0.8 * missed
        return loss

    def _quantity_loss(self, example: Example, features: Tensor) -> Tensor:
        lesson, prose = example.lesson, example.prose
        rows = [
            each
            for each in zip(prose.places, lesson.answers(prose), strict=True)
            if each[0].quantity
        ]
        if not rows:
            return torch.zeros(())
        inside = torch.from_numpy(example.pieces.inside([place.span for place, _ in rows]))
        scores = self.quantity(functional.normalize(inside.float(), p=1) @ features)
        chances = (scores + _mask([place.possible for place, _ in rows])).log_softmax(dim=1)
        accepted = _mask([lesson.accepted(marks) for _, marks in rows])
        return -(chances + accepted).logsumexp(dim=1).sum()

    def _task_loss(
        self,
        example: Example,
        mark: Mark,
        named: Tensor,
        setting: Tensor,
        names: Tensor,
        random: Random,
    ) -> Tensor:
        none, site = self.scope(setting)
        loss = -functional.logsigmoid(site if mark.task == SITE else -site)
        if mark.task == SITE:
            return loss
        meant = functional.normalize(named, dim=0) + self.context(setting) / SHARPNESS
        scores = SHARPNESS * names @ functional.normalize(meant, dim=0)
        keys = [task.key for task in example.lesson.note.tasks]
        right = keys.index(mark.task) if mark.task in keys else -1
        if right >= 0 and random.random() < _UNLISTED:
            scores, right = torch.cat([scores[:right], scores[right + 1 :]]), -1
        scores = torch.cat([scores, SHARPNESS * NO_TASK_COSINE + none[None]])
        return loss - scores.log_softmax(dim=0)[right]


def _cue_loss(example: Example, chances: Tensor) -> Tensor:
    """Some word of each cue must say its label, and no word outside one may say any."""
    lesson, loss = example.lesson, torch.zeros(())
    outside = torch.ones(len(chances), dtype=torch.bool)
    for mark in {mark.span: mark for mark in lesson.marks if not mark.is_quantity}.values():
        inside = example.inside(mark.span)
        outside &= ~inside
        if not inside.any():
            continue
        right = (chances[inside] + _mask([lesson.accepted([mark])])).logsumexp(dim=1)
        if lesson.is_message:
            loss = loss - 0.7 * right.max() - 0.7 * right.mean()
        else:
            quiet = chances[inside][:, Label.NONE]
            loss = loss - right.max() - 0.3 * torch.logaddexp(right, quiet).sum()
    return loss - 0.5 * (chances[outside] + _mask([lesson.accepted([])])).logsumexp(dim=1).sum()


def _naming_loss(example: Example, marks: list[Mark], scores: Tensor) -> Tensor:
    subjects = [mark.subject for mark in marks if mark.subject]
    if not subjects and not example.lesson.is_message:
        return torch.zeros(())
    named = torch.from_numpy(example.pieces.inside(subjects).any(axis=0)).float()
    return functional.binary_cross_entropy_with_logits(scores, named, reduction="sum")


def _mask(allowed: list[frozenset[Label]]) -> Tensor:
    return torch.from_numpy(label_mask(allowed))
