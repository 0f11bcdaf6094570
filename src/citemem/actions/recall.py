"""Searching memory, and building the block for a prompt."""

from typing import Any

from citemem.actions.opening import OpenProfile
from citemem.actions.refresh import refresh
from citemem.recall import context as prompts
from citemem.records.search import Hit
from citemem.store.workspace import Workspace
from citemem.text.labels import check_label


def search(ws: Workspace, query: str, **filters: Any) -> list[Hit]:
    """Return the best hits first. The filters are those of `recall.search.search`."""
    from citemem.recall import search as searching

    refresh(ws)
    return searching.search(ws, query, **filters)


def count_elsewhere(ws: Workspace, query: str, **filters: Any) -> int:
    """Return how many hits of other projects the same search would add with `everywhere`."""
    from citemem.recall import search as searching

    return searching.count_elsewhere(ws, query, **filters)


def context(
    ws: OpenProfile, query: str | None = None, *, session: str | None = None, max_tokens: int = 2000
) -> str:
    """Return standing memory, then what bears on the query. Raises MemoryOffError if it is off."""
    if session:
        check_label("session", session)
    ws.refuse_if_off()
    refresh(ws)
    return prompts.context(ws, query, session=session, max_tokens=max_tokens)


def preview_context(ws: Workspace, query: str | None = None, *, max_tokens: int = 2000) -> str:
    """Show a person the block that an agent would get, even while memory is off."""
    refresh(ws)
    return prompts.context(ws, query, max_tokens=max_tokens)
