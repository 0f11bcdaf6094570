"""Keeping the current rows equal to replay, and checking that they are."""

from collections.abc import Collection, Sequence

from citemem.ledger.ops import Op, load_ops, switched_off
from citemem.ledger.replay import BlockRow, FactRow, Tombstone, replay
from citemem.store.database import Database

_COLUMNS = {"facts": FactRow._fields, "tombstones": Tombstone._fields, "blocks": BlockRow._fields}


def refresh(db: Database, lineages: Collection[int] = (), blocks: Collection[int] = ()) -> None:
    """Replay some lineages and blocks into their rows, inside a transaction."""
    ops: list[Op] = []
    if lineages:
        ids = list(lineages)
        db.run("DELETE FROM facts WHERE profile = :p AND lineage IN (:ids)", ids=ids)
        db.run("DELETE FROM tombstones WHERE profile = :p AND lineage IN (:ids)", ids=ids)
        ops += load_ops(db, "o.lineage IN (:ids)", ids=ids)
    if blocks:
        db.run("DELETE FROM blocks WHERE profile = :p AND id IN (:ids)", ids=list(blocks))
        ops += load_ops(db, "o.block IN (:ids)", ids=list(blocks))
    _store(db, ops)


def refresh_hidden(db: Database) -> None:
    """Mark the turns that live `hide` operations cover."""
    ops = load_ops(db, "o.lineage IS NULL AND o.block IS NULL")
    off = _store_liveness(db, ops)
    db.run("UPDATE turns SET hidden = 0 WHERE profile = :p AND hidden = 1")
    for op in ops:
        if op.kind == "hide" and op.id not in off:
            db.run(f"UPDATE turns SET hidden = 1 WHERE profile = :p AND {_covered(op)}", **op.data)


def rebuild(db: Database) -> None:
    """Replay the whole ledger into its rows."""
    with db.transaction():
        for table in _COLUMNS:
            db.run(f"DELETE FROM {table} WHERE profile = :p")
        _store(db, load_ops(db))
        refresh_hidden(db)


def differences(db: Database) -> list[str]:
    """Where the current rows are not what a fresh replay gives."""
    with db.snapshot():
        ops = load_ops(db)
        off = switched_off(ops)
        found = [
            f"operation {op.id} is cached as {'live' if op.live else 'switched off'}"
            for op in ops
            if op.live == (op.id in off)
        ]
        for table, rows in _replayed(ops).items():
            cached = db.all(f"SELECT {', '.join(_COLUMNS[table])} FROM {table} WHERE profile = :p")
            wrong = {row[0] for row in {tuple(row) for row in cached} ^ set(rows)}
            found += [f"row {key} of {table} differs from replay" for key in sorted(wrong)]
        ask, hidden = "SELECT id FROM turns WHERE profile = :p AND ", set()
        for op in ops:
            if op.kind == "hide" and op.id not in off:
                hidden.update(db.column(ask + _covered(op), **op.data))
        if hidden != set(db.column(ask + "hidden = 1")):
            found.append("the hidden turns differ from replay")
    return found


def _covered(hide: Op) -> str:
    """`project` is "" for the turns outside any project."""
    project = " AND COALESCE(project, '') = :project" if "project" in hide.data else ""
    session = " AND session = :session" if "session" in hide.data else ""
    return f"id BETWEEN :first AND :last{project}{session}"


def _replayed(ops: Sequence[Op]) -> dict[str, Sequence[FactRow | Tombstone | BlockRow]]:
    facts, stones, blocks = replay(ops)
    return {"facts": facts, "tombstones": stones, "blocks": blocks}


def _store(db: Database, ops: Sequence[Op]) -> None:
    _store_liveness(db, ops)
    for table, rows in _replayed(ops).items():
        db.insert(table, *(row._asdict() for row in rows))


def _store_liveness(db: Database, ops: Sequence[Op]) -> dict[int, Op]:
    off = switched_off(ops)
    stale = [{"id": op.id, "live": int(not op.live)} for op in ops if op.live == (op.id in off)]
    if stale:
        db.many("UPDATE ops SET live = :live WHERE profile = :p AND id = :id", stale)
    return off
