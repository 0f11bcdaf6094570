"""The `facts` table, which holds each fact as replay last gave it.

Hooks read facts without their metadata, so its modules are imported only where it is read.
"""

import sys
from collections.abc import Iterable, Mapping, Sequence

from citemem import records
from citemem.errors import InputError, NotFoundError
from citemem.ledger.evidence import evidence_of
from citemem.ledger.replay import NOTE_KINDS, FactRow
from citemem.quick_typing import Any
from citemem.records import STATUSES, Metadata
from citemem.store.database import Database, Row
from citemem.store.table import Table
from citemem.store.workspace import Workspace
from citemem.text.times import maybe_from_micros

FACTS = Table(
    "facts",
    copies=["text", "topic", "speaker"],
    codes=[
        *("status", "doc", "target", "kind", "project", "persona", "level", "basis", "reason"),
        *("replaces", "slot", "slot_value", "hash"),
    ],
)

_IN_SCOPE = "(project IS NULL OR project = :project) AND (persona IS NULL OR persona = :persona)"
"""What is global, or belongs to this project or persona. Bind it with `scope`."""

_SELECT = f"SELECT {', '.join(FactRow._fields)} FROM facts WHERE profile = :p"


def scope(ws: Workspace) -> dict[str, str]:
    return {"project": ws.project or "", "persona": ws.persona or ""}


def replace_facts(db: Database, rows: Iterable[FactRow], /, **match: Any) -> None:
    """Put replayed rows in the place of those that match."""
    FACTS.delete(db, **match)
    db.insert("facts", *(row._asdict() for row in rows))


def find_facts(db: Database, /, **match: Any) -> list[FactRow]:
    """The facts whose columns match, by number."""
    # Sorted here, as ORDER BY would tempt the planner to walk the whole primary key.
    return sorted(map(FactRow._make, FACTS.rows(db, FactRow._fields, **match)))


def _facts_where(db: Database, where: str, /, **params: Any) -> list[FactRow]:
    """The rows that meet a condition, which may end in ORDER BY and LIMIT."""
    return [FactRow._make(row) for row in db.all(f"{_SELECT} AND {where}", **params)]


def fact_row(db: Database, fact_id: int) -> FactRow:
    if isinstance(fact_id, bool) or not isinstance(fact_id, int):
        raise InputError(f"{fact_id!r} is not a fact's number. Pass a whole number, such as 12.")
    rows = find_facts(db, id=fact_id) if 0 < fact_id <= sys.maxsize else []
    if not rows and 0 < fact_id <= sys.maxsize:
        rows = find_facts(db, id=current_number(db, fact_id))
    if not rows:
        raise NotFoundError(f"There is no fact #{fact_id}. `citemem list` shows the numbers.")
    return rows[0]


def redirect_number(db: Database, dropped: int, kept: int) -> None:
    """Two facts have become one, and the number that a person saw must still lead to it."""
    db.set_mark(f"joined.{dropped}", kept)


def current_number(db: Database, fact_id: int) -> int:
    while (kept := int(db.mark(f"joined.{fact_id}") or fact_id)) < fact_id:
        fact_id = kept
    return fact_id


def get_fact(db: Database, fact_id: int) -> "records.Fact":
    return with_evidence(db, [fact_row(db, fact_id)])[0]


def select_facts(
    ws: Workspace,
    status: str | None = "active",
    *,
    everywhere: bool = False,
    where: Metadata | None = None,
    after: int = 0,
    limit: int = sys.maxsize,
) -> list[FactRow]:
    """Facts by number. No status means any that exists: not those undone or erased."""
    from citemem.ledger.fact_metadata import facts_matching
    from citemem.store.metadata import read_filter

    if status is not None and status not in STATUSES:
        raise InputError(f"{status!r} is not a status. Use one of {', '.join(STATUSES)}.")
    which = "status = :status" if status else "status NOT IN ('undone', 'erased')"
    tests = [which] if everywhere else [which, _IN_SCOPE]
    labelled = read_filter(ws.db, where)
    if labelled:
        tests.append("id IN (:ids)")
    return _facts_where(
        ws.db,
        f"{' AND '.join(tests)} AND id > :after ORDER BY id LIMIT :limit",
        status=status,
        ids=facts_matching(ws.db, labelled) if labelled else [],
        after=after,
        limit=limit,
        **scope(ws),
    )


def count_facts(db: Database) -> dict[str, int]:
    """How many facts have each status, in all projects."""
    rows = db.all("SELECT status, COUNT(*) FROM facts WHERE profile = :p GROUP BY status")
    return dict(map(tuple, rows))


def active_facts_in(db: Database, project: str | None, persona: str | None) -> list[FactRow]:
    where = f"status = 'active' AND {_IN_SCOPE}"
    return _facts_where(db, where, project=project or "", persona=persona or "")


def foremost_facts(
    ws: Workspace, most: int, half_lives: Mapping[str, float]
) -> tuple[list[FactRow], int]:
    """The facts in scope that most deserve a place in every prompt, and how many hold in all.

    They are ranked in SQL, so that thousands are never loaded to choose a hundred. What shapes
    every reply comes before what a query could fetch. `half_lives` are microseconds, by level.
    """
    half_life = " ".join(f"WHEN '{level}' THEN {age:.1f}" for level, age in half_lives.items())
    priority = f"""(
        CASE level WHEN 'seared' THEN 100 WHEN 'vivid' THEN 3 WHEN 'faint' THEN -3 ELSE 0 END
        + CASE basis WHEN 'written' THEN 0.5 WHEN 'reported' THEN -1 ELSE 0 END
        + 1 / (1 + (:newest - CASE WHEN said > 0 THEN said ELSE 0 END)
            / CASE level {half_life} ELSE 1.0 END)
        + 0.75 * sources / (sources + 2)
        + CASE WHEN target = 'soul' OR kind = 'preference' THEN 0.75 ELSE 0 END
        + CASE WHEN project IS NULL THEN 0 ELSE 0.25 END
        - CASE WHEN kind <> 'skill' AND (basis = 'inferred' OR kind IN {NOTE_KINDS})
            THEN 10 ELSE 0 END
    )"""
    holding = (
        f"FROM facts WHERE profile = :p AND status = 'active' AND {_IN_SCOPE} "
        "AND (valid_until IS NULL OR valid_until >= :now)"
    )
    here = {"now": ws.now(), **scope(ws)}
    count, newest = ws.db.one(f"SELECT COUNT(*), MAX(said) {holding}", **here)
    ask = f"SELECT id {holding} ORDER BY {priority} DESC, id DESC LIMIT :most"
    ids = ws.db.column(ask, newest=max(newest or 0, 0), most=min(most, count), **here)
    rows = {row.id: row for row in find_facts(ws.db, id=ids)}
    return [rows[number] for number in ids], count


def searchable_facts(db: Database, ids: list[int]) -> list[Row]:
    """Those of these facts that have a text, as search shows them."""
    columns = ["id", "text", "said AS at", "speaker", "project", "status", "lineage"]
    return [row for row in FACTS.rows(db, columns, id=ids) if row["text"]]


def proposals_untouched_since(db: Database, moment: int) -> list[FactRow]:
    changed_at = "SELECT at FROM changes c WHERE c.profile = :p AND c.seq = facts.changed"
    return _facts_where(db, f"status = 'pending' AND ({changed_at}) < :moment", moment=moment)


def ids_out_of_scope(ws: Workspace) -> list[int]:
    """The facts of other projects and personas."""
    return ws.db.column(
        f"SELECT id FROM facts WHERE profile = :p AND NOT ({_IN_SCOPE})", **scope(ws)
    )


def successor_of(ws: Workspace, fact_id: int, lineage: int) -> int | None:
    """The active fact in scope that has taken an ended one's place."""
    found: int | None = ws.db.value(
        "SELECT id FROM facts WHERE profile = :p AND status = 'active' AND (lineage = :lineage "
        "OR id IN (SELECT superseded_by FROM facts WHERE profile = :p AND id = :id)) "
        f"AND {_IN_SCOPE}",
        lineage=lineage,
        id=fact_id,
        **scope(ws),
    )
    return found


def facts_changed_after(db: Database, seq: int, about: int = sys.maxsize) -> list[FactRow]:
    """The facts that later changes left: `about` as many, rounded up to whole changes."""
    return _facts_where(
        db,
        "changed IN (SELECT changed FROM facts WHERE profile = :p AND changed > :after "
        "ORDER BY changed LIMIT :about)",
        after=seq,
        about=about,
    )


def newly_active_facts(ws: Workspace, seq: int, most: int) -> list[FactRow]:
    """The active facts in scope that changed after a change, newest first."""
    where = f"changed > :seq AND status = 'active' AND {_IN_SCOPE}"
    order = "ORDER BY changed DESC, id LIMIT :most"
    return _facts_where(ws.db, f"{where} {order}", seq=seq, most=most, **scope(ws))


def facts_deleted_by_hand(db: Database) -> list[FactRow]:
    """The facts whose lines an edit removed, and whose place is still empty."""
    return _facts_where(
        db,
        "status = 'forgotten' "
        "AND changed IN (SELECT seq FROM changes WHERE profile = :p AND cause LIKE :edit) "
        "AND lineage NOT IN "
        "(SELECT lineage FROM facts WHERE profile = :p AND status = 'active') ORDER BY id",
        edit="edit %",
    )


def last_changed_by_file(db: Database) -> dict[str, int]:
    """When the facts of each file last changed."""
    rows = db.all(
        "SELECT f.doc, MAX(c.at) FROM facts f JOIN changes c "
        "ON c.profile = f.profile AND c.seq = f.changed WHERE f.profile = :p "
        "AND f.status <> 'pending' GROUP BY f.doc"
    )
    return dict(map(tuple, rows))


def first_changes(db: Database, doc: str, hashes: list[str]) -> list[tuple[int, str]]:
    """The number and cause of the change that first brought each of these texts to a file."""
    rows = db.all(
        "SELECT f.hash, c.seq, c.cause FROM facts f "
        "JOIN ops o ON o.profile = f.profile AND o.lineage = f.lineage AND o.fact = f.id "
        "JOIN changes c ON c.profile = o.profile AND c.seq = o.seq "
        "WHERE f.profile = :p AND f.doc = :doc AND f.hash IN (:hashes) ORDER BY c.seq DESC",
        doc=doc,
        hashes=hashes,
    )
    return list({digest: (seq, cause) for digest, seq, cause in rows}.values())


def with_evidence(db: Database, rows: Sequence[FactRow]) -> "list[records.Fact]":
    """The facts in full, with their evidence and metadata."""
    from citemem.ledger.fact_metadata import metadata_of_facts

    cited, labels = evidence_of(db, rows), metadata_of_facts(db, rows)
    return [fact_from(row, cited.get(row.id, ()), labels.get(row.id)) for row in rows]


def chosen_end(row: FactRow, now: int) -> int | None:
    """The expiry that a new wording keeps. One read from the old words goes with them."""
    return row.valid_until if row.basis == "written" and (row.valid_until or 0) >= now else None


def replaced_ids(row: FactRow) -> tuple[int, ...]:
    """The facts that approving this pending one would retire."""
    return tuple(int(number) for number in row.replaces.split(",") if number)


def fact_from(
    row: FactRow, evidence: "Sequence[records.Evidence]" = (), metadata: Metadata | None = None
) -> "records.Fact":
    return records.Fact(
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
        metadata=dict(metadata or {}),
    )
