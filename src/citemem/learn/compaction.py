"""Compaction: summaries of the turns that none covers yet. The transcript stays whole.

Hooks import this for `any_due`, so what does the work is imported only when there is some.
"""

from citemem import records
from citemem.store.workspace import Workspace
from citemem.transcript.sessions import require_session, sessions_to_compact


def any_due(ws: Workspace) -> bool:
    return not ws.frozen and bool(_due(ws))


def compact_due(ws: Workspace, *, everything: bool = False) -> "list[records.Summary]":
    """Compact each session that is past its size or idle. A model's failure leaves the rest."""
    return _compact(ws, sessions_to_compact(ws.db, -1, None) if everything else _due(ws))


def compact(ws: Workspace, session_name: str) -> "records.Summary | None":
    """The newest summary written, or None if there was nothing new to summarise."""
    written = compact_in_parts(ws, session_name)
    return written[-1] if written else None


def compact_in_parts(ws: Workspace, session_name: str) -> "list[records.Summary]":
    """Every summary written: a long session gets one for each part."""
    return _compact(ws, require_session(ws.db, session_name))


def _due(ws: Workspace) -> list[int]:
    idle_micros = int(ws.config["compaction.idle_minutes"] * 60_000_000)
    quiet_since = max(ws.now() - idle_micros, 0) if ws.config["compaction.idle"] else None
    return sessions_to_compact(ws.db, ws.config["compaction.tokens"], quiet_since)


def _compact(ws: Workspace, session_ids: list[int]) -> "list[records.Summary]":
    if not session_ids:
        return []
    from citemem.learn.compaction_run import CompactionRun

    return CompactionRun(ws).compact(session_ids)
