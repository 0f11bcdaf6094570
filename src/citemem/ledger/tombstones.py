"""The `tombstones` table: wordings that no longer hold, which the gate and prompts keep out."""

from collections.abc import Iterable, Sequence

from citemem.ledger.replay import Tombstone
from citemem.quick_typing import Any
from citemem.store.database import Database, Row
from citemem.store.table import Table
from citemem.text.words import Span

TOMBSTONES = Table(
    "tombstones",
    copies=["text"],
    codes=["reason", "project", "persona", "slot", "slot_value", "hash"],
)

BLOCKING = ("forgotten", "discarded", "undone", "reworded", "erased")
"""The reasons that stop old evidence at the gate. The superseded simply lose in their lineage."""


def tombstones(db: Database, lineages: list[int] | None = None) -> list[Tombstone]:
    """Every wording that has ended, superseded and resolved ones included."""
    match = {} if lineages is None else {"lineage": lineages}
    return [Tombstone._make(row) for row in TOMBSTONES.rows(db, Tombstone._fields, **match)]


def replace_tombstones(db: Database, rows: Iterable[Tombstone], /, **match: Any) -> None:
    """Put replayed rows in the place of those that match."""
    TOMBSTONES.delete(db, **match)
    db.insert("tombstones", *(row._asdict() for row in rows))


def withheld_spans(db: Database, turn_ids: Sequence[int]) -> dict[int, list[tuple[Span, str]]]:
    """For each of these turns, the spans that ended facts rested on, each with its reason."""
    found: dict[int, list[tuple[Span, str]]] = {}
    for turn, start, stop, reason in db.all(
        "SELECT e.turn, e.start, e.stop, d.reason FROM evidence e "
        "JOIN tombstones d ON d.profile = e.profile AND d.op = e.op "
        "WHERE e.profile = :p AND e.turn IN (:turns)",
        turns=list(turn_ids),
    ):
        found.setdefault(turn, []).append(((start, stop), reason))
    return found


def ended_statements(db: Database) -> list[Row]:
    """Each wording that no active fact has: op, reason, successor, both texts, and when."""
    return db.all(
        "SELECT d.op, d.reason, f.id, d.text, f.text, d.at FROM tombstones d "
        "LEFT JOIN facts f ON f.profile = d.profile AND f.lineage = d.lineage "
        "AND f.status = 'active' "
        "JOIN facts own ON own.profile = d.profile AND own.id = d.fact "
        "WHERE d.profile = :p AND own.kind <> 'retraction' "
        "AND NOT EXISTS (SELECT 1 FROM facts a "
        "WHERE a.profile = d.profile AND a.hash = d.hash AND a.status = 'active')"
    )
