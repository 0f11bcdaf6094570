"""What every action that reads does first, so that all surfaces show the same memory."""

from contextlib import suppress

from citemem.documents.sync import sync
from citemem.errors import BusyError
from citemem.store.workspace import Workspace
from citemem.transcript import spool


def refresh(ws: Workspace) -> None:
    """Store the turns that hooks spooled, take in hand edits, and bring the files up to date."""
    # While the store is still locked, what it has committed can be read.
    with suppress(BusyError):
        spool.drain(ws)
    sync(ws)
