"""Tuning the sentence model's adapters and heads."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from reviews.reader import pretrained
from reviews.reader.claims import Prose
from reviews.reader.network import WIDTH
from reviews.reader.pieces import Vocabulary
from reviews.reader.text import fold
from reviews.reader.training.encoder import Encoder
from reviews.reader.training.heads import Example, Heads
from reviews.reader.training.lessons import Lesson

_PIECES_IN_A_BATCH = 640
_ADAPTER_RATE, _HEAD_RATE = 1e-3, 1e-3
_REPORT_EVERY = 100


class Tuner:
    def __init__(self, model_dir: Path, random: Random) -> None:
        self._random = random
        self._vocabulary = Vocabulary(pretrained.read_file(model_dir, pretrained.VOCABULARY))
        self.encoder = Encoder(model_dir)
        self._names: dict[str, Tensor] = {}
        self._heads: Heads | None = None

    def prepare(self, lessons: list[Lesson]) -> list[Example]:
        """All the work on these lessons that no tuning changes."""
        names = sorted({t.name for lesson in lessons for t in lesson.note.tasks} - set(self._names))
        with self.encoder.untuned():
            plain = self._encode([fold(name) for name in names], self.encoder.whole)
        for name, states in zip(names, plain, strict=True):
            self._names[name] = functional.normalize(states[:, :WIDTH].float().mean(dim=0), dim=0)
        read = [(lesson, prose) for lesson in lessons if (prose := Prose(lesson.note)).places]
        lower = self._encode([prose.text for _, prose in read], self.encoder.lower)
        return [
            Example(lesson, prose, self._vocabulary.split(prose.text), states)
            for (lesson, prose), states in zip(read, lower, strict=True)
        ]

    def tune(self, passes: list[list[Example]], report: Callable[[str], None]) -> None:
        heads = self._heads = self._heads or self._new_heads(passes[0])
        batches = [batch for examples in passes for batch in self._batches(examples)]
        adapters = [weight for weight in self.encoder.parameters() if weight.requires_grad]
        groups = [{"params": adapters}, {"params": heads.parameters()}]
        optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser,
            [_ADAPTER_RATE, _HEAD_RATE],
            total_steps=len(batches),
            pct_start=0.06,
            anneal_strategy="linear",
            cycle_momentum=False,
        )
        losses = []
        for step, batch in enumerate(batches, start=1):
            loss = self._loss(batch, heads)
            loss.backward()
            nn.utils.clip_grad_norm_([*adapters, *heads.parameters()], 1.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            losses.append(loss.item())
            if step % _REPORT_EVERY == 0:
                recent = np.mean(losses[-_REPORT_EVERY:])
                report(f"Network, step {step} of {len(batches)}: loss {recent:.3f}")

    def arrays(self) -> dict[str, np.ndarray]:
        """What network.py loads."""
        heads = self._heads.state_dict() if self._heads else {}
        tuned = {**self.encoder.adapters(), **{name: t.numpy() for name, t in heads.items()}}
        return {name: array.astype(np.float16) for name, array in tuned.items()}

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        tensors = {name: torch.from_numpy(array).float() for name, array in arrays.items()}
        self._heads = Heads(torch.randn(2, 2 * WIDTH))
        self._heads.load_state_dict(tensors, strict=False)
        self.encoder.load_state_dict(tensors, strict=False)

    def _new_heads(self, examples: list[Example]) -> Heads:
        sample = self._random.sample(examples, min(len(examples), 60))
        with torch.no_grad():
            states = [self.encoder.upper(each.lower[None].float(), None)[0] for each in sample]
        return Heads(torch.cat(states))

    def _encode(self, texts: list[str], layers: Callable[[Tensor, Tensor], Tensor]) -> list[Tensor]:
        words = self._vocabulary
        rows = [torch.tensor([words.opening, *words.split(t).ids, words.closing]) for t in texts]
        found: dict[int, Tensor] = {}
        for group in _groups(sorted(range(len(rows)), key=lambda at: len(rows[at])), rows):
            with torch.no_grad():
                states = layers(*_padded([rows[at] for at in group]))
            found |= {at: states[n, : len(rows[at])].half() for n, at in enumerate(group)}
        return [found[at] for at in range(len(rows))]

    def _batches(self, examples: list[Example]) -> list[list[list[Example]]]:
        """Each batch has two groups, in which the lengths are alike so that little is padded."""
        rows = [example.lower for example in examples]
        order = sorted(range(len(rows)), key=lambda at: len(rows[at]) + 3 * self._random.random())
        groups = [[examples[at] for at in group] for group in _groups(order, rows)]
        self._random.shuffle(groups)
        return [groups[start : start + 2] for start in range(0, len(groups), 2)]

    def _loss(self, batch: list[list[Example]], heads: Heads) -> Tensor:
        examples = [example for group in batch for example in group]
        names = sorted({task.name for each in examples for task in each.lesson.note.tasks})
        rows = {name: row for row, name in enumerate(names)}
        vectors = heads.names(torch.stack([self._names[name] for name in names]))
        losses = []
        for group in batch:
            lower, is_padding = _padded([example.lower.float() for example in group])
            states = self.encoder.upper(functional.dropout(lower, 0.05), is_padding)
            pairs = zip(states[..., :WIDTH].unbind(), heads.features(states).unbind(), strict=True)
            for example, (meanings, features) in zip(group, pairs, strict=True):
                own = vectors[[rows[task.name] for task in example.lesson.note.tasks]]
                words = slice(1, len(example.lower) - 1)
                losses.append(
                    heads.loss(example, meanings[words], features[words], own, self._random)
                )
        return torch.stack(losses).sum() / 16


def _groups(order: list[int], rows: Sequence[Tensor]) -> Iterator[list[int]]:
    group: list[int] = []
    for at in order:
        group.append(at)
        if len(group) * len(rows[at]) >= _PIECES_IN_A_BATCH / 2:
            yield group
            group = []
    if group:
        yield group


def _padded(rows: list[Tensor]) -> tuple[Tensor, Tensor]:
    padded = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=1)
    lengths = torch.tensor([len(row) for row in rows])
    return padded, torch.arange(padded.shape[1]) >= lengths[:, None]
