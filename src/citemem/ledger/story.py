"""A fact's story: its sources, what was done to it, and the facts around it in its lineage."""

from typing import NamedTuple

from citemem.ledger.evidence import evidence_of, quotes
from citemem.ledger.facts import fact_from, fact_row, find_facts, with_evidence
from citemem.ledger.ops import Op, find_ops, grouped
from citemem.ledger.replay import FactRow
from citemem.ledger.succession import displacements
from citemem.records import Evidence, Fact, Revision
from citemem.store.database import Database
from citemem.store.log import changes_by_seq

_PAST = {
    "reword": "reworded",
    "move": "moved",
    "expire": "end date set",
    "retire": "retired",
    "resolve": "resolved",
    "forget": "forgotten",
    "approve": "approved",
    "discard": "discarded",
    "archive": "archived",
    "erase": "erased",
}


class Story(NamedTuple):
    """`earlier_evidence` is for wordings that a person has since changed."""

    fact: Fact
    earlier_evidence: list[Evidence]
    history: list[Revision]
    replaced: list[Fact]


def story_of(db: Database, fact_id: int) -> Story:
    with db.snapshot():
        row = fact_row(db, fact_id)
        replaced = find_facts(db, superseded_by=row.id)
        return Story(
            with_evidence(db, [row])[0],
            evidence_of(db, [row], earlier=True).get(row.id, []),
            _revisions(db, [row]),
            [fact_from(old) for old in replaced],
        )


def history_of(db: Database, fact_id: int) -> list[Revision]:
    """Every step of this fact, of those that it replaced, and of those that replaced it."""
    with db.snapshot():
        related: dict[int, FactRow] = {}
        reached = [fact_row(db, fact_id)]
        while new := {row.id: row for row in reached if row.id not in related}:
            related |= new
            reached = [
                *find_facts(db, lineage=[row.lineage for row in new.values()]),
                *find_facts(db, id=[row.superseded_by or 0 for row in new.values()]),
                *find_facts(db, superseded_by=list(new)),
            ]
        return _revisions(db, list(related.values()))


def _revisions(db: Database, rows: list[FactRow]) -> list[Revision]:
    """Oldest first. Within a change, a new fact comes before what it did to the old one."""
    ids, lineage_ids = {row.id for row in rows}, list({row.lineage for row in rows})
    every = find_ops(db, lineage=lineage_ids)
    lineages = grouped(every, "lineage")
    changes = changes_by_seq(db, list({op.seq for op in every}))
    cited: dict[int, list[Evidence]] = {}
    for _, op_id, evidence in quotes(db, lineage=lineage_ids):
        cited.setdefault(op_id, []).append(evidence)
    steps = [
        Revision(
            changes[op.seq],
            op.fact,
            _what(op),
            op.text or None,
            tuple(cited.get(op.id, ())),
            not op.live,
        )
        for op in every
        if op.fact in ids and op.kind != "off"
    ]
    steps += [
        Revision(changes[seq], row.id, _fate(left))
        for row in sorted(rows)
        for seq, left in displacements(lineages[row.lineage], row.id).items()
    ]
    return sorted(steps, key=lambda step: step.change.seq)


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
