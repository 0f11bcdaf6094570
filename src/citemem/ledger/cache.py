"""Keeping the current rows equal to replay, and checking that they are."""

from collections.abc import Collection, Sequence

from citemem.ledger.blocks import find_blocks, replace_blocks
from citemem.ledger.facts import find_facts, replace_facts
from citemem.ledger.ops import Op, find_ops, store_liveness, switched_off
from citemem.ledger.replay import replay
from citemem.ledger.tombstones import replace_tombstones, tombstones
from citemem.store.database import Database, Row
from citemem.transcript import turn_rows
from citemem.transcript.turn_rows import TURNS


def refresh(db: Database, lineages: Collection[int] = (), blocks: Collection[int] = ()) -> None:
    """Replay some lineages and blocks into their rows, inside a transaction."""
    if lineages:
        ops = find_ops(db, lineage=list(lineages))
        store_liveness(db, ops)
        facts, stones, _ = replay(ops)
        replace_facts(db, facts, lineage=list(lineages))
        replace_tombstones(db, stones, lineage=list(lineages))
    if blocks:
        ops = find_ops(db, block=list(blocks))
        store_liveness(db, ops)
        replace_blocks(db, replay(ops)[2], id=list(blocks))


def refresh_hidden(db: Database) -> None:
    """Mark the turns that live `hide` operations cover."""
    ops = find_ops(db, lineage=None, block=None)
    turn_rows.hide_only(db, _hidden(db, ops, store_liveness(db, ops)))


def rebuild(db: Database) -> None:
    """Replay the whole ledger into its rows."""
    with db.transaction():
        ops = find_ops(db)
        facts, stones, blocks = replay(ops)
        replace_facts(db, facts)
        replace_tombstones(db, stones)
        replace_blocks(db, blocks)
        turn_rows.hide_only(db, _hidden(db, ops, store_liveness(db, ops)))


def differences(db: Database) -> list[str]:
    """Where the current rows are not what a fresh replay gives."""
    with db.snapshot():
        ops = find_ops(db)
        off = switched_off(ops)
        found = [
            f"operation {op.id} is cached as {'live' if op.live else 'switched off'}"
            for op in ops
            if op.live == (op.id in off)
        ]
        facts, stones, blocks = replay(ops)
        found += _wrong_rows("facts", find_facts(db), facts)
        found += _wrong_rows("tombstones", tombstones(db), stones)
        found += _wrong_rows("blocks", find_blocks(db), blocks)
        if _hidden(db, ops, off) != set(TURNS.column(db, "id", hidden=1)):
            found.append("the hidden turns differ from replay")
    return found


def _wrong_rows(table: str, cached: Sequence[Row], replayed: Sequence[Row]) -> list[str]:
    keys = {row[0] for row in set(cached) ^ set(replayed)}
    return [f"row {key} of {table} differs from replay" for key in sorted(keys)]


def _hidden(db: Database, ops: Sequence[Op], off: Collection[int]) -> set[int]:
    hides = (op for op in ops if op.kind == "hide" and op.id not in off)
    return {turn for op in hides for turn in turn_rows.ids_between(db, **op.data)}
