"""Reading the log."""

import re
import sys
from datetime import datetime

from citemem.errors import InputError, NotFoundError
from citemem.ledger.facts import fact_row
from citemem.ledger.ops import Op, load_ops
from citemem.ledger.succession import displacements
from citemem.records import Change
from citemem.store.database import Database, Row
from citemem.text.times import from_micros, to_micros

_SELECT = "SELECT id, seq, at, actor, cause FROM changes WHERE profile = :p"


def _change_from(row: Row) -> Change:
    return Change(row["id"], row["seq"], from_micros(row["at"]), row["actor"], row["cause"])


def list_changes(
    db: Database,
    *,
    since: datetime | None = None,
    actor: str | None = None,
    fact: int | None = None,
    sessions: list[int] | None = None,
    after: int = 0,
    before: int = sys.maxsize,
    limit: int = sys.maxsize,
    latest: bool = False,
) -> list[Change]:
    """Changes between two sequence numbers, oldest first: the first `limit`, or the `latest`."""
    where = ["seq > :after AND seq < :before"]
    if since is not None:
        where.append("at >= :since")
    if actor is not None:
        where.append("actor = :actor")
    seqs: set[int] | None = None
    if fact is not None:
        ops = load_ops(db, "o.lineage = :lineage", lineage=fact_row(db, fact).lineage)
        seqs = {op.seq for op in ops if op.fact == fact} | displacements(ops, fact).keys()
    if sessions is not None:
        resting = {op.seq for op in ops_resting_on(db, sessions)}
        seqs = resting if seqs is None else seqs & resting
    if seqs is not None:
        where.append("seq IN (:seqs)")
    rows = db.all(
        f"{_SELECT} AND {' AND '.join(where)} ORDER BY seq {'DESC' if latest else ''} LIMIT :limit",
        after=after,
        before=before,
        limit=limit,
        since=since and to_micros(since),
        actor=actor,
        seqs=sorted(seqs or ()),
    )
    return [_change_from(row) for row in (reversed(rows) if latest else rows)]


def last_seq(db: Database) -> int:
    return int(db.value("SELECT MAX(seq) FROM changes WHERE profile = :p") or 0)


def find_change(db: Database, change_id: str) -> Change:
    """A change by its id, or by a start of it that no other shares."""
    start = change_id.strip().lower() if isinstance(change_id, str) else ""
    if not re.fullmatch("[0-9a-f]{3,}", start):
        raise InputError(f"{change_id!r} is not a change's id. `citemem log` shows them.")
    rows = db.all(f"{_SELECT} AND id >= :start AND id < :end LIMIT 2", start=start, end=start + "g")
    if not rows:
        raise NotFoundError(f"There is no change {start}. `citemem log` shows them.")
    if len(rows) > 1:
        raise InputError(f"More than one change starts with {start}. Give more of its id.")
    return _change_from(rows[0])


def ops_of(db: Database, change: Change) -> list[Op]:
    return load_ops(db, "o.seq = :seq", seq=change.seq)


def ops_resting_on(db: Database, sessions: list[int]) -> list[Op]:
    """Operations that cite these sessions' turns, or that an agent's tool made in them."""
    cited = db.column(
        "SELECT e.op FROM turns t JOIN evidence e ON e.profile = t.profile AND e.turn = t.id "
        "WHERE t.profile = :p AND t.session IN (:sessions)",
        sessions=sessions,
    )
    by_tool = [
        op.id
        for op in load_ops(db, "o.fact IS NOT NULL AND o.data LIKE :mark", mark='%"session":%')
        if op.data.get("session") in sessions
    ]
    return load_ops(db, "o.id IN (:ids)", ids=cited + by_tool)


def changes_by_seq(db: Database, seqs: list[int]) -> dict[int, Change]:
    rows = db.all(f"{_SELECT} AND seq IN (:seqs)", seqs=seqs)
    return {row["seq"]: _change_from(row) for row in rows}
