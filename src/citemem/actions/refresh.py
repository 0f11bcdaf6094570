"""What every action that reads does first, so that all surfaces show the same memory."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from citemem.documents.disk import edition
from citemem.documents.sync import sync
from citemem.errors import BusyError
from citemem.store.log import last_seq
from citemem.store.personas import personas
from citemem.store.workspace import Workspace
from citemem.transcript import spool

Value = TypeVar("Value")


def refresh(ws: Workspace) -> None:
    """Store the turns that hooks spooled, take in hand edits, and bring the files up to date."""
    # While the store is still locked, what it has committed can be read.
    with suppress(BusyError):
        spool.drain(ws)
    sync(ws)


def cached(ws: Workspace, name: str, make: Callable[[], Value]) -> Value:
    """Return what `make` gave last time for this name, unless memory has changed since."""
    refresh(ws)
    stamp = last_seq(ws.db), edition(ws), ws.db.mark("last.summary"), personas(ws.db)
    known: tuple[object, Value] | None = ws.cache.get(f"actions.{name}")
    if known is None or known[0] != stamp:
        known = ws.cache[f"actions.{name}"] = (stamp, make())
    return known[1]
