"""Write the graphs of the entailment model and the multilingual encoder, without weights.

pip install onnx
python training/graph.py
"""

import itertools

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from citemem.models import multilingual_onnx as multilingual
from citemem.models.entailment_onnx import GRAPH, HEADS, LAYERS, MOST_LABELS, WIDTH

BUCKETS = 512


class Graph:
    """A stack of BERT's layers."""

    axes: tuple[str, ...] = ("tokens",)
    """Those of the input and the outputs, but for the last."""

    def __init__(self, heads: int, epsilon: float) -> None:
        self.heads, self.size, self.epsilon = heads, WIDTH // heads, epsilon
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
        sizes = self.node("Abs", x)
        largest = self.node("ReduceMax", sizes, self.constant(np.array([len(self.axes)])))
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
        return self.node("LayerNormalization", x, gain, bias, epsilon=self.epsilon)

    def attention(self, layer: int, x: str) -> str:
        raise NotImplementedError

    def layers(self, count: int) -> list[str]:
        """The states after each layer."""
        states = [self.norm("words", "words")]
        for layer in range(count):
            mixed = self.linear(f"{layer}.mix", self.attention(layer, states[-1]))
            x = self.norm(f"{layer}.mixed", self.node("Add", states[-1], mixed))
            wide = self.node("Gelu", self.linear(f"{layer}.up", x, outputs=4 * WIDTH))
            fed = self.linear(f"{layer}.down", wide, inputs=4 * WIDTH)
            states.append(self.norm(f"{layer}.fed", self.node("Add", x, fed)))
        return states[1:]

    def model(self, name: str, outputs: list[str], width: int, *inputs: object) -> bytes:
        words = helper.make_tensor_value_info("words", TensorProto.FLOAT, [*self.axes, WIDTH])
        given = [
            helper.make_tensor_value_info(output, TensorProto.FLOAT, [*self.axes, width])
            for output in outputs
        ]
        return helper.make_model(
            helper.make_graph(self.nodes, name, [words, *inputs], given, self.tensors),
            opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
            ir_version=9,
        ).SerializeToString()


class BertGraph(Graph):
    """It reads several rows of one length at once."""

    axes = ("rows", "tokens")

    def attention(self, layer: int, x: str) -> str:
        parts = (self.linear(f"{layer}.{name}", x) for name in ("query", "key", "value"))
        return self.node("MultiHeadAttention", *parts, num_heads=self.heads, domain="com.microsoft")


class DebertaGraph(Graph):
    def by_head(self, x: str, *order: int) -> str:
        split = self.node("Reshape", x, self.constant(np.array([-1, self.heads, self.size])))
        return self.node("Transpose", split, perm=order)

    def attention(self, layer: int, x: str) -> str:
        query, key, value = (
            self.by_head(self.linear(f"{layer}.{name}", x), 1, 0, 2)
            for name in ("query", "key", "value")
        )
        weights = self.node("Softmax", self.affinities(layer, query, key), axis=-1)
        joined = self.node("Transpose", self.node("MatMul", weights, value), perm=(1, 0, 2))
        return self.node("Reshape", joined, self.constant(np.array([-1, WIDTH])))

    def affinities(self, layer: int, query: str, key: str) -> str:
        """A token attends by content to content, by content to place, and by place to content."""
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
        scale = np.array((3 * self.size) ** -0.5, np.float32)
        return self.node("Mul", total, self.constant(scale))

    def places(self, name: str) -> str:
        used = self.node("Gather", self.weight(name, BUCKETS, WIDTH), "distances")
        return self.by_head(used, 1, 2, 0)


def entailment_graph() -> bytes:
    graph = DebertaGraph(HEADS, 1e-7)
    graph.nodes.append(helper.make_node("Transpose", ["pairs"], ["swapped"], perm=(0, 2, 1)))
    hidden = graph.node("Gelu", graph.exact_linear("hidden", graph.layers(LAYERS)[-1], WIDTH))
    return graph.model(
        "entailment",
        [graph.exact_linear("output", hidden, MOST_LABELS)],
        MOST_LABELS,
        helper.make_tensor_value_info("distances", TensorProto.INT64, ["distances"]),
        helper.make_tensor_value_info("pairs", TensorProto.INT64, [HEADS, "tokens", "tokens"]),
    )


def multilingual_graph() -> bytes:
    graph = BertGraph(multilingual.HEADS, 1e-12)
    states = graph.layers(multilingual.LAYERS)
    return graph.model("multilingual", [states[depth - 1] for depth in multilingual.DEPTHS], WIDTH)


if __name__ == "__main__":
    GRAPH.write_bytes(entailment_graph())
    multilingual.GRAPH.write_bytes(multilingual_graph())
