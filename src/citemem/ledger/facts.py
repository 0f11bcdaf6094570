"""Reading facts and their evidence."""

import sys
from collections.abc import Sequence
from typing import Any

from citemem.errors import InputError, NotFoundError
from citemem.ledger.replay import FactRow
from citemem.records import STATUSES, Evidence, Fact
from citemem.store.database import Database
from citemem.store.workspace import Workspace
from citemem.text.times import maybe_from_micros

IN_SCOPE = "(project IS NULL OR project = :project) AND (persona IS NULL OR persona = :persona)"
"""What is global, or belongs to this project or persona. Bind it with `scope`."""

_SELECT = f"SELECT {', '.join(FactRow._fields)} FROM facts WHERE profile = :p"


def scope(ws: Workspace) -> dict[str, str]:
    return {"project": ws.project or "", "persona": ws.persona or ""}


def fact_rows(db: Database, where: str = "1 = 1", /, **params: Any) -> list[FactRow]:
    """The rows that meet a condition, which may end in ORDER BY and LIMIT."""
    return [FactRow._make(row) for row in db.all(f"{_SELECT} AND {where}", **params)]


def fact_row(db: Database, fact_id: int) -> FactRow:
    if isinstance(fact_id, bool) or not isinstance(fact_id, int):
        raise InputError(f"{fact_id!r} is not a fact's number. Pass a whole number, such as 12.")
    rows = fact_rows(db, "id = :id", id=fact_id) if 0 < fact_id <= sys.maxsize else []
    if not rows:
        raise NotFoundError(f"There is no fact #{fact_id}. `citemem list` shows the numbers.")
    return rows[0]


def get_fact(db: Database, fact_id: int) -> Fact:
    return with_evidence(db, [fact_row(db, fact_id)])[0]


def select_facts(
    ws: Workspace,
    status: str | None = "active",
    *,
    everywhere: bool = False,
    after: int = 0,
    limit: int = sys.maxsize,
) -> list[FactRow]:
    """Facts by number. No status means any that exists: not those undone or erased."""
    if status is not None and status not in STATUSES:
        raise InputError(f"{status!r} is not a status. Use one of {', '.join(STATUSES)}.")
    which = "status = :status" if status else "status NOT IN ('undone', 'erased')"
    where = "1 = 1" if everywhere else IN_SCOPE
    return fact_rows(
        ws.db,
        f"{which} AND {where} AND id > :after ORDER BY id LIMIT :limit",
        status=status,
        after=after,
        limit=limit,
        **scope(ws),
    )


def count_facts(db: Database) -> dict[str, int]:
    """How many facts have each status, in all projects."""
    rows = db.all("SELECT status, COUNT(*) FROM facts WHERE profile = :p GROUP BY status")
    return dict(map(tuple, rows))


def with_evidence(db: Database, rows: Sequence[FactRow]) -> list[Fact]:
    cited = evidence_of(db, rows)
    return [fact_from(row, cited.get(row.id, ())) for row in rows]


def evidence_of(
    db: Database, rows: Sequence[FactRow], *, earlier: bool = False
) -> dict[int, list[Evidence]]:
    """Each fact's evidence, oldest first; or what it had before a person reworded it."""
    since = {row.id: row.since_op for row in rows}
    found: dict[int, dict[Evidence, None]] = {}
    spans = db.all(
        "SELECT o.fact, o.id AS op, e.turn, e.start, e.stop, t.at, t.utc_offset, t.speaker, "
        "s.name, s.host, SUBSTR(t.text, CAST(e.start + 1 AS INTEGER), "
        "CAST(e.stop - e.start AS INTEGER)) AS quote FROM ops o "
        "JOIN evidence e ON e.profile = o.profile AND e.op = o.id "
        "JOIN turns t ON t.profile = e.profile AND t.id = e.turn "
        "JOIN sessions s ON s.profile = t.profile AND s.id = t.session "
        "WHERE o.profile = :p AND o.lineage IN (:lineages) AND o.kind = 'assert' AND o.live = 1",
        lineages=list({row.lineage for row in rows}),
    )
    for span in sorted(spans, key=lambda span: (span["at"] or 0, span["turn"], span["start"])):
        if span["fact"] in since and (span["op"] < since[span["fact"]]) == earlier:
            evidence = Evidence(
                span["turn"],
                span["start"],
                span["stop"],
                span["quote"],
                span["name"],
                maybe_from_micros(span["at"], span["utc_offset"]),
                span["speaker"],
                span["host"] or None,
            )
            found.setdefault(span["fact"], {})[evidence] = None
    return {fact_id: list(spans) for fact_id, spans in found.items()}


def replaced_ids(row: FactRow) -> tuple[int, ...]:
    """The facts that approving this pending one would retire."""
    return tuple(int(number) for number in row.replaces.split(",") if number)


def fact_from(row: FactRow, evidence: Sequence[Evidence] = ()) -> Fact:
    return Fact(
        id=row.id,
        text=row.text,
        target=row.target,
        kind=row.kind,
        topic=row.topic,
        level=row.level,
        basis=row.basis,
        status=row.status,
        said=maybe_from_micros(row.said),
        evidence=tuple(evidence),
        project=row.project,
        persona=row.persona,
        speaker=row.speaker,
        valid_from=maybe_from_micros(row.valid_from),
        valid_until=maybe_from_micros(row.valid_until),
        superseded_by=row.superseded_by,
        reason=row.reason,
        replaces=replaced_ids(row),
    )
