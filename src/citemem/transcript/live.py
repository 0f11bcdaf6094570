"""The `host_sessions` table: the conversations now going on in hosts, and what each was given."""

import os
from pathlib import Path

from citemem.quick_typing import NamedTuple
from citemem.store import projects
from citemem.store.database import Database, Row
from citemem.store.table import Table
from citemem.store.workspace import Workspace
from citemem.text.words import storable

HOST_SESSIONS = Table(
    "host_sessions",
    text=["worktree", "branch", "transcript"],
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
        "INSERT INTO host_sessions "
        "(profile, host, name, project, seen, ended, seq, history, shown) "
        "VALUES (:p, :host, :name, :project, :now, 0, :seq, :history, :shown) "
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


def note_place(ws: Workspace, host: str, session: str, transcript: str) -> None:
    """Note where the conversation works now. An agent may change branch in any turn."""
    place = {"transcript": storable(transcript)} if transcript else {}
    branch = ws.place and projects.branch_of(ws.place)
    worktree = ws.place and storable(str(ws.place.worktree))
    values = {"worktree": worktree, "branch": branch, **place}
    HOST_SESSIONS.update(ws.db, values, host=host, name=session)


def latest_sessions(db: Database, project: str) -> list[Row]:
    """A project's latest conversations, newest first, each with its place if a hook noted one."""
    return db.all(
        "SELECT s.id, s.name, s.host, s.last_at, s.last_turn, h.worktree, h.branch, h.transcript "
        "FROM sessions s LEFT JOIN host_sessions h "
        "ON h.profile = s.profile AND h.host = s.host AND h.name = s.name "
        "WHERE s.profile = :p AND COALESCE(h.project, s.project) = :project AND s.automated = 0 "
        "AND s.last_at IS NOT NULL ORDER BY s.last_at DESC, s.last_turn DESC LIMIT 100",
        project=project,
    )


def folder_of(ws: Workspace, project: str | None) -> Path | None:
    """The project's worktree: the one that is open, or else the last in which an agent worked."""
    if ws.place and projects.resolve(ws.db, ws.place) == project:
        return ws.place.worktree
    seen = HOST_SESSIONS.rows(ws.db, ["seen", "worktree"], project=project) if project else []
    folders = [(at, folder) for at, folder in seen if folder and os.path.isdir(folder)]
    return Path(max(folders)[1]) if folders else None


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
