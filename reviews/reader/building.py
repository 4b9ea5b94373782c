"""Joining the shipped graph to the pretrained weights, in 8 bits. It runs once, at set-up."""

from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
from safetensors import safe_open

from reviews.reader.pretrained import runtime


def build(graph: Path, weights: Path, output: Path) -> None:
    """The adapters stay inputs, so that training them again needs no new build."""
    onnxruntime = runtime()
    from onnxruntime.quantization import QuantType, quantize_dynamic

    with TemporaryDirectory(dir=output.parent) as scratch:
        filled, folded = Path(scratch, "filled.onnx"), Path(scratch, "folded.onnx")
        _fill(graph, weights, filled)
        # A weight is only quantised where it goes straight into its product, untransposed.
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(folded)
        onnxruntime.InferenceSession(filled, options, providers=["CPUExecutionProvider"])
        quantize_dynamic(
            folded,
            output,
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            weight_type=QuantType.QUInt8,
        )


def _fill(graph: Path, weights: Path, output: Path) -> None:
    model = onnx.load(graph)
    with safe_open(weights, framework="numpy") as stored:
        names = set(stored.keys())
        for wanted in list(model.graph.input):
            if (name := wanted.name.replace(".base_layer", "")) in names:
                tensor = onnx.numpy_helper.from_array(stored.get_tensor(name), wanted.name)
                model.graph.initializer.append(tensor)
                model.graph.input.remove(wanted)
    onnx.save(model, output)
