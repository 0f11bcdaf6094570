"""Two questions about meaning that words alone cannot answer."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from citemem.models import embedding

if TYPE_CHECKING:
    from citemem.models.embedding_onnx import OnnxEmbedder, Vectors

_CLOSE = 0.55
_PLACES = ("Lyon", "Denver", "Osaka", "Kenya", "Bristol", "Scotland", "Gdansk", "a town")
_TOOLS = ("GitHub", "Django", "Trello", "Docker", "Netlify", "Angular", "Photoshop", "an app")


def is_place(name: str) -> bool:
    """Tell "we moved to Nantes" from "we moved to GitLab". With no model, any name is a place."""
    embedder = embedding.default_embedder()
    if embedder is None:
        return True
    vector = _vector(f"We moved to {name}", embedder)
    place, tool = (
        sum(float(vector @ _vector(f"We moved to {one}", embedder)) for one in examples)
        for examples in (_PLACES, _TOOLS)
    )
    return place > tool


def same_topic(one: str, other: str) -> bool:
    embedder = embedding.default_embedder()
    if embedder is None:
        return False
    return float(_vector(one[:400], embedder) @ _vector(other[:400], embedder)) >= _CLOSE


@lru_cache(maxsize=4096)
def _vector(text: str, embedder: OnnxEmbedder) -> Vectors:
    return embedder.embed([text]).ravel()
