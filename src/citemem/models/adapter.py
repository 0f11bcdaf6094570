"""The default embedding model, tuned to a task by a small adapter.

An adapter holds a low-rank correction for each of the model's matrices, and a linear layer that
turns a token's state into scores. The model's revision is pinned, so each matrix lies at a known
place in its file. The corrections are added to a copy in memory, which then runs at full speed.
`training/adapter.py` fits and writes adapters.
"""

import zlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from citemem.errors import ModelError
from citemem.models.embedding_onnx import OnnxEmbedder, Vectors

_LONGEST_SIDE = 96


class Row(NamedTuple):
    """What the model reads."""

    ids: list[int]
    types: list[int]


class Adapted:
    def __init__(self, base: OnnxEmbedder, adapter: Path) -> None:
        tokenizer, weights = base.files
        with np.load(adapter) as stored:
            content = _corrected(weights, stored)
            self._output, self._bias = stored["output"].astype(np.float32), stored["bias"]
        self._model = OnnxEmbedder(adapter.stem, tokenizer, weights, content=content)

    def scores(self, row: Row) -> Vectors:
        """Log-odds for each token of the row, one column for each of the task's labels."""
        return np.asarray(self._model.states(*row) @ self._output + self._bias, np.float32)


@cache
def adapted(base: OnnxEmbedder, adapter: Path) -> Adapted:
    return Adapted(base, adapter)


def single(base: OnnxEmbedder, ids: list[int]) -> Row:
    return Row([base.ends[0], *ids, base.ends[-1]], [0] * (len(ids) + 2))


def pair(base: OnnxEmbedder, first: str, second: str) -> Row:
    """Two texts, with the words that only one of them has marked by their type.

    From a few thousand examples, a model would not learn to find those words by itself.
    """
    sides = [
        [(id, _gist(text[slice(*span)])) for id, span in base.pieces(text)[:_LONGEST_SIDE]]
        for text in (first, second)
    ]
    shared = {word for _, word in sides[0]} & {word for _, word in sides[1]}
    row = Row([base.ends[0]], [0])
    for side in sides:
        row.ids.extend([*(id for id, _ in side), base.ends[-1]])
        row.types.extend([*(int(word not in shared) for _, word in side), 0])
    return row


def _gist(word: str) -> str:
    word = word.casefold()
    return word.removesuffix("s").removesuffix("e")[:5] if word[3:].isalpha() else word


def _corrected(weights: Path, adapter: Mapping[str, Any]) -> bytes:
    content = bytearray(weights.read_bytes())
    if zlib.crc32(content) != adapter["checksum"]:
        raise ModelError(
            f"{weights} is not the file that was published. Delete it, and it is downloaded again."
        )
    for number, (offset, least, most) in enumerate(adapter["places"]):
        left, right = (adapter[f"{side}{number}"].astype(np.float32) for side in ("left", "right"))
        change = (left @ right).ravel()
        matrix = np.frombuffer(content, np.int8 if least < 0 else np.uint8, change.size, offset)
        matrix[:] = np.clip(np.rint(matrix + change), least, most)
    return bytes(content)
