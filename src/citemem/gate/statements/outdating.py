"""The learned judge of change: the embedding model, tuned to read news beside a known fact."""

from functools import lru_cache
from pathlib import Path

from citemem.models.adapter import Row, adapted, pair
from citemem.models.embedding_onnx import OnnxEmbedder

ADAPTER = Path(__file__).with_name("outdating.npz")


def row(new: str, old: str, embedder: OnnxEmbedder) -> Row:
    return pair(embedder, old.rstrip(".!"), new.rstrip(".!"))


@lru_cache(maxsize=4096)
def odds(new: str, old: str, embedder: OnnxEmbedder) -> float:
    """The log-odds that `old` no longer holds once `new` has been said."""
    return float(adapted(embedder, ADAPTER).scores(row(new, old, embedder)).mean())
