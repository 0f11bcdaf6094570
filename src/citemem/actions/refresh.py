"""What every action that reads does first, so that all surfaces show the same memory."""

from collections.abc import Callable
from contextlib import suppress

from citemem.documents.disk import edition
from citemem.documents.sync import sync
from citemem.errors import BusyError
from citemem.quick_typing import TypeVar
from citemem.store.log import last_seq
from citemem.store.personas import personas
from citemem.store.workspace import Workspace
from citemem.transcript import spool

_WAIT_SECONDS = 0.5

Value = TypeVar("Value")


def refresh(ws: Workspace) -> None:
    """Store the turns that hooks spooled, take in hand edits, and bring the files up to date."""
    store_spooled(ws)
    sync(ws)


def store_spooled(ws: Workspace) -> None:
    """Store the spooled turns, unless the write that kept them out is still going on.

    A long import or erasure must not hold up a reader, who then sees what is committed.
    """
    if spool.waiting(ws.folder):
        with suppress(BusyError):
            ws.db.wait_for_writers(_WAIT_SECONDS)
            spool.drain(ws)


def cached(ws: Workspace, name: str, make: Callable[[], Value]) -> Value:
    """Return what `make` gave last time for this name, unless memory has changed since."""
    refresh(ws)
    stamp = last_seq(ws.db), edition(ws), ws.db.mark("last.summary"), personas(ws.db)
    known: tuple[object, Value] | None = ws.cache.get(f"actions.{name}")
    if known is None or known[0] != stamp:
        known = ws.cache[f"actions.{name}"] = (stamp, make())
    return known[1]
