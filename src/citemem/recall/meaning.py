"""Meaning as vectors: one for a text, and a coarse one for each of its words.

A word's vector is kept as the signs of its numbers, 48 bytes with the default model. That is
enough to tell that "pup" in a turn answers to "dog" in a query, without running the model again.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from citemem.errors import ModelError
from citemem.models.embedding import DEFAULT_MODEL, Embedder
from citemem.models.embedding_onnx import OnnxEmbedder, TokenVectors, Vectors, unit
from citemem.text.terms import content_words

_FILLER_WEIGHT = 0.2
_MOST_WORDS = 64
_BLOCK = 192
"""So many words, unpacked, stay in the processor's cache."""
_UNRELATED_WORDS, _SAME_WORDS = 0.25, 0.75
"""The similarities up to which two words are unrelated, and from which they are as one."""
_SIGN_COSINE = 0.8
"""The cosine between a vector and its own signs."""

_UNRELATED = (
    "The ferry leaves the harbour at dawn.",
    "Add the flour and knead until smooth.",
    "My laptop will not connect to the printer.",
    "She was elected to the council in spring.",
    "Two goals came in the second half.",
)


class Meaning(NamedTuple):
    """`words` has a row for each of `terms`."""

    sentence: Vectors
    terms: list[str]
    words: Vectors


def calibrate(embedder: Embedder) -> tuple[float, int]:
    """The cosine of unrelated texts, which differs widely between models, and the dimensions."""
    vectors = np.stack([meaning.sentence for meaning in read(embedder, _UNRELATED)])
    pairs = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
    return round(float(pairs.mean().clip(0, 0.9)), 2), vectors.shape[1]


def read(embedder: Embedder, texts: Sequence[str], dimensions: int = 0) -> list[Meaning]:
    if isinstance(embedder, OnnxEmbedder) and embedder.has_tokens:
        meanings = list(map(_pool, texts, embedder.embed_tokens(texts)))
    else:
        meanings = [Meaning(row, [], row[None][:0]) for row in embedder.embed(texts)]
    if dimensions and len(meanings[0].sentence) != dimensions:
        raise ModelError(f"{embedder.name} has changed its vectors. Run `citemem reindex --all`.")
    return meanings


def encode(
    embedder: Embedder, texts: Sequence[str], dimensions: int
) -> tuple[Vectors, list[bytes]]:
    """What is stored for these texts."""
    if embedder.name.startswith(DEFAULT_MODEL):
        # Half of all tokens are stop words and marks, and this model finds as much without them.
        texts = [" ".join(text[slice(*span)] for _, span in content_words(text)) for text in texts]
    meanings = read(embedder, texts, dimensions)
    signs = [np.packbits(each.words[:_MOST_WORDS] > 0, axis=1).tobytes() for each in meanings]
    return np.stack([each.sentence for each in meanings]), signs


def _pool(text: str, tokens: TokenVectors) -> Meaning:
    """Add up each word's pieces. In the sentence, words count for more than fillers do."""
    rows: dict[str, int] = {}
    row_at = [-1] * (len(text) + 1)
    for term, (start, stop) in content_words(text):
        row_at[start:stop] = [rows.setdefault(term, len(rows))] * (stop - start)
    if not rows or not tokens.spans:
        return Meaning(tokens.sentence, [], tokens.vectors[:0])
    belongs = [row_at[start] for start, _ in tokens.spans]
    # The first sum is that of the fillers.
    sums = np.equal.outer(np.arange(-1, max(belongs) + 1), belongs) @ tokens.vectors
    words = sums[1:]
    sentence = words.sum(axis=0) + _FILLER_WEIGHT * sums[0]
    return Meaning(unit(sentence), list(rows)[: len(words)], words)


def near_words(
    query: Meaning, stored: Mapping[int, bytes], floor: float
) -> dict[str, dict[int, float]]:
    """For each term of the query, how near each entry's nearest word comes, from 0 to 1."""
    keys = [key for key, signs in stored.items() if signs]
    if not keys or not query.terms:
        return {}
    dimensions = query.words.shape[1]
    width = (dimensions + 7) // 8
    packed = np.frombuffer(b"".join(stored.values()), np.uint8).reshape(-1, width)
    starts = [*accumulate((len(stored[key]) // width for key in keys[:-1]), initial=0)]
    asked = unit(query.words)
    blocks = (packed[start : start + _BLOCK] for start in range(0, len(packed), _BLOCK))
    products = np.concatenate(
        [np.unpackbits(rows, 1, dimensions).astype(np.float32) @ asked.T for rows in blocks]
    )
    agreement = 2 * np.maximum.reduceat(products, starts) - asked.sum(axis=1)
    cosines = (agreement / (_SIGN_COSINE * dimensions**0.5) - floor) / (1 - floor)
    nearness = ((cosines - _UNRELATED_WORDS) / (_SAME_WORDS - _UNRELATED_WORDS)).clip(0, 1).T
    return {
        term: {key: near for key, near in zip(keys, values, strict=True) if near > 0.05}
        for term, values in zip(query.terms, nearness.tolist(), strict=True)
    }
