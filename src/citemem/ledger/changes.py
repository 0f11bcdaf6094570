"""Finding changes in the log, by their ids or by the facts and sessions that they touch."""

import re
import sys
from datetime import datetime
from typing import Any

from citemem.errors import InputError, NotFoundError
from citemem.ledger.evidence import ops_citing
from citemem.ledger.facts import fact_row
from citemem.ledger.ops import Op, find_ops, ops_by_tools
from citemem.ledger.succession import displacements
from citemem.records import Change
from citemem.store.database import Database
from citemem.store.log import changes_starting, select_changes
from citemem.text.times import to_micros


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
    match: dict[str, Any] = {} if actor is None else {"actor": actor}
    seqs: set[int] | None = None
    if fact is not None:
        row = fact_row(db, fact)
        ops = find_ops(db, lineage=row.lineage)
        seqs = {op.seq for op in ops if op.fact == row.id} | displacements(ops, row.id).keys()
    if sessions is not None:
        resting = {op.seq for op in ops_resting_on(db, sessions)}
        seqs = resting if seqs is None else seqs & resting
    if seqs is not None:
        match["seq"] = sorted(seqs)
    moment = None if since is None else to_micros(since)
    return select_changes(
        db, after=after, before=before, since=moment, limit=limit, latest=latest, **match
    )


def find_change(db: Database, change_id: str) -> Change:
    """A change by its id, or by a start of it that no other shares."""
    start = change_id.strip().lower() if isinstance(change_id, str) else ""
    if not re.fullmatch("[0-9a-f]{3,}", start):
        raise InputError(f"{change_id!r} is not a change's id. `citemem log` shows them.")
    found = changes_starting(db, start)
    if not found:
        raise NotFoundError(f"There is no change {start}. `citemem log` shows them.")
    if len(found) > 1:
        raise InputError(f"More than one change starts with {start}. Give more of its id.")
    return found[0]


def ops_of(db: Database, change: Change) -> list[Op]:
    return find_ops(db, seq=change.seq)


def ops_resting_on(db: Database, sessions: list[int]) -> list[Op]:
    """Operations that cite these sessions' turns, or that an agent's tool made in them."""
    by_tool = [op.id for op in ops_by_tools(db) if op.data.get("session") in sessions]
    return find_ops(db, id=ops_citing(db, sessions) + by_tool)
