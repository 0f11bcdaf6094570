"""The `host_sessions` table: the conversations now going on in hosts, and what each was given."""

from typing import NamedTuple

from citemem.store.database import Database
from citemem.store.table import Table
from citemem.store.workspace import Workspace

HOST_SESSIONS = Table(
    "host_sessions",
    names={"name": "a session's name"},
    codes=["host", "project", "history", "shown"],
)

_DAY = 86_400_000_000
_KEPT_FOR = 30 * _DAY


class Given(NamedTuple):
    """The keys of what was injected, as of a change to memory and a state of the host's history."""

    shown: frozenset[str]
    seq: int
    history: str


def given_to(ws: Workspace, host: str, session: str) -> Given | None:
    row = ws.db.one(
        "SELECT shown, seq, history FROM host_sessions "
        "WHERE profile = :p AND host = :host AND name = :name",
        host=host,
        name=session,
    )
    return Given(frozenset(row["shown"].split()), row["seq"], row["history"]) if row else None


def note_given(ws: Workspace, host: str, session: str, given: Given) -> None:
    ws.db.run(
        "INSERT INTO host_sessions VALUES "
        "(:p, :host, :name, :project, :now, 0, :seq, :history, :shown) "
        "ON CONFLICT (profile, host, name) DO UPDATE SET project = excluded.project, "
        "seen = excluded.seen, ended = 0, seq = excluded.seq, history = excluded.history, "
        "shown = excluded.shown",
        host=host,
        name=session,
        project=ws.project,
        now=ws.now(),
        seq=given.seq,
        history=given.history,
        shown=" ".join(sorted(given.shown)),
    )


def note_end(ws: Workspace, host: str, session: str) -> None:
    HOST_SESSIONS.update(ws.db, {"ended": 1}, host=host, name=session)
    ws.db.run(
        "DELETE FROM host_sessions WHERE profile = :p AND seen < :old", old=ws.now() - _KEPT_FOR
    )


def current_session(ws: Workspace, host: str, hint: str | None) -> str | None:
    """The conversation that a tool call belongs to, if the host is delivering its turns.

    MCP does not name it. Some hosts hint at it; otherwise it is the one prompted last here.
    """
    name: str | None = ws.db.value(
        "SELECT name FROM host_sessions WHERE profile = :p AND host = :host AND ended = 0 "
        "AND (name = :hint OR (seen > :since AND COALESCE(project, '') = :project)) "
        "ORDER BY CASE WHEN name = :hint THEN 0 ELSE 1 END, seen DESC LIMIT 1",
        host=host,
        hint=hint or "",
        since=ws.now() - _DAY,
        project=ws.project or "",
    )
    return name


def forget_sessions(db: Database, names: list[str]) -> None:
    HOST_SESSIONS.delete(db, name=names)
