"""Summarising sessions. The transcript stays whole."""

from citemem.learn import compaction
from citemem.records import Summary
from citemem.store.workspace import Workspace
from citemem.transcript import spool


def compact(ws: Workspace, session: str) -> Summary | None:
    """Summarise a session's new turns, and return the newest summary if one was written."""
    spool.drain(ws)
    return compaction.compact(ws, session)
