"""The `changes` table, which is the log; and the freeze, a change that holds no operation."""

import os
import sys

from citemem import records
from citemem.errors import ConflictError
from citemem.quick_typing import Any
from citemem.store.database import Database, Row
from citemem.store.profiles import set_frozen_since
from citemem.store.table import Table, matching
from citemem.store.workspace import Workspace
from citemem.text.times import from_micros

CHANGES = Table("changes", codes=["id", "actor", "cause"])

_SELECT = "SELECT id, seq, at, actor, cause FROM changes WHERE profile = :p"

ARCHIVE_OF = "archive_of"
"""The mark of a fork's archive, which stays frozen and takes no change but an erasure."""


def log_change(ws: Workspace, actor: str, cause: str) -> "records.Change":
    """Add an entry inside the caller's transaction. It is never dated before the last."""
    if not cause.startswith("erase") and (owner := ws.db.mark(ARCHIVE_OF)):
        raise ConflictError(
            f"{ws.profile!r} is an archive, which can only be read or erased from. "
            f"Make changes in the profile {owner!r}."
        )
    last = ws.db.one("SELECT seq, at FROM changes WHERE profile = :p ORDER BY seq DESC LIMIT 1")
    seq, at = (last["seq"] + 1, max(ws.now(), last["at"])) if last else (1, ws.now())
    return _add(ws.db, seq, os.urandom(4).hex(), at, actor, cause)


def log_received_change(
    ws: Workspace, change_id: str, at: int, actor: str, cause: str
) -> "records.Change":
    """Add another computer's change. It keeps its id, and its time unless that is yet to come."""
    return _add(ws.db, last_seq(ws.db) + 1, change_id, min(at, ws.now()), actor, cause)


def _add(
    db: Database, seq: int, change_id: str, at: int, actor: str, cause: str
) -> "records.Change":
    while CHANGES.exists(db, id=change_id):
        change_id = os.urandom(4).hex()
    db.insert("changes", {"seq": seq, "id": change_id, "at": at, "actor": actor, "cause": cause})
    return records.Change(change_id, seq, from_micros(at), actor, cause)


def set_frozen(ws: Workspace, frozen: bool, actor: str = "user") -> "records.Change | None":
    """Freeze or unfreeze. Gives None if the profile was so already."""
    with ws.db.transaction():
        if ws.frozen == frozen:
            return None
        set_frozen_since(ws.db, ws.now() if frozen else None)
        return log_change(ws, actor, "freeze" if frozen else "unfreeze")


def last_seq(db: Database) -> int:
    return db.steady_value("SELECT MAX(seq) FROM changes WHERE profile = :p") or 0


def changes_by_seq(db: Database, seqs: list[int]) -> "dict[int, records.Change]":
    rows = db.all(f"{_SELECT} AND seq IN (:seqs)", seqs=seqs)
    return {row["seq"]: _change_from(row) for row in rows}


def changes_starting(db: Database, start: str) -> "list[records.Change]":
    """Up to two of the changes whose ids start with these hexadecimal digits."""
    rows = db.all(f"{_SELECT} AND id >= :start AND id < :end LIMIT 2", start=start, end=start + "g")
    return [_change_from(row) for row in rows]


def select_changes(
    db: Database,
    *,
    after: int = 0,
    before: int = sys.maxsize,
    since: int | None = None,
    limit: int = sys.maxsize,
    latest: bool = False,
    **match: Any,
) -> "list[records.Change]":
    """Changes between two sequence numbers, oldest first: the first `limit`, or the `latest`."""
    recent = "" if since is None else "AND at >= :since"
    rows = db.all(
        f"SELECT id, seq, at, actor, cause FROM changes WHERE {matching(match)} {recent} "
        f"AND seq > :after AND seq < :before ORDER BY seq {'DESC' if latest else ''} LIMIT :limit",
        after=after,
        before=before,
        since=since,
        limit=limit,
        **match,
    )
    return [_change_from(row) for row in (reversed(rows) if latest else rows)]


def latest_change_ids(
    db: Database, *, after: int, since: int, most: int, actors: list[str]
) -> dict[int, str]:
    """The ids of these actors' last changes after a sequence number and a moment, by number."""
    rows = db.all(
        "SELECT seq, id FROM changes WHERE profile = :p AND actor IN (:actors) AND at >= :since "
        "AND seq > :after ORDER BY seq DESC LIMIT :most",
        after=after,
        since=since,
        most=most,
        actors=actors,
    )
    return dict(map(tuple, rows))


def last_edits(db: Database) -> dict[str, int]:
    """When each file was last edited by hand."""
    rows = db.all(
        "SELECT SUBSTR(cause, 6), MAX(at) FROM changes WHERE profile = :p AND cause LIKE :edit "
        "GROUP BY cause",
        edit="edit %",
    )
    return dict(map(tuple, rows))


def latest_live_undo(db: Database) -> "records.Change | None":
    """The last undo that has not itself been undone."""
    row = db.one(
        f"{_SELECT} AND cause LIKE :undo AND EXISTS (SELECT 1 FROM ops o WHERE o.profile = :p "
        "AND o.seq = changes.seq AND o.live = 1) ORDER BY seq DESC LIMIT 1",
        undo="undo %",
    )
    return _change_from(row) if row else None


def _change_from(row: Row) -> "records.Change":
    return records.Change(row["id"], row["seq"], from_micros(row["at"]), row["actor"], row["cause"])
