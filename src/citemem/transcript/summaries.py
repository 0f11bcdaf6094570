"""Storing and reading summaries."""

from datetime import datetime

from citemem.records import Summary
from citemem.store.database import Database, Row
from citemem.store.workspace import Workspace
from citemem.text.private import without_private
from citemem.text.secrets import redact
from citemem.text.times import maybe_from_micros, to_micros
from citemem.text.words import storable
from citemem.transcript.erased import without_erased
from citemem.transcript.turns import obeying_rules

SELECT_SUMMARIES = (
    "SELECT m.*, s.name AS session_name FROM summaries m "
    "LEFT JOIN sessions s ON s.profile = m.profile AND s.id = m.session WHERE m.profile = :p"
)


def add_summary(
    ws: Workspace,
    text: str,
    at: datetime | None,
    *,
    project: str | None = None,
    session_id: int | None = None,
    turns: tuple[int, int] | None = None,
) -> Summary | None:
    """Store a summary. An imported one has no range, and gives None if it was stored before."""
    text = redact(storable(text))
    digest = ws.digest(text)
    text = obeying_rules(ws.config, without_private(text))
    with ws.writing():
        known = "SELECT 1 FROM summaries WHERE profile = :p AND hash = :hash"
        if turns is None and ws.db.one(known, hash=digest):
            return None
        row = {
            "id": ws.db.next_id("summary"),
            "session": session_id,
            "first_turn": turns and turns[0],
            "last_turn": turns and turns[1],
            "project": project,
            "at": at and to_micros(at),
            "hash": digest,
            "text": text if turns else without_erased(ws, [(text, at)])[0],
        }
        ws.db.insert("summaries", row)
        return summary_from(ws.db.one(f"{SELECT_SUMMARIES} AND m.id = :id", id=row["id"]))


def remove_summaries(db: Database, ids: list[int]) -> None:
    """Empty the text and keep the hash, so that importing again does not bring it back."""
    db.run("UPDATE summaries SET text = '' WHERE profile = :p AND id IN (:ids)", ids=ids)


def summary_from(row: Row) -> Summary:
    """From a row of SELECT_SUMMARIES."""
    return Summary(
        row["id"],
        row["session_name"],
        row["text"],
        maybe_from_micros(row["at"]),
        row["first_turn"],
        row["last_turn"],
        row["project"],
    )


def latest_summaries(db: Database, limit: int, session_id: int | None = None) -> list[Summary]:
    """The last `limit` written, oldest first."""
    within = "" if session_id is None else "AND m.session = :session"
    rows = db.all(
        f"{SELECT_SUMMARIES} {within} AND m.text <> '' ORDER BY m.id DESC LIMIT :limit",
        session=session_id,
        limit=limit,
    )
    return [summary_from(row) for row in reversed(rows)]
