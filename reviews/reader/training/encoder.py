"""The pretrained network in PyTorch: read from its 8-bit ONNX file, and written back into it."""

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

_LAYERS, _HEADS, _WIDTH = 6, 12, 384
_PROJECTIONS = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
# The file keeps a bit spare, so that older processors do not overflow.
_LARGEST_STEP = 64
_DROPOUT = 0.1
_BLOCK = 64


class Encoder(nn.Module):
    """MiniLM. Only the projections' matrices learn; all else stays as it is in the file."""

    def __init__(self, original: bytes) -> None:
        super().__init__()
        graph = onnx.load_from_string(original).graph
        self._original = original
        self._fixed = {
            tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor))
            for tensor in graph.initializer
        }
        self._stored_as = [
            node.input[1].removesuffix("_quantized")
            for node in graph.node
            if node.op_type == "MatMulInteger"
        ]
        self.matrices = nn.ParameterList(map(self._unpacked, self._stored_as))
        self._words, self._positions, self._types = (
            self._unpacked(f"embeddings.{name}_embeddings.weight")
            for name in ("word", "position", "token_type")
        )

    def forward(self, rows: list[Tensor]) -> list[Tensor]:
        """A state for each piece of each row. Rows are laid end to end, so none is padded."""
        lengths = [len(row) for row in rows]
        positions = torch.cat([torch.arange(length) for length in lengths])
        states = self._words[torch.cat(rows)] + self._positions[positions] + self._types[0]
        states, blocks = self._dropped(self._normalised("embeddings", states)), _blocks(lengths)
        for layer in range(_LAYERS):
            states = self._layer(layer, states, blocks)
        return list(states.split(lengths))

    def differences(self) -> NDArray[np.uint8]:
        """What to add to each byte of the original file to make the tuned one."""
        tuned = bytearray(self._original)
        for name, matrix in zip(self._stored_as, self.matrices, strict=True):
            steps = matrix.detach() / self._fixed[f"{name}_scale"]
            # Rounding at random keeps, on average, the many changes smaller than half a step.
            rounded = (steps + torch.rand_like(steps)).floor().clamp(-_LARGEST_STEP, _LARGEST_STEP)
            before = self._fixed[f"{name}_quantized"].numpy().tobytes()
            start = self._original.index(before)
            tuned[start : start + len(before)] = rounded.to(torch.int8).numpy().tobytes()
        return np.frombuffer(tuned, np.uint8) - np.frombuffer(self._original, np.uint8)

    def _layer(self, layer: int, states: Tensor, blocks: list[Tensor]) -> Tensor:
        def project(number: int, inputs: Tensor) -> Tensor:
            bias = self._fixed[f"encoder.layer.{layer}.{_PROJECTIONS[number]}.bias"]
            return torch.addmm(bias, inputs, self.matrices[len(_PROJECTIONS) * layer + number])

        sizes = [len(block) for block in blocks]
        queries, keys, values = (
            project(number, states).unflatten(1, (_HEADS, -1)).transpose(0, 1).split(sizes, dim=1)
            for number in range(3)
        )
        mixed = [
            torch.baddbmm(block, query, key.mT, alpha=(_WIDTH / _HEADS) ** -0.5).softmax(dim=2)
            @ value
            for query, key, value, block in zip(queries, keys, values, blocks, strict=True)
        ]
        attended = self._dropped(project(3, torch.cat(mixed, dim=1).transpose(0, 1).flatten(1)))
        states = self._normalised(f"encoder.layer.{layer}.attention.output", states + attended)
        digested = self._dropped(project(5, functional.gelu(project(4, states))))
        return self._normalised(f"encoder.layer.{layer}.output", states + digested)

    def _normalised(self, name: str, states: Tensor) -> Tensor:
        weight, bias = (self._fixed[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(states, (_WIDTH,), weight, bias, eps=1e-12)

    def _dropped(self, states: Tensor) -> Tensor:
        return states * ((torch.rand(states.shape) > _DROPOUT) / (1 - _DROPOUT))

    def _unpacked(self, name: str) -> Tensor:
        steps = self._fixed[f"{name}_quantized"].float() - self._fixed[f"{name}_zero_point"]
        return steps * self._fixed[f"{name}_scale"]


def _blocks(lengths: list[int]) -> list[Tensor]:
    """Attention masks for runs of neighbouring rows, which keep each row to itself."""
    runs: list[list[int]] = [[]]
    for length in lengths:
        if runs[-1] and sum(runs[-1]) + length > _BLOCK:
            runs.append([])
        runs[-1].append(length)
    together = [torch.block_diag(*(torch.ones(n, n) for n in run)) for run in runs]
    return [block.log() for block in together]
