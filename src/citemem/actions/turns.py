"""Recording turns, and reading them back."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from citemem.actions.opening import OpenProfile
from citemem.actions.refresh import store_spooled
from citemem.errors import StoreError
from citemem.records import Summary, Turn
from citemem.records.search import Hit
from citemem.store.workspace import Workspace
from citemem.transcript import spool, turns
from citemem.transcript.sessions import require_session
from citemem.transcript.summaries import summary_by_id
from citemem.transcript.turn_metadata import metadata_of_turns
from citemem.transcript.turn_rows import TURNS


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


def record_or_spool(
    ws: OpenProfile, session: str, role: str, text: str, *, host: str | None
) -> None:
    """Record a message. If the store fails, spool the message before the error is raised."""
    at = ws.clock().astimezone()
    try:
        record(ws, session, role, text, at=at, host=host)
    except StoreError:
        if ws.files or ws.db.encrypted:
            folder = str(ws.place.root) if ws.place else None
            held = spool.Held(host, session, role, text, at.isoformat(), folder, ws.persona)
            spool.keep(ws.folder, held, ws)
        raise


def unstored(session: str, role: str, text: str, at: datetime | None) -> Turn:
    """Check a message, and return the empty turn that stands for it while memory is off."""
    return Turn(0, session, turns.clean(turns.Incoming(role, text, at)).role, "", at)


def list_turns(
    ws: Workspace, session: str | None = None, *, after: int = 0, limit: int = sys.maxsize
) -> list[Turn]:
    """Return turns in the order stored, with any that a hook had spooled."""
    store_spooled(ws)
    with ws.db.snapshot():
        found = turns.list_turns(ws.db, session, after=after, limit=limit)
        labels = metadata_of_turns(ws.db, [turn.id for turn in found])
    return [replace(one, metadata=labels[one.id]) if one.id in labels else one for one in found]


def turn_ids(ws: Workspace, session: str) -> list[int]:
    """Return the numbers of a session's turns in order, for a caller that shows a page of them."""
    store_spooled(ws)
    return sorted(TURNS.column(ws.db, "id", session=require_session(ws.db, session)))


def get_turns(ws: Workspace, ids: Sequence[int]) -> list[Turn]:
    """Return, in the order given, those of these turns that still exist."""
    found = turns.turns_by_id(ws.db, ids)
    return [found[number] for number in ids if number in found]


def turn_of(ws: Workspace, hit: Hit) -> int:
    """Return the number of the turn that a hit on a turn or a session shows."""
    if hit.source == "turn":
        return hit.id
    return int(TURNS.value(ws.db, "id", session=hit.id, text=hit.text) or 0)


def get_summary(ws: Workspace, summary_id: int) -> Summary:
    return summary_by_id(ws.db, summary_id)


def exchange(ws: Workspace, turn_id: int) -> tuple[Turn | None, Turn]:
    """Return the message that a turn answers, if there is one, and the turn."""
    return turns.turn_before(ws.db, turn_id), turns.turns_by_id(ws.db, [turn_id])[turn_id]
