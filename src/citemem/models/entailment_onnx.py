"""The entailment model (DeBERTa, He et al. 2021), run by ONNX Runtime with a small adapter.

An adapter holds a low-rank correction for each matrix (LoRA, Hu et al. 2021) and a head that turns
each token's state into scores; `training/adapter.py` fits one.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from citemem.models.checkpoint import NORMS, Checkpoint, Tensors, rounded

Floats: TypeAlias = NDArray[np.float32]

GRAPH = Path(__file__).with_name("entailment.onnx")
START, SEPARATOR = 1, 2
MOST_TOKENS, MOST_LABELS = 384, 16
LAYERS, HEADS, WIDTH = 12, 6, 384
MATRICES = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}
WORDS = "deberta.embeddings.word_embeddings.weight"
_LONGEST_HYPOTHESIS = 96


class EntailmentModel(Checkpoint):
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        super().__init__(tokenizer, weights, WORDS)
        self._session = cache(self._open)

    def pair(self, premise: str, hypothesis: str) -> list[int]:
        """The row for two texts. Of a premise that does not fit, the end is kept."""
        second = [id for id, _ in self.tokens(hypothesis)][:_LONGEST_HYPOTHESIS]
        first = [id for id, _ in self.tokens(premise[-8 * MOST_TOKENS :])]
        return [START, *first[len(second) + 3 - MOST_TOKENS :], SEPARATOR, *second, SEPARATOR]

    def scores(self, adapter: Path, row: Sequence[int]) -> Floats:
        """Log-odds for each token, one column for each label. A pair's are its first token's."""
        places = np.arange(len(row))
        feed = {
            "words": self.word_vectors(row),
            "distances": distance_buckets(len(row)),
            "pairs": np.tile(places[:, None] - places + len(row) - 1, (HEADS, 1, 1)),
        }
        return np.asarray(self._session(adapter).run(None, feed)[0], np.float32)

    def _open(self, adapter: Path) -> Any:
        with np.load(adapter) as stored:
            return self.session(GRAPH, lambda: self.weights(stored), adapter)

    def weights(self, adapter: Mapping[str, Any]) -> Tensors:
        """Every tensor that the graph lacks, by its name there."""
        positions = self.positions()
        yield from self.norm("words", "deberta.embeddings.LayerNorm")
        for number in range(LAYERS):
            layer = f"deberta.encoder.layer.{number}"
            for name, path in NORMS.items():
                yield from self.norm(f"{number}.{name}", f"{layer}.{path}")
            for name, path in MATRICES.items():
                ours = f"{number}.{name}"
                left, right = (adapter[f"{ours}.{side}"].astype(np.float32) for side in "LR")
                published = self.published(f"{layer}.{path}.weight")
                bias = self.published(f"{layer}.{path}.bias")
                yield from rounded(ours, published + left @ right)
                yield f"{ours}.bias", bias
                if name in ("query", "key"):
                    yield f"{ours}.positions", positions @ published.T + bias
        for name in ("hidden.weight", "hidden.bias", "output.weight", "output.bias"):
            yield name, adapter[name].astype(np.float32)

    def positions(self) -> Floats:
        """The vector of each bucket of distance between two tokens."""
        raw = self.published("deberta.encoder.rel_embeddings.weight")
        scaled = (raw - raw.mean(1, keepdims=True)) / np.sqrt(raw.var(1, keepdims=True) + 1e-7)
        gain, bias = (tensor for _, tensor in self.norm("", "deberta.encoder.LayerNorm"))
        return np.asarray(scaled * gain + bias, np.float32)


def distance_buckets(length: int) -> NDArray[np.int64]:
    """The bucket of each distance from `1 - length` to `length - 1`. Far ones share buckets."""
    distance = np.arange(1 - length, length)
    far = np.ceil(np.log(np.maximum(abs(distance), 128) / 128) / np.log(511 / 128) * 127) + 128
    return np.where(abs(distance) <= 128, distance, np.sign(distance) * far).astype(np.int64) + 256
