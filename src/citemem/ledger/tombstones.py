"""What no longer holds, for the gate to refuse and for prompts to leave out."""

from collections.abc import Sequence

from citemem.ledger.replay import Tombstone
from citemem.store.database import Database
from citemem.text.words import Span

BLOCKING = ("forgotten", "discarded", "undone", "reworded", "erased")
"""The reasons that stop old evidence at the gate. The superseded simply lose in their lineage."""


def tombstones(db: Database, lineages: list[int] | None = None) -> list[Tombstone]:
    """Every wording that has ended, superseded and resolved ones included."""
    within = "" if lineages is None else "AND lineage IN (:ids)"
    rows = db.all(
        f"SELECT {', '.join(Tombstone._fields)} FROM tombstones WHERE profile = :p {within}",
        ids=lineages,
    )
    return [Tombstone._make(row) for row in rows]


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
