"""Bringing the search indexes up to date ahead of a search, with progress that can be shown."""

from typing import NamedTuple

from citemem.actions.refresh import refresh
from citemem.recall import index
from citemem.recall.state import read_state
from citemem.store.workspace import Workspace


class Indexed(NamedTuple):
    """`model` is None if entries are found by words alone. `failed` means that it was wanted."""

    entries: int
    model: str | None
    failed: bool


def update_index(ws: Workspace, progress: index.Progress | None = None) -> None:
    refresh(ws)
    index.catch_up(ws, progress)


def reindex(ws: Workspace, progress: index.Progress | None = None, *, afresh: bool) -> Indexed:
    """Update the indexes, or build them `afresh`, and say what they hold."""
    refresh(ws)
    if afresh:
        index.rebuild(ws, progress)
    index.prepare_for_hooks(ws, progress)
    state = read_state(ws)
    wanted = ws.config["embedding.model"].strip().lower() != "none"
    complete = not state.entries or index.is_embedded(ws)
    model = state.model if wanted and complete and state.model else None
    return Indexed(state.entries, model, wanted and not complete)
