"""The `ops` and `texts` tables. Operations are appended, and all state is their replay.

| kind | on | meaning |
|---|---|---|
| assert | a fact | it was said, written, reported or proposed; `data` holds its traits |
| reword | a fact | new wording by code or a model; the evidence still holds |
| move, level | a fact | new `target`, `topic`, `project` or `persona`; new `level` |
| expire | a fact | a person chose its `valid_until`, or that it has none |
| retire, resolve, forget | a fact | it ended, unless said again later; `by` is its successor |
| approve, discard, archive | a fact | the review of its pending assertions |
| erase | a fact | its texts were emptied; never switched off |
| place, remove | a block | its `doc`, `position`, `lineage` and source text; its end |
| hide | turns | `first` to `last`, perhaps of one `project` or `session`, leave Dream and prompts |
| off | an operation | switches `target` off, for as long as it is live itself |
"""

import json
from collections.abc import Iterable, Mapping, Sequence

from citemem.quick_typing import Any, NamedTuple
from citemem.store.database import Database, Row
from citemem.store.table import Table, matching
from citemem.store.workspace import Workspace

VERSION = 1

OPS = Table("ops", labels={"data": ["topic", "speaker", "files"]}, codes=["kind"])
TEXTS = Table("texts", text=["body"], codes=["hash"])

_SELECT = (
    "SELECT o.id, o.seq, o.kind, o.lineage, o.block, o.fact, o.target, o.said, o.data, "
    "t.body, t.hash, o.live FROM ops o "
    "LEFT JOIN texts t ON t.profile = o.profile AND t.id = o.text WHERE o.profile = :p"
)


class Op(NamedTuple):
    id: int
    seq: int
    kind: str
    lineage: int | None
    block: int | None
    fact: int | None
    target: int | None
    said: int | None
    data: dict[str, Any]
    text: str | None
    hash: str | None
    live: bool
    """As cached. Replay works it out afresh."""


class Citation(NamedTuple):
    turn: int
    start: int
    stop: int


def find_ops(db: Database, /, **match: Any) -> list[Op]:
    """The operations whose columns match, oldest first."""
    return _ops_where(db, matching(match, "o."), **match)


def ops_with_text(db: Database) -> list[Op]:
    return _ops_where(db, "o.text IS NOT NULL")


def ops_by_tools(db: Database) -> list[Op]:
    """The operations on facts that name the session in which an agent's tool made them."""
    return _ops_where(db, "o.fact IS NOT NULL AND o.data LIKE :mark", mark='%"session":%')


def assertions_with_metadata(db: Database, /, **match: Any) -> list[Op]:
    where = f"{matching(match, 'o.')} AND o.data LIKE :mark"
    return _ops_where(db, where, mark='%"metadata":[%', **match)


def _ops_where(db: Database, where: str, /, **params: Any) -> list[Op]:
    """The operations that meet a condition on `o`, oldest first."""
    ops = [
        Op._make((*row[:8], json.loads(row[8]), row[9], row[10], bool(row[11])))
        for row in db.all(f"{_SELECT} AND {where}", **params)
    ]
    # Sorted here, as ORDER BY would tempt the planner to walk the whole primary key.
    return sorted(ops, key=lambda op: op.id)


def switched_off(ops: Sequence[Op]) -> dict[int, Op]:
    """Each operation that is not live, and the `off` that keeps it so.

    An `off` is newer than its target, so one pass from the newest settles undo, redo and beyond.
    """
    off: dict[int, Op] = {}
    for op in reversed(ops):
        if op.target is not None and op.id not in off:
            off.setdefault(op.target, op)
    return off


def grouped(ops: Iterable[Op], field: str) -> dict[int, list[Op]]:
    """Operations by their `lineage`, `block` or `fact`, leaving out those with none."""
    groups: dict[int, list[Op]] = {}
    for op in ops:
        if (key := getattr(op, field)) is not None:
            groups.setdefault(key, []).append(op)
    return groups


def subjects_between(db: Database, low: int, high: int) -> tuple[set[int], set[int]]:
    """The lineages and the blocks that changed after one change, up to and including another."""
    rows = db.all(
        "SELECT lineage, block FROM ops WHERE profile = :p AND seq > :low AND seq <= :high",
        low=low,
        high=high,
    )
    return {row[0] for row in rows} - {None}, {row[1] for row in rows} - {None}


def owners_touched(db: Database, seqs: list[int]) -> dict[int, list[tuple[str | None, str | None]]]:
    """For each of these changes, the projects and personas of the facts that it touched."""
    found: dict[int, list[tuple[str | None, str | None]]] = {}
    for seq, project, persona in db.all(
        "SELECT DISTINCT o.seq, f.project, f.persona FROM ops o "
        "LEFT JOIN facts f ON f.profile = o.profile AND f.id = o.fact "
        "WHERE o.profile = :p AND o.seq IN (:seqs) AND o.fact IS NOT NULL",
        seqs=seqs,
    ):
        found.setdefault(seq, []).append((project, persona))
    return found


def lineages_after(db: Database, op_id: int) -> list[int]:
    """The lineages that later operations touch."""
    ask = "SELECT lineage FROM ops WHERE profile = :p AND id > :after"
    return list(set(db.column(ask, after=op_id)) - {None})


def contested_lineages(db: Database, seq: int) -> list[int]:
    """The lineages that a change touches and that hold more than one fact."""
    return db.column(
        "SELECT DISTINCT o.lineage FROM ops o WHERE o.profile = :p AND o.seq = :seq AND EXISTS "
        "(SELECT 1 FROM ops e WHERE e.profile = o.profile AND e.lineage = o.lineage "
        "AND e.fact <> o.fact)",
        seq=seq,
    )


def seq_before_latest(db: Database, count: int) -> int:
    """The change that holds the operation before the latest `count`, or 0 if there is none."""
    ask = "SELECT seq FROM ops WHERE profile = :p ORDER BY id DESC LIMIT 1 OFFSET :count"
    return int(db.value(ask, count=count) or 0)


def fact_ops_of(db: Database, seq: int, limit: int) -> list[Row]:
    """A change's operations on facts, each with the fact's `text` and whether it `opens` it."""
    return db.all(
        "SELECT o.kind, o.fact, o.data, o.target, COALESCE(t.body, f.text, '') AS text, "
        "(SELECT MIN(e.id) FROM ops e WHERE e.profile = o.profile AND e.lineage = o.lineage "
        "AND e.fact = o.fact) = o.id AS opens FROM ops o "
        "LEFT JOIN texts t ON t.profile = o.profile AND t.id = o.text "
        "LEFT JOIN facts f ON f.profile = o.profile AND f.id = o.fact "
        "WHERE o.profile = :p AND o.seq = :seq AND o.fact IS NOT NULL ORDER BY o.seq, o.id "
        "LIMIT :limit",
        seq=seq,
        limit=limit,
    )


def append_op(
    ws: Workspace, text: str | None, data: Mapping[str, Any], **columns: int | str | None
) -> int:
    """Add an operation inside the caller's transaction, and give its number."""
    # An operation has at most one text, so the two share a number.
    op_id = ws.db.next_id("op")
    if text is not None:
        ws.db.insert("texts", {"id": op_id, "hash": ws.digest(text), "body": text})
    own = {"id": op_id, "version": VERSION, "text": None if text is None else op_id}
    ws.db.insert("ops", {**own, "data": _as_json(data), **columns})
    return op_id


def store_liveness(db: Database, ops: Sequence[Op]) -> dict[int, Op]:
    """Bring these operations' `live` column up to date, and give those that are switched off."""
    off = switched_off(ops)
    stale = [{"id": op.id, "live": int(not op.live)} for op in ops if op.live == (op.id in off)]
    if stale:
        db.many("UPDATE ops SET live = :live WHERE profile = :p AND id = :id", stale)
    return off


def set_texts(db: Database, bodies: Mapping[int, str]) -> None:
    """Overwrite operations' texts. The hashes stay, so that an old copy is still recognised."""
    db.many(
        "UPDATE texts SET body = :body WHERE profile = :p AND id = :id",
        [{"id": number, "body": body} for number, body in bodies.items()],
    )


def empty_texts(db: Database, /, **match: Any) -> None:
    """Empty the texts of the operations that match, or with no match every text."""
    chosen = {"id": OPS.column(db, "id", **match)} if match else {}
    TEXTS.update(db, {"body": ""}, **chosen)


def relabel(db: Database, op: Op, labels: dict[str, str]) -> None:
    if op.data | labels != op.data:
        OPS.update(db, {"data": _as_json(op.data | labels)}, id=op.id)


def facts_worded(db: Database, digest: str) -> set[int]:
    """The facts that have ever had a text with this hash."""
    return OPS.distinct(db, "fact", id=TEXTS.column(db, "id", hash=digest))


def renumber_op(db: Database, old: int, **subject: int) -> int:
    """Put an operation after all others of its `lineage` or `block`, and give its new number."""
    new = db.next_id("op")
    has_text = TEXTS.update(db, {"id": new}, id=old)
    OPS.update(db, {"id": new, "text": new if has_text else None}, id=old)
    OPS.update(db, {"target": new}, target=old, **subject)
    return new


def join_subjects(
    db: Database, column: str, kept: int, dropped: int, keys: Sequence[str]
) -> list[Op]:
    """Give one `fact` or `lineage` the operations of another, and its place under these keys.

    Return the operations whose data may have changed.
    """
    OPS.update(db, {column: kept}, **{column: dropped})
    found = _ops_where(db, "o.data LIKE :number", number=f"%{dropped}%")
    naming = [op for op in found if op.data.keys() & keys]
    for op in naming:
        for key in op.data.keys() & keys:
            if isinstance(value := op.data[key], list):
                op.data[key] = [kept if number == dropped else number for number in value]
            elif value == dropped:
                op.data[key] = kept
        OPS.update(db, {"data": _as_json(op.data)}, id=op.id)
    return naming


def count_broken_ops(db: Database) -> dict[str, int]:
    """How many operations point to a row that is missing, by what is wrong."""
    lacking = "SELECT COUNT(*) FROM ops o WHERE o.profile = :p AND NOT EXISTS (SELECT 1 FROM"
    return {
        "operations have no text": db.value(
            f"{lacking} texts t WHERE t.profile = :p AND t.id = o.text) AND o.text IS NOT NULL"
        ),
        "operations belong to no change": db.value(
            f"{lacking} changes c WHERE c.profile = :p AND c.seq = o.seq)"
        ),
    }


def _as_json(data: Mapping[str, Any]) -> str:
    return json.dumps(data, separators=(",", ":"))


def only_changed_by(db: Database, actor: str) -> set[int]:
    """The facts whose every operation is this actor's."""
    return set(
        db.column(
            "SELECT o.fact FROM ops o JOIN changes c ON c.profile = o.profile AND c.seq = o.seq "
            "WHERE o.profile = :p AND o.fact IS NOT NULL GROUP BY o.fact "
            "HAVING MIN(c.actor) = :actor AND MAX(c.actor) = :actor",
            actor=actor,
        )
    )
