"""Taking back a change, one fact of it, or what a session taught; and taking that back too."""

from collections.abc import Callable
from typing import NamedTuple

from citemem.documents.diffs import diff_of, preview
from citemem.documents.sync import changing
from citemem.errors import ConflictError, NotFoundError
from citemem.ledger.changes import find_change, ops_of, ops_resting_on
from citemem.ledger.draft import Draft
from citemem.ledger.facts import FACTS, fact_row
from citemem.ledger.ops import OPS, Op, find_ops
from citemem.records import Change
from citemem.store.database import Database
from citemem.store.log import changes_by_seq, latest_live_undo
from citemem.store.workspace import Workspace
from citemem.transcript.sessions import require_session

RESTORABLE = ("forgotten", "resolved", "discarded", "archived")


class Undone(NamedTuple):
    """The new change, which is None after a dry run, and the facts and files that it affects."""

    change: Change | None
    facts: tuple[int, ...]
    diff: str


def undo(
    ws: Workspace, change_id: str, *, fact: int | None = None, dry_run: bool = False
) -> Undone:
    """Switch off a change's operations, or only those on one fact.

    A proposal that a later change approved stays, unless it is the fact that is named.
    """
    change = find_change(ws.db, change_id)
    cause = f"undo {change.id}" if fact is None else f"undo #{fact} of {change.id}"
    return _switch_off(ws, cause, lambda: _live(change, _chosen(ws, change, fact)), dry_run)


def undo_session(ws: Workspace, session: str, *, dry_run: bool = False) -> Undone:
    """Switch off what rests on a session's turns. A fact that was also said elsewhere stays."""
    sessions = require_session(ws.db, session)

    def choose() -> list[Op]:
        ops = [op for op in ops_resting_on(ws.db, sessions) if op.live]
        if not ops:
            raise ConflictError(f"Nothing in memory rests on the session {session!r}.")
        asserted = {(op.seq, op.fact) for op in ops if op.kind == "assert"}
        seqs = list({seq for seq, _ in asserted})
        retirements = find_ops(ws.db, seq=seqs, kind="retire")
        ops += [op for op in retirements if op.live and (op.seq, op.data.get("by")) in asserted]
        return list({op.id: op for op in ops}.values())

    # The session's name is the user's text, which a cause never holds.
    return _switch_off(ws, "undo session", choose, dry_run)


def redo(ws: Workspace, change_id: str | None = None, *, dry_run: bool = False) -> Undone:
    """Take back an undo: the latest that stands, a named one, or those of a named change."""
    change = _latest_undo(ws.db) if change_id is None else find_change(ws.db, change_id)

    def choose() -> list[Op]:
        ops = ops_of(ws.db, change)
        if change.cause.startswith("undo"):
            return _live(change, ops)
        if offs := _offs_against(ws.db, ops):
            return offs
        raise ConflictError(f"Change {change.id} is not undone, so there is nothing to redo.")

    return _switch_off(ws, f"redo {change.id}", choose, dry_run)


def restore(ws: Workspace, fact_id: int) -> Undone:
    """Take back whatever forgot, resolved, discarded or archived a fact."""
    row = fact_row(ws.db, fact_id)
    kinds = ["forget", "resolve", "discard", "archive"]
    endings = find_ops(ws.db, lineage=row.lineage, fact=row.id, kind=kinds, live=1)
    if row.status not in RESTORABLE or not endings:
        raise ConflictError(f"#{row.id} is {row.status}, so there is nothing to restore.")
    change = changes_by_seq(ws.db, [endings[-1].seq])[endings[-1].seq]
    # Forgetting one fact may also have held back others that retell it.
    return undo(ws, change.id, fact=None if change.cause == f"forget #{row.id}" else row.id)


def can_undo(db: Database, change: Change) -> bool:
    """Whether anything that a change did still stands and may be taken back."""
    if change.cause.startswith(("erase", "delete-all")):
        return False
    if not OPS.exists(db, seq=change.seq, live=0):
        return OPS.exists(db, seq=change.seq)
    standing = [op for op in find_ops(db, seq=change.seq, live=1) if not op.data.get("pin")]
    return bool(_without_approved(db, standing))


def _switch_off(ws: Workspace, cause: str, choose: Callable[[], list[Op]], dry_run: bool) -> Undone:
    facts: set[int] = set()

    def write(draft: Draft) -> None:
        ops = choose()
        draft.switch_off(ops)
        overtakings = _overtakings_undone(ws.db, ops)
        draft.switch_off(overtakings)
        facts.update(op.fact for op in (*ops, *overtakings) if op.fact is not None)

    if dry_run:
        diff = preview(ws, write)
        return Undone(None, tuple(sorted(facts)), diff)
    with changing(ws, "user", cause, repair=True) as draft:
        write(draft)
        change = draft.logged()
    return Undone(change, tuple(sorted(facts)), diff_of(ws, change))


def _overtakings_undone(db: Database, ops: list[Op]) -> list[Op]:
    """A fact that is taken back no longer ends the one that another computer had learned."""
    undone = FACTS.column(db, "id", id=[op.fact for op in ops if op.fact], status="undone")
    lineages = FACTS.column(db, "lineage", superseded_by=undone) if undone else []
    endings = find_ops(db, lineage=lineages, kind="retire", live=1) if lineages else []
    return [op for op in endings if op.data.get("overtaken") and op.data["by"] in undone]


def _chosen(ws: Workspace, change: Change, fact: int | None) -> list[Op]:
    ops = ops_of(ws.db, change)
    if change.cause.startswith(("erase", "delete-all")) or any(op.kind == "erase" for op in ops):
        raise ConflictError(f"Change {change.id} is an erasure, which cannot be undone.")
    # Pins only wrote down the layout that a hand edit found, and later edits rest on them.
    ops = [op for op in ops if not op.data.get("pin")]
    if not ops:
        raise ConflictError(f"Change {change.id} ({change.cause}) holds nothing to undo.")
    if fact is None:
        if ops := _without_approved(ws.db, ops):
            return ops
        raise ConflictError(
            f"Change {change.id} only made proposals, which were approved later. "
            "Undo their approval, or forget them."
        )
    row = fact_row(ws.db, fact)
    own = [op for op in ops if row.id in (op.fact, op.data.get("by"))]
    if not own:
        raise NotFoundError(
            f"Change {change.id} did nothing to #{fact}. See `citemem log --fact {fact}`."
        )
    history = find_ops(ws.db, block=[op.block for op in ops if op.block])
    blocks = {op.block for op in history if op.data.get("lineage") == row.lineage}
    return own + [op for op in ops if op.block in blocks]


def _without_approved(db: Database, ops: list[Op]) -> list[Op]:
    """Leave out the operations on proposals that a later change approved."""
    proposed = {op.fact: op for op in ops if op.kind == "assert" and "pending" in op.data}
    lineages = [op.lineage for op in proposed.values()]
    approvals = find_ops(db, lineage=lineages, kind="approve", live=1) if lineages else []
    approved = {
        op.fact for op in approvals if op.fact in proposed and op.seq > proposed[op.fact].seq
    }
    return [op for op in ops if op.fact not in approved]


def _live(change: Change, ops: list[Op]) -> list[Op]:
    if live := [op for op in ops if op.live]:
        return live
    raise ConflictError(f"That is undone already. `citemem log` shows what followed {change.id}.")


def _offs_against(db: Database, ops: list[Op]) -> list[Op]:
    """The live operations that keep these switched off."""
    targets = [op.id for op in ops if not op.live]
    return find_ops(db, live=1, target=targets) if targets else []


def _latest_undo(db: Database) -> Change:
    if (change := latest_live_undo(db)) is None:
        raise NotFoundError("No undo stands, so there is nothing to redo.")
    return change
