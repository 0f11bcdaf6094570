"""The `sessions` table: conversations, each known by its host and the name that it gave."""

from citemem.errors import NotFoundError
from citemem.quick_typing import NamedTuple
from citemem.store.database import Database
from citemem.store.table import Table
from citemem.text.hashes import sha256_hex
from citemem.text.labels import check_label
from citemem.text.words import BLANK

SESSIONS = Table(
    "sessions", names={"name": "a session's name"}, codes=["host", "project", "persona"]
)


class Session(NamedTuple):
    """Nothing is learned from an automated session."""

    name: str
    host: str | None = None
    project: str | None = None
    persona: str | None = None
    automated: bool = False


def open_session(db: Database, session: Session) -> tuple[int, bool]:
    """Find or create a session inside a transaction. Gives its id, and whether it is automated."""
    name = check_label("session", session.name)
    host = check_label("host", session.host) if session.host else ""
    if row := db.one(
        "SELECT id, automated FROM sessions WHERE profile = :p AND name IN (:names) "
        "AND host = :host",
        names=_spellings(name),
        host=host,
    ):
        return row["id"], session.automated or bool(row["automated"])
    session_id = db.next_id("session")
    stored = {"id": session_id, "host": host, "automated": int(session.automated)}
    db.insert("sessions", session._asdict() | stored)
    return session_id, session.automated


def session_ids(db: Database, name: str) -> list[int]:
    """The sessions of this name: more than one only if several hosts chose it."""
    return db.column(
        "SELECT id FROM sessions WHERE profile = :p AND name IN (:names) ORDER BY id",
        names=_spellings(check_label("session", name)),
    )


def require_session(db: Database, name: str) -> list[int]:
    if ids := session_ids(db, name):
        return ids
    raise NotFoundError(
        f"There is no session {name!r}. `citemem why` and `citemem search` show sessions' names."
    )


def find_session(db: Database, name: str, host: str | None) -> int | None:
    found: int | None = SESSIONS.value(db, "id", name=_spellings(name), host=host or "")
    return found


def erase_names(db: Database, names: list[str]) -> None:
    """Replace these names with hashes, so that a later turn or import still finds its session."""
    for name in names:
        SESSIONS.update(db, {"name": hashed_name(name)}, name=name)


def hashed_name(name: str) -> str:
    """What erasure leaves of a session's name."""
    if name.startswith(f"{BLANK}-"):
        return name
    return f"{BLANK}-{sha256_hex(name.encode(errors='replace'))[:16]}"


def _spellings(name: str) -> list[str]:
    return [name, hashed_name(name)]


def delete_sessions(db: Database, ids: list[int]) -> None:
    SESSIONS.delete(db, id=ids)


def latest_session(db: Database, host: str | None, project: str | None) -> int | None:
    """The project's session that has the newest turn, in one host or in any."""
    found: int | None = db.value(
        "SELECT id FROM sessions WHERE profile = :p AND (host = :host OR :host = '') "
        "AND COALESCE(project, '') = :project ORDER BY last_turn DESC LIMIT 1",
        host=host or "",
        project=project or "",
    )
    return found


def note_new_turns(
    db: Database, session: int, last_turn: int, tokens: int, times: list[int]
) -> None:
    db.run(
        "UPDATE sessions SET last_turn = :last_turn, loose_tokens = loose_tokens + :tokens, "
        "started = COALESCE(started, :started), "
        "last_at = CASE WHEN last_at > :last_at THEN last_at ELSE COALESCE(:last_at, last_at) END "
        "WHERE profile = :p AND id = :id",
        id=session,
        last_turn=last_turn,
        tokens=tokens,
        started=min(times, default=None),
        last_at=max(times, default=None),
    )


def sessions_to_compact(
    db: Database, tokens: int = -1, quiet_since: int | None = None
) -> list[int]:
    """Those with turns that no summary covers: more than `tokens`, or none newer than a moment."""
    # A session that went quiet on another computer is that computer's to summarise.
    quiet = (
        "OR (COALESCE(last_at, 0) <= :quiet_since AND NOT EXISTS (SELECT 1 FROM synced y WHERE "
        "y.profile = :p AND y.kind = 'turns' AND y.id = sessions.last_turn AND y.received = 1))"
    )
    idle = "" if quiet_since is None else quiet
    return db.column(
        "SELECT id FROM sessions WHERE profile = :p AND last_turn > compacted AND automated = 0 "
        f"AND (loose_tokens > :tokens {idle}) ORDER BY id",
        tokens=tokens,
        quiet_since=quiet_since,
    )


def advance_compacted(db: Database, session: int, after: int, last: int, tokens: int) -> bool:
    """Note that summaries now reach `last`. False if they no longer ended at `after`."""
    return bool(
        db.run(
            "UPDATE sessions SET compacted = :last, loose_tokens = CASE WHEN last_turn > :last "
            "AND loose_tokens > :tokens THEN loose_tokens - :tokens ELSE 0 END "
            "WHERE profile = :p AND id = :id AND compacted = :after",
            id=session,
            after=after,
            last=last,
            tokens=tokens,
        )
    )


def rewind_compacted(db: Database, sessions: list[int]) -> None:
    """Let compaction make these sessions' latest summaries again, where they were removed."""
    db.run(
        "UPDATE sessions SET compacted = COALESCE((SELECT MAX(m.last_turn) FROM summaries m "
        "WHERE m.profile = :p AND m.session = sessions.id AND m.text <> ''), 0) "
        "WHERE profile = :p AND id IN (:ids)",
        ids=sessions,
    )


def sessions_elsewhere(db: Database, project: str | None) -> list[int]:
    """The sessions of other projects. One that has since moved to this project is not one."""
    return db.column(
        "SELECT id FROM sessions s WHERE profile = :p AND project <> :project AND NOT EXISTS "
        "(SELECT 1 FROM turns t WHERE t.profile = :p AND t.id = s.last_turn "
        "AND COALESCE(t.project, :project) = :project)",
        project=project or "",
    )


def sessions_not_to_recall(db: Database, project: str | None, current: str | None) -> list[int]:
    """Other projects' sessions, automated ones, and the current one until it is compacted."""
    return db.column(
        "SELECT id FROM sessions WHERE profile = :p AND (project <> :project OR automated = 1 "
        "OR (name = :current AND compacted = 0))",
        project=project or "",
        current=current or "",
    )
