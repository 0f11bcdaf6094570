"""Questions about meaning that words alone cannot answer."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from citemem.models import embedding

if TYPE_CHECKING:
    from collections.abc import Collection

    from citemem.models.embedding_onnx import OnnxEmbedder, Vectors

_CLOSE, _NOT_FAR, _STANDS_OUT = 0.55, 0.2, 0.2
_NEAREST = 3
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


def outdated_by(news: str, facts: Collection[str]) -> dict[str, float]:
    """For the few facts nearest to the news, the log-odds that it ends them."""
    embedder = embedding.default_embedder()
    if embedder is None or not facts:
        return {}
    from citemem.gate.statements.outdating import odds

    told = _vector(news[:400], embedder)
    closeness = {
        fact: float(told @ _vector(fact[:400], embedder)) for fact in facts if embedder.reads(fact)
    }
    ranked = sorted(closeness, key=closeness.__getitem__)
    others, nearest = ranked[:-_NEAREST], ranked[-_NEAREST:]
    # Among many facts, some are always a little near by chance.
    least = min(_CLOSE, closeness[others[-1]] + _STANDS_OUT) if others else _NOT_FAR
    near = [fact for fact in nearest if closeness[fact] >= max(least, _NOT_FAR)]
    return {fact: odds(news, fact, embedder) for fact in near}


@lru_cache(maxsize=4096)
def _vector(text: str, embedder: OnnxEmbedder) -> Vectors:
    return embedder.embed([text]).ravel()
