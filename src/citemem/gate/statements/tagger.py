"""The learned tagger: the embedding model, tuned to judge each word of a turn in its context."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from citemem.gate.statements.types import Tags
from citemem.models.adapter import Row, adapted, single
from citemem.models.embedding_onnx import OnnxEmbedder
from citemem.text.words import Span

ADAPTER = Path(__file__).with_name("tagger.npz")
_MOST_TOKENS = 250


def row(text: str, embedder: OnnxEmbedder) -> tuple[Row, list[Span]]:
    """What the model reads, and the word behind each token between its two ends."""
    # The tokenizer drops white space, but a line break is a sign of pasted text.
    pieces = embedder.pieces(text.replace("\n", "¶"))[:_MOST_TOKENS]
    return single(embedder, [id for id, _ in pieces]), [span for _, span in pieces]


@lru_cache(maxsize=256)
def tag(text: str, embedder: OnnxEmbedder) -> dict[Span, Tags]:
    """The tags of each word. Punctuation has none."""
    read, spans = row(text, embedder)
    chances = (1 + np.tanh(adapted(embedder, ADAPTER).scores(read)[1:-1] / 2)) / 2
    found = zip(spans, chances.tolist(), strict=True)
    return {span: Tags(*one) for span, one in found if text[span[0]].isalnum()}
