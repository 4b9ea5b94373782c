"""Tuning the sentence model, with the heads that network.py runs on top of it."""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from reviews.reader import pretrained
from reviews.reader.claims import ABOUT_THE_PROGRAMME, RULED_OUT, Label, Prose, label_mask
from reviews.reader.network import NO_TASK_COSINE, REACH, SHARPNESS, offsets
from reviews.reader.pieces import Pieces, Vocabulary
from reviews.reader.text import fold
from reviews.reader.training.encoder import Encoder
from reviews.reader.training.lessons import Lesson, Mark

_WIDTH, _POINTER_WIDTH = 384, 64
_GROUP, _GROUPS_IN_A_BATCH = 16, 2
_ENCODER_RATE, _HEAD_RATE = 2e-4, 2e-3
_HIDDEN_PIECES = 0.04
_SMOOTHING = 0.02


class Heads(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.focus = nn.Linear(_WIDTH, 1)
        self.label = nn.Linear(_WIDTH, 2 * len(Label))
        self.query = nn.Linear(_WIDTH, _POINTER_WIDTH)
        self.key = nn.Linear(_WIDTH, _POINTER_WIDTH)
        self.context = nn.Linear(_WIDTH, _WIDTH)
        self.nearness = nn.Parameter(-1 - torch.arange(-REACH, REACH + 1).abs() / 12)
        nn.init.zeros_(self.context.weight)

    def loss(
        self, lesson: Lesson, prose: Prose, pieces: Pieces, states: Tensor, names: Tensor
    ) -> Tensor:
        inside = pieces.inside([place.span for place in prose.places])
        focus = torch.where(torch.from_numpy(inside), self.focus(states)[:, 0], RULED_OUT)
        vectors, answers = focus.softmax(dim=1) @ states, lesson.answers(prose)
        loss = self._label_loss(prose, vectors, answers)
        keys = [task.key for task in lesson.note.tasks]
        for row, marks in enumerate(answers):
            if not marks or marks[0].label in ABOUT_THE_PROGRAMME:
                continue
            pointing = (
                self.key(states) @ self.query(vectors[row]) + self.nearness[offsets(inside[row])]
            )
            weight = 1 / sum(marks[0] in others for others in answers)
            subjects = [mark.subject for mark in marks if mark.subject]
            if subjects:
                named = torch.from_numpy(pieces.inside(subjects).any(axis=0)).float()
                missed = functional.binary_cross_entropy_with_logits(
                    pointing, named, reduction="sum"
                )
                loss = loss + 0.25 * weight * missed
            for mark in marks:
                chosen = pointing.detach().sigmoid() ** 2
                if mark.subject:
                    chosen = torch.from_numpy(pieces.inside([mark.subject])[0]).float()
                meant = chosen @ states / (chosen.sum() + 1e-9) + self.context(vectors[row])
                loss = loss + 0.5 * weight * _task_loss(meant, names, keys, mark)
        return loss

    def _label_loss(self, prose: Prose, vectors: Tensor, answers: list[list[Mark]]) -> Tensor:
        is_clause = torch.tensor([[place.quantity is None] for place in prose.places])
        mask = torch.from_numpy(label_mask([place.possible for place in prose.places]))
        scores = torch.where(is_clause, *self.label(vectors).chunk(2, dim=1)) + mask
        right = torch.tensor([marks[0].label if marks else Label.NONE for marks in answers])
        even = (mask == 0) / (mask == 0).sum(dim=1, keepdim=True)
        wanted = (1 - _SMOOTHING) * functional.one_hot(right, len(Label)) + _SMOOTHING * even
        return functional.cross_entropy(scores, wanted, reduction="sum")


def tune(
    passes: list[list[Lesson]], *, model_dir: Path, random: Random, report: Callable[[str], None]
) -> dict[str, np.ndarray]:
    """The arrays that network.py loads."""
    encoder, heads = Encoder(pretrained.read_file(model_dir, pretrained.NETWORK)), Heads()
    vocabulary = Vocabulary(pretrained.read_file(model_dir, pretrained.VOCABULARY))
    rounds = [list(_batches(lessons, random)) for lessons in passes]
    groups = [{"params": encoder.parameters()}, {"params": heads.parameters()}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        [_ENCODER_RATE, _HEAD_RATE],
        total_steps=sum(map(len, rounds)),
        pct_start=0.1,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    for epoch, batches in enumerate(rounds, start=1):
        total = 0.0
        for batch in batches:
            loss = _batch_loss(batch, encoder, heads, vocabulary)
            loss.backward()
            nn.utils.clip_grad_norm_(
                [*encoder.parameters(), *heads.parameters()], 1.0, foreach=True
            )
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            total += loss.item()
        report(f"Network, pass {epoch} of {len(passes)}: loss {total / len(batches):.3f}")
    arrays = {name: tensor.numpy() for name, tensor in heads.state_dict().items()}
    return {**arrays, "differences": encoder.differences()}


def _batches(lessons: list[Lesson], random: Random) -> Iterator[list[Lesson]]:
    """Each batch draws on few playbooks, since all their task names must be encoded with it."""
    by_playbook: dict[tuple, list[Lesson]] = {}
    for lesson in random.sample(lessons, len(lessons)):
        by_playbook.setdefault(lesson.note.tasks, []).append(lesson)
    groups = [
        alike[start : start + _GROUP]
        for alike in by_playbook.values()
        for start in range(0, len(alike), _GROUP)
    ]
    random.shuffle(groups)
    for start in range(0, len(groups), _GROUPS_IN_A_BATCH):
        yield [lesson for group in groups[start : start + _GROUPS_IN_A_BATCH] for lesson in group]


def _batch_loss(
    batch: list[Lesson], encoder: Encoder, heads: Heads, vocabulary: Vocabulary
) -> Tensor:
    proses = [Prose(lesson.note) for lesson in batch]
    notes = [vocabulary.split(prose.text) for prose in proses]
    names = sorted({task.name for lesson in batch for task in lesson.note.tasks})
    rows = [_row(pieces, vocabulary, hidden=_HIDDEN_PIECES) for pieces in notes]
    rows += [_row(vocabulary.split(fold(name)), vocabulary, hidden=0) for name in names]
    with torch.autocast("cpu", dtype=torch.bfloat16):
        encoded = [states[1:-1] for states in encoder(rows)]
    note_states, name_states = encoded[: len(notes)], encoded[len(notes) :]
    vectors = functional.normalize(torch.stack([states.sum(dim=0) for states in name_states]))
    losses = [
        heads.loss(
            lesson, prose, pieces, states, vectors[[names.index(t.name) for t in lesson.note.tasks]]
        )
        for lesson, prose, pieces, states in zip(batch, proses, notes, note_states, strict=True)
        if prose.places
    ]
    return torch.stack(losses).sum() / (_GROUP * _GROUPS_IN_A_BATCH)


def _row(pieces: Pieces, vocabulary: Vocabulary, *, hidden: float) -> Tensor:
    is_hidden = torch.rand(len(pieces.ids)) < hidden
    ids = torch.tensor(pieces.ids).masked_fill(is_hidden, vocabulary.unknown)
    return torch.tensor([vocabulary.opening, *ids.tolist(), vocabulary.closing])


def _task_loss(meant: Tensor, names: Tensor, keys: list[str], mark: Mark) -> Tensor:
    cosines = names @ functional.normalize(meant, dim=0)
    scores = SHARPNESS * torch.cat([cosines, torch.tensor([NO_TASK_COSINE])])
    return -scores.log_softmax(dim=0)[keys.index(mark.task) if mark.task in keys else -1]
