"""Telling "we moved to Nantes" from "we moved to GitLab", which only knowledge of names can."""

from functools import lru_cache

from citemem.models import embedding

_PLACES = ("Lyon", "Denver", "Osaka", "Kenya", "Bristol", "Scotland", "Gdansk", "a town")
_TOOLS = ("GitHub", "Django", "Trello", "Docker", "Netlify", "Angular", "Photoshop", "an app")


@lru_cache(maxsize=256)
def is_place(name: str) -> bool:
    """Without the embedding model, any name is taken for a place."""
    embedder = embedding.default_embedder()
    if embedder is None:
        return True
    vectors = embedder.embed([f"We moved to {one}" for one in (name, *_PLACES, *_TOOLS)])
    nearness = vectors[1:] @ vectors[0]
    return bool(nearness[: len(_PLACES)].mean() > nearness[len(_PLACES) :].mean())
