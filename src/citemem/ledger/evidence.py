"""The `evidence` table: the spans of turns that each operation cites."""

import sys
from collections.abc import Iterable, Iterator, Sequence

from citemem import records
from citemem.ledger.ops import Citation
from citemem.ledger.replay import FactRow
from citemem.quick_typing import Any
from citemem.store.database import Database, Row
from citemem.store.table import Table, matching
from citemem.text.times import maybe_from_micros
from citemem.text.words import Span

EVIDENCE = Table("evidence")

_CITED_TURNS = (
    "ops o JOIN evidence e ON e.profile = o.profile AND e.op = o.id "
    "JOIN turns t ON t.profile = e.profile AND t.id = e.turn"
)


def add_evidence(db: Database, op_id: int, citations: Iterable[Citation]) -> None:
    db.insert("evidence", *({"op": op_id, **span._asdict()} for span in set(citations)))


def move_evidence(db: Database, old_op: int, new_op: int) -> None:
    EVIDENCE.update(db, {"op": new_op}, op=old_op)


def remove_evidence(db: Database, turn_ids: list[int]) -> None:
    EVIDENCE.delete(db, turn=turn_ids)


def evidence_of(
    db: Database, rows: Sequence[FactRow], *, earlier: bool = False
) -> "dict[int, list[records.Evidence]]":
    """Each fact's evidence, oldest first; or what it had before a person reworded it."""
    since = {row.id: row.since_op for row in rows}
    found: dict[int, dict[records.Evidence, None]] = {}
    for fact, op, evidence in quotes(
        db, lineage=list({row.lineage for row in rows}), kind="assert", live=1
    ):
        if fact in since and (op < since[fact]) == earlier:
            found.setdefault(fact, {})[evidence] = None
    return {fact_id: list(spans) for fact_id, spans in found.items()}


def quotes(db: Database, /, **match: Any) -> "Iterator[tuple[int, int, records.Evidence]]":
    """What the matching operations cite, oldest first, each with its fact and operation."""
    spans = db.all(
        "SELECT o.fact, o.id AS op, e.turn, e.start, e.stop, t.at, t.utc_offset, t.speaker, "
        "t.role, s.name, s.host, SUBSTR(t.text, CAST(e.start + 1 AS INTEGER), "
        f"CAST(e.stop - e.start AS INTEGER)) AS quote FROM {_CITED_TURNS} "
        "JOIN sessions s ON s.profile = t.profile AND s.id = t.session "
        f"WHERE {matching(match, 'o.')}",
        **match,
    )
    for span in sorted(spans, key=lambda span: (span["at"] or 0, span["turn"], span["start"])):
        evidence = records.Evidence(
            span["turn"],
            span["start"],
            span["stop"],
            span["quote"],
            span["name"],
            maybe_from_micros(span["at"], span["utc_offset"]),
            "assistant" if span["role"] == "assistant" else span["speaker"],
            span["host"] or None,
        )
        yield span["fact"], span["op"], evidence


def cited_metadata(db: Database, /, **match: Any) -> list[Row]:
    """Pairs of a fact and the set of metadata of a turn that a matching assertion cites."""
    return db.all(
        f"SELECT o.fact, t.metadata FROM {_CITED_TURNS} WHERE {matching(match, 'o.')} "
        "AND o.kind = 'assert' AND t.metadata IS NOT NULL",
        **match,
    )


def facts_citing(db: Database, turns: list[int]) -> list[int]:
    """The facts that have a live assertion which cites any of these turns."""
    return db.column(
        f"SELECT DISTINCT o.fact FROM {_CITED_TURNS} WHERE e.profile = :p AND e.turn IN (:turns) "
        "AND o.kind = 'assert' AND o.live = 1",
        turns=turns,
    )


def ops_citing(
    db: Database, sessions: list[int], first: int = 0, last: int = sys.maxsize
) -> list[int]:
    """The operations that cite these sessions' turns, from the `first` to the `last`."""
    return db.column(
        "SELECT e.op FROM turns t JOIN evidence e ON e.profile = t.profile AND e.turn = t.id "
        "WHERE t.profile = :p AND t.session IN (:sessions) AND t.id BETWEEN :first AND :last",
        sessions=sessions,
        first=first,
        last=last,
    )


def turns_cited_by(db: Database, fact_id: int) -> list[int]:
    """The turns that a fact's live operations cite."""
    return db.column(
        "SELECT e.turn FROM facts f JOIN ops o ON o.profile = f.profile AND o.lineage = f.lineage "
        "JOIN evidence e ON e.profile = o.profile AND e.op = o.id "
        "WHERE f.profile = :p AND f.id = :fact AND o.fact = f.id AND o.live = 1",
        fact=fact_id,
    )


def is_cited_by(db: Database, citation: Citation, fact_id: int) -> bool:
    """Whether any assertion of a fact cites a part of this span."""
    found = db.one(
        "SELECT 1 FROM evidence e JOIN ops o ON o.profile = e.profile AND o.id = e.op "
        "WHERE e.profile = :p AND e.turn = :turn AND e.start < :stop AND e.stop > :start "
        "AND o.fact = :fact AND o.kind = 'assert'",
        fact=fact_id,
        **citation._asdict(),
    )
    return found is not None


def spans_taken_back(
    db: Database, session: int, turns: tuple[int, int], retold: list[int]
) -> list[Span]:
    """The spans of a range of turns that are cited for what has ended, or for `retold` facts.

    A proposal that waits does not count, unless it repeats what has ended or a program sent it.
    """
    rows = db.all(
        "SELECT e.start, e.stop FROM evidence e "
        "JOIN turns t ON t.profile = e.profile AND t.id = e.turn "
        "JOIN ops o ON o.profile = e.profile AND o.id = e.op "
        "JOIN facts f ON f.profile = o.profile AND f.id = o.fact "
        "WHERE e.profile = :p AND e.turn BETWEEN :first AND :last AND t.session = :session "
        "AND f.kind <> 'retraction' AND (o.live = 0 OR o.id < f.since_op OR f.id IN (:retold) "
        "OR f.status NOT IN ('active', 'pending', 'archived') "
        "OR (f.status <> 'active' AND f.reason IN ('tombstone', 'scripted')))",
        first=turns[0],
        last=turns[1],
        session=session,
        retold=retold,
    )
    return [(start, stop) for start, stop in rows]


def count_broken_citations(db: Database) -> int:
    """How many citations lie outside their turns."""
    return int(
        db.value(
            "SELECT COUNT(*) FROM evidence e WHERE e.profile = :p AND NOT EXISTS (SELECT 1 FROM "
            "turns t WHERE t.profile = :p AND t.id = e.turn AND LENGTH(t.text) >= e.stop)"
        )
    )
