"""Taking memory back to a moment, by switching off everything that came after it."""

from dataclasses import dataclass
from datetime import datetime

from citemem.actions.freeze import require_freeze
from citemem.documents.diffs import diff_of, preview
from citemem.documents.markdown import is_item
from citemem.documents.sync import changing
from citemem.ledger.blocks import BLOCKS
from citemem.ledger.draft import Draft
from citemem.ledger.facts import find_facts
from citemem.ledger.ops import Op, find_ops
from citemem.ledger.replay import FactRow
from citemem.records import Change
from citemem.store.database import Database
from citemem.store.log import select_changes
from citemem.store.workspace import Workspace
from citemem.text.times import stamp, to_micros
from citemem.transcript import spool, turn_rows


@dataclass(frozen=True)
class RolledBack:
    """`change` is None after a dry run. `spared` are the seared facts that kept later changes."""

    change: Change | None
    changes: int
    facts: tuple[int, ...]
    spared: tuple[int, ...]
    turns: int
    diff: str


def rollback(ws: Workspace, to: datetime, *, dry_run: bool = False) -> RolledBack:
    """A dry run needs no freeze. The rollback is a change like any other, and can be undone."""
    moment = to_micros(to)
    counts = []

    def write(draft: Draft) -> None:
        if not dry_run:
            require_freeze(ws, "A rollback")
            draft.logged()
        counts.append(_take_back(draft, moment))

    if dry_run:
        diff = preview(ws, write)
        return RolledBack(None, *counts[0], diff)
    require_freeze(ws, "A rollback")
    spool.drain(ws, repair=True)
    with changing(ws, "user", f"rollback to {stamp(to)}", repair=True) as draft:
        write(draft)
    assert draft.change is not None
    return RolledBack(draft.change, *counts[0], diff_of(ws, draft.change))


def _take_back(draft: Draft, moment: int) -> tuple[int, tuple[int, ...], tuple[int, ...], int]:
    db = draft.ws.db
    changes = select_changes(db, since=moment + 1)
    seqs = [each.seq for each in changes if not each.cause.startswith(("erase", "delete-all"))]
    # Operations that are off already go too: the undo that keeps them so is about to be undone.
    later = find_ops(db, seq=seqs)
    before = {row.id: row for row in find_facts(db)}
    kept = _spared(db, list(before.values()), later)
    chosen = [op for op in later if op.id not in kept]
    draft.switch_off(chosen)
    if ids := turn_rows.recorded_after(db, moment):
        # Older turns from another computer can stand between these.
        has_gaps = ids[-1] - ids[0] >= len(ids)
        draft.hide_turns(ids[0], ids[-1], **({"id": ids} if has_gaps else {}))
    facts = [row.id for row in find_facts(db) if _shown(row) != _shown(before[row.id])]
    spared = {op.fact for op in later if op.id in kept and op.fact and _is_seared(before[op.fact])}
    return len({op.seq for op in chosen}), tuple(sorted(facts)), tuple(sorted(spared)), len(ids)


def _shown(row: FactRow) -> tuple[str, ...]:
    return row.status, row.text, row.level, row.doc


def _is_seared(row: FactRow) -> bool:
    return row.level == "seared" and row.status not in ("pending", "undone", "erased")


def _spared(db: Database, facts: list[FactRow], later: list[Op]) -> set[int]:
    """The operations on seared facts, on what they replaced, and on the lines that show them."""
    numbers = {row.id for row in facts if _is_seared(row)}
    # Any contender in its lineage, were it switched on again, could displace a seared fact.
    lineages = {row.lineage for row in facts if row.id in numbers and row.status == "active"}
    numbers |= {row.id for row in facts if row.lineage in lineages and row.status != "pending"}
    while replaced := {row.id for row in facts if row.superseded_by in numbers} - numbers:
        numbers |= replaced
    # A list item finds its way back under its heading. A table or a paragraph needs its block.
    blocks = {
        block
        for block, source in BLOCKS.rows(db, ["id", "source"], lineage=list(lineages))
        if not is_item(source or "")
    }
    return {op.id for op in later if op.fact in numbers or op.block in blocks}
