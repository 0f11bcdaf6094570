"""A fact's story: its sources, what was done to it, and the facts around it in its lineage."""

from typing import NamedTuple

from citemem.ledger.evidence import evidence_of
from citemem.ledger.facts import fact_from, fact_row, find_facts, with_evidence
from citemem.ledger.ops import Op, find_ops
from citemem.ledger.replay import FactRow
from citemem.ledger.succession import displacements
from citemem.records import Change, Evidence, Fact
from citemem.store.database import Database
from citemem.store.log import changes_by_seq

_PAST = {
    "reword": "reworded",
    "move": "moved",
    "retire": "retired",
    "resolve": "resolved",
    "forget": "forgotten",
    "approve": "approved",
    "discard": "discarded",
    "archive": "archived",
    "erase": "erased",
}


class Event(NamedTuple):
    change: Change
    what: str
    text: str | None
    undone: bool


class Story(NamedTuple):
    """`earlier_evidence` is for wordings that a person has since changed."""

    fact: Fact
    earlier_evidence: list[Evidence]
    history: list[Event]
    replaced: list[Fact]


def story_of(db: Database, fact_id: int) -> Story:
    with db.snapshot():
        row = fact_row(db, fact_id)
        lineage = find_ops(db, lineage=row.lineage)
        ops = [op for op in lineage if op.fact == row.id and op.kind != "off"]
        displaced = displacements(lineage, row.id)
        changes = changes_by_seq(db, [*displaced, *(op.seq for op in ops)])
        events = [Event(changes[op.seq], _what(op), op.text or None, not op.live) for op in ops]
        events += [Event(changes[seq], _fate(left), None, False) for seq, left in displaced.items()]
        replaced = find_facts(db, superseded_by=row.id)
        return Story(
            with_evidence(db, [row])[0],
            evidence_of(db, [row], earlier=True).get(row.id, []),
            sorted(events, key=lambda event: event.change.seq),
            [fact_from(old) for old in replaced],
        )


def _fate(row: FactRow) -> str:
    return "restored" if row.status == "active" else f"superseded by #{row.superseded_by}"


def _what(op: Op) -> str:
    if op.kind == "level":
        return f"set to {op.data['level']}"
    if op.kind != "assert":
        return _PAST.get(op.kind, op.kind)
    if "pending" in op.data:
        return "proposed"
    return "reworded" if op.data.get("rewords") else str(op.data["basis"])
