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
_MOST_TOKENS = 500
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

    def pieces(self, text: str) -> list[tuple[int, Span]]:
        return self._model.tokens(text[: 12 * MAX_TOKENS])

    def _run(self, rows: list[list[int]]) -> Vectors:
        return self._layers([row[:MAX_TOKENS] for row in rows])[:, :, -1]

    def tokens(self, parts: Sequence[str]) -> list[list[int]]:
        """The ids of each part of a sentence. Each has at least one."""
        pieces = [[id for id, _ in self.pieces(part)] or self.ends[1:] for part in parts]
        fits = sum(map(len, pieces)) <= _MOST_TOKENS
        return pieces if fits else [ids[: max(1, _MOST_TOKENS // len(parts))] for ids in pieces]

    def read(self, sentences: Sequence[Sequence[int]]) -> Vectors:
        """For sentences of equally many tokens: each token's state at each depth."""
        return self._layers([[self.ends[0], *ids, self.ends[1]] for ids in sentences])[:, 1:-1]

    def _layers(self, rows: Sequence[Sequence[int]]) -> Vectors:
        words = np.stack([self._model.word_vectors(row) for row in rows])
        words += self._places[: words.shape[1]]
        return np.stack(self._graph.run(None, {"words": words}), axis=2)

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
