"""Recording turns, and reading them back."""

import sys
from datetime import datetime

from citemem.actions.opening import OpenProfile
from citemem.records import Turn
from citemem.store.workspace import Workspace
from citemem.transcript import spool, turns


def record(
    ws: OpenProfile,
    session: str,
    role: str,
    text: str,
    *,
    speaker: str | None = None,
    at: datetime | None = None,
    ref: str | None = None,
    host: str | None = None,
) -> Turn:
    """Store one message after any that were spooled. Raises MemoryOffError if memory is off."""
    ws.refuse_if_off()
    spool.drain(ws)
    return turns.record(ws, session, role, text, speaker=speaker, at=at, ref=ref, host=host)


def unstored(session: str, role: str, text: str, at: datetime | None) -> Turn:
    """Check a message, and return the empty turn that stands for it while memory is off."""
    return Turn(0, session, turns.clean(turns.Incoming(role, text, at)).role, "", at)


def list_turns(
    ws: Workspace, session: str | None = None, *, after: int = 0, limit: int = sys.maxsize
) -> list[Turn]:
    """Return turns in the order stored, with any that a hook had spooled."""
    spool.drain(ws)
    return turns.list_turns(ws.db, session, after=after, limit=limit)
