"""Summarising sessions. The transcript stays whole."""

from collections.abc import Sequence

from citemem.learn import compaction
from citemem.records import Summary
from citemem.store.workspace import Workspace
from citemem.transcript import spool


def compact(ws: Workspace, session: str) -> Summary | None:
    """Summarise a session's new turns, and return the newest summary if one was written."""
    spool.drain(ws)
    return compaction.compact(ws, session)


def compact_sessions(ws: Workspace, sessions: Sequence[str] = ()) -> list[Summary]:
    """Summarise the new turns of these sessions, or of all. A long one gets several summaries."""
    ws.refuse_if_frozen()
    spool.drain(ws)
    if sessions:
        return [summary for name in sessions for summary in compaction.compact_in_parts(ws, name)]
    return compaction.compact_due(ws, everything=True)
