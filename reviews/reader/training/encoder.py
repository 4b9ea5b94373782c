"""The pretrained encoder, with low-rank adapters on its upper layers, and its export to ONNX."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from transformers import MPNetModel

from reviews.reader import pretrained
from reviews.reader.claims import RULED_OUT

# The lower layers are not tuned, so what they make of a text is worked out once for all passes.
_FROZEN, _MIDDLE, _LAYERS = 6, 9, 12
_RANK = 24


class Encoder(nn.Module):
    def __init__(self, model_dir: Path) -> None:
        super().__init__()
        folder = pretrained.checked_folder(model_dir)
        model = MPNetModel.from_pretrained(folder, add_pooling_layer=False)
        adapters = LoraConfig(
            r=_RANK,
            lora_alpha=_RANK,
            target_modules=["q", "k", "v", "o", "dense"],
            layers_to_transform=list(range(_FROZEN, _LAYERS)),
        )
        inject_adapter_in_model(adapters, model)
        self.embeddings, self.encoder = model.embeddings, model.encoder
        self.eval()

    def forward(self, ids: Tensor) -> Tensor:
        return self.whole(ids, None)

    def whole(self, ids: Tensor, is_padding: Tensor | None) -> Tensor:
        return self.upper(self.lower(ids, is_padding), is_padding)

    def lower(self, ids: Tensor, is_padding: Tensor | None) -> Tensor:
        return self._through(self.embeddings(ids), is_padding, range(_FROZEN))

    def upper(self, states: Tensor, is_padding: Tensor | None) -> Tensor:
        """The last layer, which holds meaning, beside an earlier one, which holds more grammar."""
        middle = self._through(states, is_padding, range(_FROZEN, _MIDDLE))
        return torch.cat([self._through(middle, is_padding, range(_MIDDLE, _LAYERS)), middle], -1)

    @contextmanager
    def untuned(self) -> Iterator[None]:
        layers = [layer for layer in self.modules() if isinstance(layer, LoraLayer)]
        for layer in layers:
            layer.enable_adapters(False)
        yield
        for layer in layers:
            layer.enable_adapters(True)

    def adapters(self) -> dict[str, np.ndarray]:
        tuned = ((name, value) for name, value in self.named_parameters() if value.requires_grad)
        return {name: value.detach().numpy() for name, value in tuned}

    def export(self, path: Path) -> None:
        """The graph alone. Every weight is an input, which `pretrained.install` fills or leaves."""
        torch.onnx.export(
            self,
            (torch.tensor([[0, 9, 9, 9, 2]]),),
            path,
            input_names=["ids"],
            output_names=["states"],
            dynamic_axes={"ids": {1: "pieces"}},
            export_params=False,
            do_constant_folding=False,
            keep_initializers_as_inputs=True,  # Or else adapters that are still equal are merged.
            dynamo=False,
        )

    def _through(self, states: Tensor, is_padding: Tensor | None, layers: range) -> Tensor:
        mask = None if is_padding is None else RULED_OUT * is_padding[:, None, None, :]
        bias = self.encoder.compute_position_bias(states)
        for layer in layers:
            states = self.encoder.layer[layer](states, mask, bias)[0]
        return states
