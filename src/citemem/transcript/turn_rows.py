"""The `turns` table. `turns.py` checks messages before they are stored here."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from citemem.quick_typing import Any, NamedTuple
from citemem.store.database import Database, Row
from citemem.store.table import Table, matching

TURNS = Table(
    "turns",
    text=["text", "speaker"],
    names={"ref": "a turn's ref"},
    codes=["role", "project", "persona", "dream", "hash"],
)

STEP = "step-"
"""How the ref begins of what an agent said or ran in the middle of a turn."""

_WAITING = "FROM turns WHERE profile = :p AND dream = 'waiting' AND hidden = 0"
_JOINED = (
    "SELECT t.*, s.name AS session_name, s.host FROM turns t "
    "JOIN sessions s ON s.profile = t.profile AND s.id = t.session WHERE t.profile = :p"
)


def add_rows(db: Database, rows: Iterable[Mapping[str, Any]]) -> None:
    db.insert("turns", *rows)


def rewrite(db: Database, turn_id: int, text: str, column: str = "text") -> None:
    """Overwrite a turn's words, as only an erasure may."""
    TURNS.update(db, {column: text}, id=turn_id)


def delete_turns(db: Database, ids: list[int]) -> None:
    TURNS.delete(db, id=ids)


def set_metadata(db: Database, ids: list[int], number: int) -> None:
    TURNS.update(db, {"metadata": number}, id=ids)


def hide_only(db: Database, ids: Collection[int]) -> None:
    """Hide these turns from Dream and prompts, and show all others."""
    db.run("UPDATE turns SET hidden = 0 WHERE profile = :p AND hidden = 1")
    TURNS.update(db, {"hidden": 1}, id=list(ids))


def mark_sessions_read(db: Database, sessions: list[int]) -> None:
    """Take these sessions' turns out of Dream's queue."""
    TURNS.update(db, {"dream": "read"}, session=sessions, dream=["waiting", "aside"])


def with_sessions(db: Database, /, **match: Any) -> list[Row]:
    """The matching rows, each with its `session_name` and `host`, in no particular order."""
    return db.all(f"{_JOINED} AND {matching(match, 't.')}", **match)


def rows_after(db: Database, after: int, limit: int, /, **match: Any) -> list[Row]:
    """The next matching rows in order, each with its `session_name` and `host`."""
    ask = f"{_JOINED} AND {matching(match, 't.')} AND t.id > :after ORDER BY t.id LIMIT :limit"
    return db.all(ask, after=after, limit=limit, **match)


def in_order(
    db: Database, columns: Sequence[str], after: int = 0, /, **match: Any
) -> Iterator[Row]:
    """The `id` and these columns of every later turn that matches, read a page at a time."""
    while rows := TURNS.page(db, columns, after, 500, **match):
        yield from rows
        after = rows[-1]["id"]


def ids_before(db: Database, before: int, most: int, /, **match: Any) -> list[int]:
    """The last `most` matching turns before a given one, newest first."""
    ask = f"SELECT id FROM turns WHERE {matching(match)} AND id < :before ORDER BY id DESC"
    return db.column(f"{ask} LIMIT :most", before=before, most=most, **match)


def ids_between(
    db: Database, first: int, last: int, project: str | None = None, **match: Any
) -> list[int]:
    """The matching turns in a range. The `project` "" means those outside any project."""
    within = "" if project is None else "AND COALESCE(project, '') = :project"
    ask = f"SELECT id FROM turns WHERE {matching(match)} AND id BETWEEN :first AND :last {within}"
    return db.column(ask, first=first, last=last, project=project, **match)


def awaits_reply(db: Database, turn_id: int) -> bool:
    """Whether a session that ends with this turn has had no final reply to its last prompt."""
    rows = TURNS.rows(db, ["role", "ref"], id=turn_id)
    return any(role != "assistant" or (ref or "").startswith(STEP) for role, ref in rows)


def prompts_recorded_since(db: Database, session: int, moment: int, most: int) -> list[int]:
    return db.column(
        "SELECT id FROM turns WHERE profile = :p AND session = :session AND role = 'user' "
        "AND recorded >= :moment ORDER BY id LIMIT :most",
        session=session,
        moment=moment,
        most=most,
    )


def recorded_after(db: Database, moment: int) -> list[int]:
    """The turns that were first stored after a moment, in order."""
    ask = "SELECT id FROM turns WHERE profile = :p AND recorded > :moment ORDER BY id"
    return db.column(ask, moment=moment)


def count_visible(db: Database, projects: list[str]) -> tuple[int, int]:
    """How many of these projects' turns are not hidden, and in how many sessions."""
    turns, sessions = db.one(
        "SELECT COUNT(*), COUNT(DISTINCT session) FROM turns "
        "WHERE profile = :p AND hidden = 0 AND COALESCE(project, '') IN (:projects)",
        projects=projects,
    )
    return turns, sessions


def count_with_text(db: Database, last: int) -> int:
    ask = "SELECT COUNT(*) FROM turns WHERE profile = :p AND id <= :last AND text <> ''"
    return int(db.value(ask, last=last))


def count_without_session(db: Database) -> int:
    return int(
        db.value(
            "SELECT COUNT(*) FROM turns t WHERE t.profile = :p AND NOT EXISTS "
            "(SELECT 1 FROM sessions s WHERE s.profile = :p AND s.id = t.session)"
        )
    )


def has_more_after(db: Database, after: int, session: str, allowed: int) -> bool:
    """Whether any turn follows `after`, apart from the next few of the session named."""
    found = db.one(
        "SELECT 1 FROM turns WHERE profile = :p AND id > :after AND (id > :after + :allowed OR "
        "session NOT IN (SELECT id FROM sessions WHERE profile = :p AND name = :session)) LIMIT 1",
        after=after,
        allowed=allowed,
        session=session,
    )
    return found is not None


def has_copy(
    db: Database, session: int, role: str, digest: str, at: int, *, within: int, not_ref: str
) -> bool:
    """Whether the same message of about that time was stored later, under another kind of ref."""
    found = db.one(
        "SELECT 1 FROM turns WHERE profile = :p AND session = :session AND hash = :hash "
        "AND role = :role AND recorded > :at AND ABS(at - :at) < :within "
        "AND COALESCE(ref, '') NOT LIKE :not_ref",
        session=session,
        hash=digest,
        role=role,
        at=at,
        within=within,
        not_ref=f"{not_ref}%",
    )
    return found is not None


def visible_rows(db: Database, ids: list[int]) -> list[Row]:
    """Those of these turns that are not hidden, as search shows them."""
    return db.all(
        "SELECT t.id, t.text, t.at, t.utc_offset, t.role, t.speaker, t.ref, t.project, "
        "s.id AS session_id, s.name AS session, s.compacted FROM turns t "
        "JOIN sessions s ON s.profile = t.profile AND s.id = t.session "
        "WHERE t.profile = :p AND t.id IN (:ids) AND t.hidden = 0",
        ids=ids,
    )


# Dream's queue. Progress is kept on each turn.


class Waiting(NamedTuple):
    id: int
    session: int
    failures: int
    chars: int


def oldest_waiting(db: Database, skip: Collection[int], most: int) -> list[Waiting]:
    rows = db.all(
        f"SELECT id, session, failures, LENGTH(text) {_WAITING} AND NOT (id IN (:skip)) "
        "ORDER BY at NULLS FIRST, id LIMIT :most",
        skip=list(skip),
        most=most,
    )
    return [Waiting._make(row) for row in rows]


def count_waiting(db: Database) -> int:
    return int(db.value(f"SELECT COUNT(*) {_WAITING}"))


def any_waiting(db: Database, least: int = 1) -> bool:
    return db.one(f"SELECT 1 {_WAITING} LIMIT 1 OFFSET :skip", skip=least - 1) is not None


def sessions_waiting(db: Database) -> int:
    return int(db.value(f"SELECT COUNT(DISTINCT session) {_WAITING}"))


def still_waiting(db: Database, ids: list[int]) -> bool:
    return bool(db.value(f"SELECT COUNT(*) {_WAITING} AND id IN (:ids)", ids=ids) == len(ids))


def set_dream_state(db: Database, ids: list[int], state: str) -> None:
    TURNS.update(db, {"dream": state}, id=ids)


def count_failure(db: Database, ids: list[int]) -> None:
    db.run("UPDATE turns SET failures = failures + 1 WHERE profile = :p AND id IN (:ids)", ids=ids)


def set_aside(db: Database) -> list[int]:
    return db.column("SELECT id FROM turns WHERE profile = :p AND dream = 'aside' ORDER BY id")


def retry_set_aside(db: Database) -> int:
    return db.run(
        "UPDATE turns SET dream = 'waiting', failures = 0 WHERE profile = :p AND dream = 'aside'"
    )
