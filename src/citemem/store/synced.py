"""The `synced` and `sync_files` tables: what travels between computers, and which file holds it."""

import json
from collections.abc import Iterable, Mapping

from citemem.quick_typing import Any, NamedTuple
from citemem.store.database import Database, Row
from citemem.store.table import Table, matching

SYNCED = Table("synced", codes=["uid", "kind", "doc", "extra"])
SYNC_FILES = Table("sync_files", codes=["path", "state", "stat", "seal"])

FOLDER = "sync.folder"
"""The mark that holds the folder's path, while the profile is joined to one."""
LAST_TRIED = "sync.tried"

UNSENT, HELD = 0, -1
"""The `file` of a record that is yet to be written, and of one that an exclusion keeps here."""

_PAUSE = 60_000_000


class Link(NamedTuple):
    """Ties a record's `uid`, which is the same everywhere, to the row `id` of the table `kind`.

    A record with no row of its own has the id 0, and stands whole in `extra`.
    """

    uid: str
    kind: str
    id: int = 0
    stamp: int | None = None
    """Operations are replayed in the order of their stamps, and then of their uids."""
    doc: str | None = None
    """The file of an operation on a block."""
    head: int = 0
    """Whether no later operation on the same lineage or file has followed this one."""
    received: int = 0
    edits: int = 0
    """Raised whenever words leave the row. A file that holds a lower number is replaced."""
    altered: int = 0
    file: int = UNSENT
    extra: Mapping[str, Any] = {}


class SyncFile(NamedTuple):
    """`state` is `taken`, `waiting` for other files, `unreadable`, `spent` or `deleted`."""

    id: int
    path: str
    state: str
    stat: str
    seal: str = ""
    records: int = 0


_COLUMNS = ", ".join(f"y.{name}" for name in Link._fields)
_OF_OPS = "ops o CROSS JOIN synced y WHERE y.profile = o.profile AND y.kind = 'ops' AND y.id = o.id"


def is_joined(db: Database) -> bool:
    return db.mark(FOLDER) is not None


def is_sync_due(db: Database, now: int, *, session_ended: bool = False) -> bool:
    if not is_joined(db):
        return False
    return session_ended or abs(now - int(db.mark(LAST_TRIED) or 0)) >= _PAUSE


def find_links(db: Database, /, **match: Any) -> list[Link]:
    return list(map(_link_from, SYNCED.rows(db, Link._fields, **match)))


def links_of_ops(db: Database, /, **match: Any) -> list[Link]:
    """The links of the operations that match, in the order of their numbers."""
    rows = db.all(f"SELECT {_COLUMNS} FROM {_OF_OPS} AND {matching(match, 'o.')}", **match)
    return sorted(map(_link_from, rows), key=lambda link: link.id)


def first_shared_op(db: Database, /, **match: Any) -> str | None:
    """The uid of the earliest matching operation that other computers may have."""
    ask = f"SELECT y.uid FROM {_OF_OPS} AND {matching(match, 'o.')} AND y.file <> {HELD}"
    found: str | None = db.value(f"{ask} ORDER BY y.stamp, y.uid LIMIT 1", **match)
    return found


def last_shared_turn(db: Database, session: int, before: int) -> str | None:
    """The uid of a session's latest earlier turn that other computers may have."""
    found: str | None = db.value(
        "SELECT y.uid FROM turns t INDEXED BY turns_by_session CROSS JOIN synced y "
        "WHERE t.profile = :p AND t.session = :session AND t.id < :before AND y.profile = :p "
        f"AND y.kind = 'turns' AND y.id = t.id AND y.file <> {HELD} ORDER BY t.id DESC LIMIT 1",
        session=session,
        before=before,
    )
    return found


def last_stamp(db: Database, received: int = 0) -> int:
    """Of any operation, or only of those that were `received`."""
    ask = (
        "SELECT stamp FROM synced WHERE profile = :p AND stamp IS NOT NULL "
        "AND received >= :received ORDER BY stamp DESC LIMIT 1"
    )
    return int(db.value(ask, received=received) or 0)


def has_received_after(db: Database, seq: int, kind: str) -> bool:
    """Whether a later change holds an operation of this kind from another computer."""
    ask = f"SELECT 1 FROM {_OF_OPS} AND o.profile = :p AND o.seq > :seq AND o.kind = :kind"
    return SYNCED.exists(db) and bool(
        db.one(f"{ask} AND y.received = 1 LIMIT 1", seq=seq, kind=kind)
    )


def links_with_tie(db: Database, name: str) -> list[Link]:
    ask = f"SELECT {_COLUMNS} FROM synced y WHERE y.profile = :p AND y.kind = 'ops'"
    return list(map(_link_from, db.all(f"{ask} AND y.extra LIKE :tie", tie=f'%"{name}":%')))


def add_links(db: Database, links: Iterable[Link]) -> None:
    db.insert("synced", *(link._asdict() | {"extra": json.dumps(link.extra)} for link in links))


def change_links(db: Database, values: Mapping[str, Any], /, **match: Any) -> None:
    extra = {"extra": json.dumps(values["extra"])} if "extra" in values else {}
    SYNCED.update(db, {**values, **extra}, **match)


def remove_links(db: Database, /, **match: Any) -> None:
    SYNCED.delete(db, **match)


def count_edits(db: Database) -> int:
    """Make each altered record a new version that is yet to be sent, and give how many."""
    if not db.one("SELECT 1 FROM synced WHERE profile = :p AND altered = 1 LIMIT 1"):
        return 0
    return db.run(
        "UPDATE synced SET altered = 0, edits = edits + 1, "
        f"file = CASE file WHEN {HELD} THEN {HELD} ELSE {UNSENT} END "
        "WHERE profile = :p AND altered = 1"
    )


def edited_records(db: Database) -> dict[str, int]:
    rows = db.all("SELECT uid, edits FROM synced WHERE profile = :p AND edits > 0")
    return dict(map(tuple, rows))


def unsend_all(db: Database) -> None:
    """Forget what any folder holds."""
    db.run(f"UPDATE synced SET file = {UNSENT} WHERE profile = :p AND file > {UNSENT}")
    SYNC_FILES.delete(db)


def find_files(db: Database, /, **match: Any) -> list[SyncFile]:
    return sorted(map(SyncFile._make, SYNC_FILES.rows(db, SyncFile._fields, **match)))


def save_file(db: Database, file: SyncFile) -> None:
    with db.transaction():
        SYNC_FILES.delete(db, path=file.path)
        db.insert("sync_files", file._asdict())


def release_files(db: Database, ids: list[int], state: str | None) -> None:
    """Have these files' records sent again. With no `state`, the files are forgotten."""
    if ids:
        with db.transaction():
            SYNCED.update(db, {"file": UNSENT}, file=ids)
            if state:
                SYNC_FILES.update(db, {"state": state}, id=ids)
            else:
                SYNC_FILES.delete(db, id=ids)


def _link_from(row: Row) -> Link:
    return Link._make((*row[:-1], json.loads(row[-1])))
