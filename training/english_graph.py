"""Write the graph that runs the default embedding model.

pip install onnx
python training/english_graph.py REAL_TURNS.jsonl

The graph holds no weights. A table beside it says where they lie in the published file, whose own
graph rounds each layer's input to 8 bits by the extremes of the whole batch. Ours rounds by the
extremes of a typical turn, measured here, so texts can run together without changing each other.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
from graph import Graph
from onnx import TensorProto, helper, numpy_helper

from citemem.models.embedding import DEFAULT_MODEL, DEFAULT_REVISION
from citemem.models.english_onnx import GRAPH, TENSORS, WORDS, EnglishEncoder
from citemem.models.model_files import model_files
from citemem.text.terms import content_words

LAYERS, HEADS, WIDTH = 6, 12, 384
TEXTS = 400
MICROSOFT = {"domain": "com.microsoft"}


class EnglishGraph(Graph):
    """Its states are laid out by place, then text, which lets attention read them where they lie.

    Without `ranges`, it rounds as the published graph does, and gives the states that it rounded.
    """

    def __init__(self, file: Path, ranges: np.ndarray | None = None) -> None:
        super().__init__(HEADS, 1e-12)
        self.content, self.ranges = file.read_bytes(), ranges
        published = onnx.load_from_string(self.content).graph.initializer
        self.published = {tensor.name: tensor for tensor in published}
        self.matrices = (
            name.removesuffix("_quantized")
            for name in self.published
            if name.startswith("onnx::MatMul") and name.endswith("_quantized")
        )
        self.rounded_states: list[str] = []
        self.places = {WORDS: self.place_of(WORDS)}

    def place_of(self, name: str) -> tuple[int, str, tuple[int, ...]]:
        values = numpy_helper.to_array(self.published[name])
        return self.content.index(values.tobytes()), values.dtype.str, values.shape

    def weight(self, name: str, *_: int) -> str:
        tensor = self.published[name]
        if not tensor.dims:
            return self.constant(numpy_helper.to_array(tensor))
        self.places[name] = self.place_of(name)
        return super().weight(name, *tensor.dims, kind=tensor.data_type)

    def restored(self, table: str, small: str) -> str:
        parts = (f"embeddings.{table}_embeddings.weight_{part}" for part in ("scale", "zero_point"))
        return self.node("DequantizeLinear", small, *map(self.weight, parts))

    def looked_up(self, table: str, rows: str) -> str:
        whole = self.weight(f"embeddings.{table}_embeddings.weight_quantized")
        return self.restored(table, self.node("Gather", whole, rows))

    def rounded(self, x: str) -> list[str]:
        """The state in 8 bits, its scale and its zero."""
        self.rounded_states.append(x)
        if self.ranges is None:
            parts = [next(self._names) for _ in range(3)]
            self.nodes.append(helper.make_node("DynamicQuantizeLinear", [x], parts))
            return parts
        low, high = self.ranges[len(self.rounded_states) - 1]
        scale = self.constant(np.array((high - low) / 255, np.float32))
        zero = self.constant(np.array(round(-low / (high - low) * 255), np.uint8))
        return [self.node("QuantizeLinear", x, scale, zero), scale, zero]

    def product(self, name: str, rounded: list[str]) -> str:
        """The published file lists its matrices in the order of their use, without their names."""
        (small, scale, zero), matrix = rounded, next(self.matrices)
        weights, scales = self.weight(f"{matrix}_quantized"), self.weight(f"{matrix}_scale")
        inputs = small, weights, scale, scales, zero, "", self.weight(f"{name}.bias")
        return self.node("MatMulIntegerToFloat", *inputs, **MICROSOFT)

    def reshaped(self, x: str, width: int) -> str:
        return self.node("Reshape", x, self.constant(np.array([0, -1, width])))

    def attended(self, layer: str, x: str) -> list[str]:
        rounded = self.rounded(x)
        query, key, value = (
            self.reshaped(self.product(f"{layer}.attention.self.{name}", rounded), self.size)
            for name in ("query", "key", "value")
        )
        by_head = {"transBatchB": 1, **MICROSOFT}
        affinities = self.node(
            "FusedMatMul", query, key, transBatchA=1, transB=1, alpha=self.size**-0.5, **by_head
        )
        weights = self.node("Softmax", affinities, axis=-1)
        small, *scaling = self.rounded(self.node("FusedMatMul", weights, value, **by_head))
        return [self.reshaped(self.node("Transpose", small, perm=(1, 0, 2)), WIDTH), *scaling]

    def with_output(self, block: str, x: str, rounded: list[str]) -> str:
        added = self.node("Add", x, self.product(f"{block}.output.dense", rounded))
        return self.norm(f"{block}.output.LayerNorm", added)

    def write(self) -> None:
        first_type = self.looked_up("token_type", self.constant(np.array([0])))
        places = self.node("Add", self.looked_up("position", "places"), first_type)
        words = self.node("Add", self.restored("word", "words"), places)
        x = self.norm("embeddings.LayerNorm", words)
        for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
            x = self.with_output(f"{layer}.attention", x, self.attended(layer, x))
            wide = self.node("Gelu", self.product(f"{layer}.intermediate.dense", self.rounded(x)))
            x = self.with_output(layer, x, self.rounded(wide))
        inputs = [
            helper.make_tensor_value_info("words", TensorProto.UINT8, ["tokens", "texts", WIDTH]),
            helper.make_tensor_value_info("places", TensorProto.INT64, ["tokens", 1]),
        ]
        outputs = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
            for name in (self.rounded_states if self.ranges is None else [x])
        ]
        model = helper.make_model(
            helper.make_graph(self.nodes, "english", inputs, outputs, self.tensors),
            opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
            ir_version=9,
        )
        GRAPH.write_bytes(model.SerializeToString())
        TENSORS.write_text(json.dumps(self.places).replace("]], ", "]],\n ") + "\n")


def measured_ranges(files: tuple[Path, Path], texts: list[str]) -> np.ndarray:
    """The lowest and highest value for each state that is rounded."""
    EnglishGraph(files[1]).write()
    encoder = EnglishEncoder("probe", *files)
    extremes = []
    for text in texts:
        row = [encoder.ends[0], *(id for id, _ in encoder.pieces(text)[:64]), encoder.ends[1]]
        extremes.append([(state.min(), state.max()) for state in encoder.outputs([row])])
    return np.median(extremes, axis=0)


def sample(path: Path) -> list[str]:
    """Every other text is without its stop words, as the index embeds it."""
    turns = [json.loads(line)["text"] for line in path.read_bytes().splitlines()]
    texts = [text[:400] for text in turns if text.isascii()]
    texts = texts[:: max(1, len(texts) // TEXTS)][:TEXTS]
    texts[::2] = (" ".join(t[slice(*span)] for _, span in content_words(t)) for t in texts[::2])
    return texts


if __name__ == "__main__":
    found = model_files(DEFAULT_MODEL, DEFAULT_REVISION)
    fixed = measured_ranges(found, sample(Path(sys.argv[1])))
    EnglishGraph(found[1], fixed).write()
