"""The multilingual sentence encoder (Reimers and Gurevych 2020), a BERT of twelve layers."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from citemem.models.checkpoint import NORMS, Checkpoint, Tensors, rounded
from citemem.models.embedding_onnx import MAX_TOKENS, OnnxEmbedder, Vectors
from citemem.text.words import Span

GRAPH = Path(__file__).with_name("multilingual.onnx")
LAYERS, HEADS = 12, 12
DEPTHS = (4, 8, 12)
"""The layers whose states the graph gives. The last knows the topic, and the others the grammar."""
_MATRICES = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}


class MultilingualEncoder(OnnxEmbedder):
    """An embedder like any other, but for how it is loaded and run."""

    def __init__(self, name: str, tokenizer: Path, weights: Path) -> None:
        self._model = Checkpoint(tokenizer, weights, "embeddings.word_embeddings.weight")
        self._tokenizer = self._model.tokenizer
        self._places = self._model.published("embeddings.position_embeddings.weight")
        self._places += self._model.published("embeddings.token_type_embeddings.weight")[0]
        self.name, self.has_tokens = name, True
        self.ends = self._tokenizer.encode("").ids

    def reads(self, text: str) -> bool:
        return True

    def pieces(self, text: str) -> list[tuple[int, Span]]:
        return self._model.tokens(text[: 12 * MAX_TOKENS])

    def _run(self, rows: list[list[int]], types: list[int] | None = None) -> Vectors:
        return np.stack([self._layers(row[:MAX_TOKENS])[:, -1] for row in rows])

    def read_parts(self, parts: Sequence[str]) -> Vectors:
        """Read the parts of one sentence together, and give each one's mean state at each depth."""
        room = (MAX_TOKENS - 2) // len(parts)
        pieces = [[id for id, _ in self.pieces(part)][:room] or self.ends[1:] for part in parts]
        states = self._layers([self.ends[0], *(id for ids in pieces for id in ids), self.ends[1]])
        stops = np.cumsum([len(ids) for ids in pieces])[:-1]
        return np.stack([part.mean(axis=0) for part in np.split(states[1:-1], stops)])

    def _layers(self, row: Sequence[int]) -> Vectors:
        words = self._model.word_vectors(row) + self._places[: len(row)]
        return np.stack(self._graph.run(None, {"words": words}), axis=1)

    @cached_property
    def _graph(self) -> Any:
        return self._model.session(GRAPH, self._tensors, None)

    def _tensors(self) -> Tensors:
        model = self._model
        yield from model.norm("words", "embeddings.LayerNorm")
        for number in range(LAYERS):
            layer = f"encoder.layer.{number}"
            for name, path in NORMS.items():
                yield from model.norm(f"{number}.{name}", f"{layer}.{path}")
            for name, path in _MATRICES.items():
                yield from rounded(f"{number}.{name}", model.published(f"{layer}.{path}.weight"))
                yield f"{number}.{name}.bias", model.published(f"{layer}.{path}.bias")
