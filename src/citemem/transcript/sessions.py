"""Conversations, each known by its host and the name that the host gave it."""

from typing import NamedTuple

from citemem.errors import InputError, NotFoundError
from citemem.store.database import Database
from citemem.text.words import storable

_MAX_LABEL = 500


class Session(NamedTuple):
    """Nothing is learned from an automated session."""

    name: str
    host: str | None = None
    project: str | None = None
    persona: str | None = None
    automated: bool = False


def check_label(what: str, label: object) -> str:
    if not isinstance(label, str) or not 0 < len(label) <= _MAX_LABEL or label != storable(label):
        raise InputError(
            f"{repr(label)[:60]} cannot be a {what}. Give text of 1 to {_MAX_LABEL} characters."
        )
    return label


def open_session(db: Database, session: Session) -> tuple[int, bool]:
    """Find or create a session inside a transaction. Gives its id, and whether it is automated."""
    name = check_label("session", session.name)
    host = check_label("host", session.host) if session.host else ""
    if row := db.one(
        "SELECT id, automated FROM sessions WHERE profile = :p AND name = :name AND host = :host",
        name=name,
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
        "SELECT id FROM sessions WHERE profile = :p AND name = :name ORDER BY id",
        name=check_label("session", name),
    )


def require_session(db: Database, name: str) -> list[int]:
    if ids := session_ids(db, name):
        return ids
    raise NotFoundError(
        f"There is no session {name!r}. `citemem why` and `citemem search` show sessions' names."
    )
