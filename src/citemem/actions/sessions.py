"""Listing conversations, and telling which one a file or a proposal came from."""

import sys

from citemem.actions.refresh import refresh
from citemem.actions.scope import in_scope
from citemem.documents.session_logs import session_logs
from citemem.ledger.evidence import turns_cited_by
from citemem.ledger.facts import fact_row
from citemem.ledger.ops import find_ops
from citemem.records.sessions import Conversation, Origin
from citemem.store.database import Database, Row
from citemem.store.log import changes_by_seq
from citemem.store.workspace import Workspace
from citemem.text.machine import strip_machine
from citemem.text.times import maybe_from_micros
from citemem.transcript.sessions import SESSIONS
from citemem.transcript.turn_rows import TURNS, rows_after

_COLUMNS = ("id", "name", "host", "project", "started", "last_at", "last_turn")
_TITLE_CHARS = 60
_TURNS_READ_FOR_A_TITLE = 5


def list_sessions(
    ws: Workspace, *, project: str | None = None, everywhere: bool = True, limit: int = sys.maxsize
) -> tuple[list[Conversation], int]:
    """Return the latest conversations, of one project or of all, and how many there are.

    Unless `everywhere`, only those of this project and of none are listed.
    """
    refresh(ws)
    with ws.db.snapshot():
        rows = SESSIONS.rows(ws.db, _COLUMNS, **({"project": project} if project else {}))
        rows = [row for row in rows if row["last_turn"]]
        rows = [row for row in rows if everywhere or in_scope(ws, row["project"])]
        rows.sort(key=lambda row: (row["last_at"] or 0, row["id"]), reverse=True)
        return [_conversation(ws.db, row) for row in rows[:limit]], len(rows)


def sessions_by_log(ws: Workspace) -> dict[str, Conversation]:
    """Return the conversation that each session log tells of, by the log's path."""
    with ws.db.snapshot():
        paths = {log.session: path for path, log in session_logs(ws.db).items()}
        rows = SESSIONS.rows(ws.db, _COLUMNS, id=list(paths))
        return {paths[row["id"]]: _conversation(ws.db, row) for row in rows}


def origin_of(ws: Workspace, fact_id: int) -> Origin:
    """Return when a fact was last said, in which conversation and project, and to which agent."""
    db = ws.db
    with db.snapshot():
        fact = fact_row(db, fact_id)
        last = find_ops(db, lineage=fact.lineage, fact=fact.id, kind="assert")[-1]
        change = changes_by_seq(db, [last.seq])[last.seq]
        cited = turns_cited_by(db, fact.id)
        session = TURNS.value(db, "session", id=max(cited)) if cited else last.data.get("session")
        rows = SESSIONS.rows(db, _COLUMNS, id=session or 0)
        talk = _conversation(db, rows[0]) if rows else None
    return Origin(
        at=maybe_from_micros(fact.said) or change.at,
        conversation=talk,
        project=fact.project or (talk.project if talk else None),
        agent=(talk.host if talk else None) or change.actor,
    )


def _conversation(db: Database, row: Row) -> Conversation:
    return Conversation(
        name=row["name"],
        title=_title(db, row["id"]) or row["name"],
        host=row["host"] or None,
        project=row["project"],
        turns=TURNS.count(db, session=row["id"]),
        started=maybe_from_micros(row["started"]),
        last_at=maybe_from_micros(row["last_at"]),
    )


def _title(db: Database, session: int) -> str:
    """It is read from the turns each time, so an erasure leaves no copy of it."""
    for turn in rows_after(db, 0, _TURNS_READ_FOR_A_TITLE, session=session, role="user", hidden=0):
        if said := " ".join(strip_machine(turn["text"]).split()):
            return said if len(said) <= _TITLE_CHARS else f"{said[: _TITLE_CHARS - 1].rstrip()}…"
    return ""
