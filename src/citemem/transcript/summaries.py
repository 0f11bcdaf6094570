"""The `summaries` table. A removed summary keeps its row, with no text."""

from datetime import datetime

from citemem import records
from citemem.errors import NotFoundError
from citemem.quick_typing import Any
from citemem.store.database import Database, Row
from citemem.store.table import Table
from citemem.store.workspace import Workspace
from citemem.text.private import without_private
from citemem.text.secrets import redact
from citemem.text.times import maybe_from_micros, to_micros
from citemem.text.words import storable
from citemem.transcript.erased import without_erased
from citemem.transcript.turns import obeying_rules

SUMMARIES = Table("summaries", text=["text"], codes=["project", "hash"])

_SELECT = (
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
) -> "records.Summary | None":
    """Store a summary. An imported one has no range, and gives None if it was stored before."""
    text = redact(storable(text))
    digest = ws.digest(text)
    text = obeying_rules(ws.config, without_private(text))
    with ws.writing():
        if turns is None and SUMMARIES.exists(ws.db, hash=digest):
            return None
        row = {
            "session": session_id,
            "first_turn": turns and turns[0],
            "last_turn": turns and turns[1],
            "project": project,
            "at": at and to_micros(at),
            "hash": digest,
            "text": text if turns else without_erased(ws, [(text, at)])[0],
        }
        number = add_summary_row(ws.db, row)
        return _summary_from(ws.db.one(f"{_SELECT} AND m.id = :id", id=number))


def add_summary_row(db: Database, row: dict[str, Any]) -> int:
    number = db.next_id("summary")
    db.insert("summaries", row | {"id": number})
    return number


def delete_summaries(db: Database, /, **match: Any) -> None:
    SUMMARIES.delete(db, **match)


def remove_summaries(db: Database, ids: list[int]) -> None:
    """Empty the text and keep the hash, so that importing again does not bring it back."""
    SUMMARIES.update(db, {"text": ""}, id=ids)


def _summary_from(row: Row) -> "records.Summary":
    return records.Summary(
        row["id"],
        row["session_name"],
        row["text"],
        maybe_from_micros(row["at"]),
        row["first_turn"],
        row["last_turn"],
        row["project"],
    )


def summary_by_id(db: Database, summary_id: int) -> "records.Summary":
    if row := db.one(f"{_SELECT} AND m.id = :id AND m.text <> ''", id=summary_id):
        return _summary_from(row)
    raise NotFoundError(f"There is no summary {summary_id}. It may have been removed.")


def latest_summaries(
    db: Database, limit: int, session_id: int | None = None
) -> "list[records.Summary]":
    """The last `limit` written, oldest first."""
    within = "" if session_id is None else "AND m.session = :session"
    rows = db.all(
        f"{_SELECT} {within} AND m.text <> '' ORDER BY m.id DESC LIMIT :limit",
        session=session_id,
        limit=limit,
    )
    return [_summary_from(row) for row in reversed(rows)]


def summary_rows(db: Database) -> list[Row]:
    """Every summary that has not been removed, oldest first."""
    return db.all("SELECT * FROM summaries WHERE profile = :p AND text <> '' ORDER BY id")


def summaries_elsewhere(db: Database, project: str | None) -> list[int]:
    """The summaries of other projects."""
    ask = "SELECT id FROM summaries WHERE profile = :p AND project <> :project"
    return db.column(ask, project=project or "")


def count_summaries(db: Database, up_to: int) -> tuple[int, int, int]:
    """The last summary's number, how many there are, and how many of them go `up_to` a number."""
    last, count, earlier = db.one(
        "SELECT MAX(id), COUNT(*), COUNT(CASE WHEN id <= :up_to THEN 1 END) FROM summaries "
        "WHERE profile = :p AND text <> ''",
        up_to=up_to,
    )
    return last or 0, count, earlier


def summarised_sessions(db: Database) -> list[Row]:
    """Each one's id, name, host, project and start, then its summaries' count, last id and time."""
    return db.all(
        "SELECT s.id, s.name, s.host, s.project, s.started, COUNT(*), MAX(m.id), MAX(m.at) "
        "FROM summaries m JOIN sessions s ON s.profile = m.profile AND s.id = m.session "
        "WHERE m.profile = :p AND m.text <> '' "
        "GROUP BY s.id, s.name, s.host, s.project, s.started ORDER BY s.id"
    )


def visible_summaries(db: Database, ids: list[int]) -> list[Row]:
    """Those of these summaries that cover no hidden turn, as search shows them."""
    return db.all(
        "SELECT m.id, m.text, m.at, m.project, m.first_turn, m.last_turn, "
        "s.id AS session_id, s.name AS session FROM summaries m "
        "LEFT JOIN sessions s ON s.profile = m.profile AND s.id = m.session "
        "WHERE m.profile = :p AND m.id IN (:ids) AND m.text <> '' AND NOT EXISTS (SELECT 1 FROM "
        "turns t WHERE t.profile = m.profile AND t.session = m.session AND t.hidden = 1 "
        "AND t.id BETWEEN m.first_turn AND m.last_turn)",
        ids=ids,
    )
