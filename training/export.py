"""Write a checkpoint as a model folder: int8 ONNX graphs, the vocabulary and a neutral calibration."""

from __future__ import annotations

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from factloom.extract.local.pairs import Tagged, lay_out
from factloom.extract.local.windows import Vocabulary
from training import network
from training.examples import whole_window

NEUTRAL = {"scale": 1.0, "shift": 0.0}


class FusedAttention(torch.autograd.Function):
    """Stands for `network.attend` in the exported graph, as one ONNX Runtime operator."""

    forward = staticmethod(lambda _, projected, attend=network.attend: attend(projected))

    @staticmethod
    def symbolic(graph, projected):
        first_axis = graph.op("Constant", value_t=torch.tensor([0]))
        parts = graph.op("Split", graph.op("Unsqueeze", projected, first_axis), axis_i=2, outputs=3)
        attended = graph.op("com.microsoft::MultiHeadAttention", *parts, num_heads_i=network.HEADS)
        attended.setType(projected.type().with_sizes([1, None, network.HIDDEN]))
        return graph.op("Squeeze", attended, first_axis)


def write_graph(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    """Export a module, with every size of its inputs left open, and its weights in eight bits."""
    sizes = {
        name: {axis: f"{name}_{axis}" for axis in range(1 if name in ("states", "attention") else value.ndim)}
        for name, value in inputs.items()
    }
    with tempfile.TemporaryDirectory() as scratch:
        exact = Path(scratch, "exact.onnx")
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            exact,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=sizes,
            opset_version=17,
            dynamo=False,
        )
        # Without VNNI, x86 sums pairs of products in 16 bits. Weights of 7 bits cannot overflow that.
        quantize_dynamic(
            exact,
            path,
            op_types_to_quantize=["MatMul", "Gather"],
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )


@torch.no_grad()
def export(checkpoint: Path, folder: Path) -> None:
    model = network.Network().eval()
    model.load_state_dict(torch.load(checkpoint)["average"])
    folder.mkdir(parents=True, exist_ok=True)
    vocabulary = Vocabulary(shutil.copyfile(network.vocabulary_file(), folder / "vocab.txt"))
    (folder / "calibration.json").write_text(json.dumps(dict.fromkeys(["entry", "other"], NEUTRAL)))

    window = whole_window(vocabulary, "Curie left Warsaw for Paris, and Curie stayed.")
    layout = lay_out(
        window, [[Tagged(word, word, "Other") for word in words] for words in [(0, 7), (2,), (4,)]]
    )
    words = {name: torch.from_numpy(getattr(window, name)) for name in ("ids", "shapes", "firsts")}
    pairs = {name: torch.from_numpy(value) for name, value in layout._asdict().items()}
    _, states, attention = model.encoder(**words)
    ends = {"states": states, "firsts": pairs["firsts"][:2], "lasts": pairs["lasts"][:2]}
    network.attend = FusedAttention.apply
    write_graph(model.encoder, words, ["tags", "states", "attention"], folder / "encoder.onnx")
    write_graph(
        model.relater, {"states": states, "attention": attention} | pairs, ["scores"], folder / "relater.onnx"
    )
    write_graph(model.phraser, ends, ["scores"], folder / "phraser.onnx")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    export(options.checkpoint, options.folder)
