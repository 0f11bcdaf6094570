"""How far the index has come. Every batch moves this on in its own transaction."""

import json
import os
from functools import lru_cache

from citemem.quick_typing import NamedTuple
from citemem.store.connect import open_index
from citemem.store.search import SearchIndex
from citemem.store.workspace import Workspace

FORMAT = 2
"""Raise this when terms or entries are made differently. Until it is rebuilt, an older index is
still read, but not added to."""


class State(NamedTuple):
    format: int = FORMAT
    generation: str = ""
    """Changes whenever vectors are thrown away."""
    turn: int = 0
    summary: int = 0
    change: int = 0
    serial: int = 0
    entries: int = 0
    model: str = ""
    floor: float = 0.0
    """The cosine that the model gives to unrelated texts."""
    dimensions: int = 0
    embedded: int = 0
    """The serial up to which entries have been embedded."""
    languages: str = ""
    """With the multilingual encoder, the profile's own, as in `de+es`."""

    def renewed(self) -> "State":
        return self._replace(generation=os.urandom(8).hex())


def read_state(ws: Workspace) -> State:
    return _parsed(ws.db.mark("index") or "{}")


@lru_cache(maxsize=1)
def _parsed(mark: str) -> State:
    saved = json.loads(mark)
    return State(**saved) if saved.get("format", FORMAT) <= FORMAT else State(format=0)


def save_state(ws: Workspace, state: State) -> None:
    ws.db.set_mark("index", json.dumps(state._asdict()))


def index_of(ws: Workspace) -> SearchIndex:
    if "index" not in ws.cache:
        ws.cache["index"] = open_index(ws.db)
    index: SearchIndex = ws.cache["index"]
    return index
