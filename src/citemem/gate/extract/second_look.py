"""A second look at a statement, by its meaning alone: a linear head on the embedding model.

The tagger reads words in their turn, and errs on other statements than this does.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from citemem.models import embedding

if TYPE_CHECKING:
    from citemem.models.embedding_onnx import OnnxEmbedder, Vectors

HEAD = Path(__file__).with_name("second_look.npz")
_WEIGHT = 0.3
"""How much the head's log-odds count beside the tagger's."""
_SUREST = 0.99


def reconsidered(chance: float, statement: str) -> float:
    """The tagger's chance that a statement lasts, moved by the head's view if there is one."""
    embedder = embedding.default_embedder()
    if embedder is None:
        return chance
    weights, bias = _head()
    view = float(vectors([statement], embedder)[0] @ weights) + bias
    chance = min(chance, _SUREST)
    return chance / (chance + (1 - chance) * math.exp(-_WEIGHT * view))


def vectors(statements: Sequence[str], embedder: OnnxEmbedder) -> Vectors:
    """The statements as the head reads them. A final stop tells nothing, so it is left out."""
    return embedder.embed([statement.rstrip(".!") for statement in statements])


@cache
def _head() -> tuple[Vectors, float]:
    import numpy as np

    with np.load(HEAD) as stored:
        return stored["weights"], float(stored["bias"])
