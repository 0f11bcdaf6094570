"""Operations: the ledger's only truth. They are appended, and never changed.

| kind | on | meaning |
|---|---|---|
| assert | a fact | it was said, written, reported or proposed; `data` holds its traits |
| reword | a fact | new wording by code or a model; the evidence still holds |
| move, level | a fact | new `target`, `topic`, `project` or `persona`; new `level` |
| retire, resolve, forget | a fact | it ended, unless said again later; `by` is its successor |
| approve, discard, archive | a fact | the review of its pending assertions |
| erase | a fact | its texts were emptied; never switched off |
| place, remove | a block | its `doc`, `position`, `lineage` and source text; its end |
| hide | turns | `first` to `last`, perhaps of one `project` or `session`, leave Dream and prompts |
| off | an operation | switches `target` off, for as long as it is live itself |
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from citemem.store.database import Database

VERSION = 1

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


def load_ops(db: Database, where: str = "1 = 1", /, **params: Any) -> list[Op]:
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
