"""Write the entailment model's graph, without weights. Needs `pip install onnx`.

python training/graph.py
"""

import itertools

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from citemem.models.entailment_onnx import GRAPH, HEADS, LAYERS, MOST_LABELS, WIDTH

SIZE = WIDTH // HEADS
BUCKETS = 512


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []
        self._names = (f"t{number}" for number in itertools.count())

    def node(self, kind: str, *inputs: str, **attributes: object) -> str:
        name = next(self._names)
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def constant(self, value: np.ndarray) -> str:
        self.tensors.append(numpy_helper.from_array(value, next(self._names)))
        return self.tensors[-1].name

    def weight(self, name: str, *shape: int, kind: int = TensorProto.FLOAT) -> str:
        """A tensor that is handed in when the graph is loaded."""
        tensor = TensorProto(name=name, dims=shape, data_type=kind)
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="absent")
        self.tensors.append(tensor)
        return name

    def linear(self, name: str, x: str, inputs: int = WIDTH, outputs: int = WIDTH) -> str:
        """Multiply in 8 bits. Each token is scaled alone, so one large value spoils no other."""
        matrix = self.weight(f"{name}.weight", inputs, outputs, kind=TensorProto.INT8)
        largest = self.node("ReduceMax", self.node("Abs", x), self.constant(np.array([1])))
        product = self.node(
            "DynamicQuantizeMatMul",
            self.node("Div", x, largest),
            matrix,
            self.weight(f"{name}.scales", outputs),
            domain="com.microsoft",
        )
        restored = self.node("Mul", product, largest)
        return self.node("Add", restored, self.weight(f"{name}.bias", outputs))

    def exact_linear(self, name: str, x: str, outputs: int) -> str:
        matrix = self.weight(f"{name}.weight", outputs, WIDTH)
        return self.node("Gemm", x, matrix, self.weight(f"{name}.bias", outputs), transB=1)

    def norm(self, name: str, x: str) -> str:
        gain, bias = (self.weight(f"{name}.{part}", WIDTH) for part in ("weight", "bias"))
        return self.node("LayerNormalization", x, gain, bias, epsilon=1e-7)

    def by_head(self, x: str, *order: int) -> str:
        split = self.node("Reshape", x, self.constant(np.array([-1, HEADS, SIZE])))
        return self.node("Transpose", split, perm=order)

    def attention(self, layer: int, x: str) -> str:
        """A token attends by content to content, by content to place, and by place to content."""
        query, key, value = (
            self.by_head(self.linear(f"{layer}.{name}", x), 1, 0, 2)
            for name in ("query", "key", "value")
        )
        to_place, from_place = (
            self.node("MatMul", content, self.places(f"{layer}.{name}.positions"))
            for content, name in ((query, "key"), (key, "query"))
        )
        backwards = self.node("GatherElements", from_place, "swapped", axis=2)
        total = self.node(
            "Sum",
            self.node("MatMul", query, self.node("Transpose", key, perm=(0, 2, 1))),
            self.node("GatherElements", to_place, "pairs", axis=2),
            self.node("Transpose", backwards, perm=(0, 2, 1)),
        )
        scaled = self.node("Mul", total, self.constant(np.array((3 * SIZE) ** -0.5, np.float32)))
        mixed = self.node("MatMul", self.node("Softmax", scaled, axis=-1), value)
        joined = self.node("Transpose", mixed, perm=(1, 0, 2))
        return self.node("Reshape", joined, self.constant(np.array([-1, WIDTH])))

    def places(self, name: str) -> str:
        used = self.node("Gather", self.weight(name, BUCKETS, WIDTH), "distances")
        return self.by_head(used, 1, 2, 0)


def build() -> onnx.ModelProto:
    graph = Graph()
    graph.nodes.append(helper.make_node("Transpose", ["pairs"], ["swapped"], perm=(0, 2, 1)))
    x = graph.norm("words", "words")
    for layer in range(LAYERS):
        mixed = graph.linear(f"{layer}.mix", graph.attention(layer, x))
        x = graph.norm(f"{layer}.mixed", graph.node("Add", x, mixed))
        wide = graph.node("Gelu", graph.linear(f"{layer}.up", x, outputs=4 * WIDTH))
        fed = graph.linear(f"{layer}.down", wide, inputs=4 * WIDTH)
        x = graph.norm(f"{layer}.fed", graph.node("Add", x, fed))
    hidden = graph.node("Gelu", graph.exact_linear("hidden", x, WIDTH))
    scores = graph.exact_linear("output", hidden, MOST_LABELS)
    inputs = [
        helper.make_tensor_value_info("words", TensorProto.FLOAT, ["tokens", WIDTH]),
        helper.make_tensor_value_info("distances", TensorProto.INT64, ["distances"]),
        helper.make_tensor_value_info("pairs", TensorProto.INT64, [HEADS, "tokens", "tokens"]),
    ]
    output = helper.make_tensor_value_info(scores, TensorProto.FLOAT, ["tokens", MOST_LABELS])
    return helper.make_model(
        helper.make_graph(graph.nodes, "entailment", inputs, [output], graph.tensors),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    )


if __name__ == "__main__":
    GRAPH.write_bytes(build().SerializeToString())
