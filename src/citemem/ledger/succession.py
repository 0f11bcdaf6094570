"""What a change did to facts that it has no operation on.

A correction only asserts the new fact. That the old one is superseded follows from replay, as does
its return when the correction is undone.
"""

from collections.abc import Sequence

from citemem.ledger.ops import Op, contested_lineages, find_ops, grouped
from citemem.ledger.replay import FactRow, replay_lineage
from citemem.store.database import Database


def displaced_by(db: Database, seq: int) -> list[FactRow]:
    """The facts that a change superseded or restored in this way, as it left them."""
    shared = contested_lineages(db, seq)
    ops = find_ops(db, lineage=shared) if shared else []
    return [row for lineage in grouped(ops, "lineage").values() for row in _displaced(lineage, seq)]


def displacements(lineage: Sequence[Op], fact: int) -> dict[int, FactRow]:
    """The changes that superseded or restored one fact in this way, and how each left it."""
    found = {}
    may_stand = False
    for seq, ops in grouped(lineage, "seq").items():
        if any(op.fact == fact for op in ops):
            may_stand = True
        # Only an undo can bring back what was superseded, which saves replaying the rest.
        elif may_stand or any(op.kind == "off" for op in ops):
            for row in _displaced(lineage, seq):
                if row.id == fact:
                    found[seq], may_stand = row, row.status == "active"
    return found


def _displaced(lineage: Sequence[Op], seq: int) -> list[FactRow]:
    before, _ = replay_lineage([op for op in lineage if op.seq < seq])
    after, _ = replay_lineage([op for op in lineage if op.seq <= seq])
    stood = {row.id for row in before if row.status == "active"}
    named = {op.fact for op in lineage if op.seq == seq}
    return [
        row
        for row in after
        if row.id not in named and (row.id in stood) != (row.status == "active")
    ]
