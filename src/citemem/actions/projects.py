"""The projects that a profile knows."""

from collections import Counter
from pathlib import Path

from citemem.actions.refresh import refresh
from citemem.errors import InputError, NotFoundError
from citemem.ledger.facts import FACTS
from citemem.records.sessions import Project
from citemem.store import projects
from citemem.store.workspace import Workspace
from citemem.text.times import maybe_from_micros
from citemem.transcript.sessions import SESSIONS


def project_names(ws: Workspace) -> list[str]:
    """Return the projects that have a folder, a fact or a session."""
    in_use = FACTS.distinct(ws.db, "project") | SESSIONS.distinct(ws.db, "project")
    return sorted(in_use.union(projects.project_names(ws.db)))


def list_projects(ws: Workspace) -> list[Project]:
    refresh(ws)
    with ws.db.snapshot():
        facts = Counter(FACTS.column(ws.db, "project", status="active"))
        return [
            Project(
                name=name,
                facts=facts[name],
                sessions=SESSIONS.count(ws.db, project=name),
                last_at=maybe_from_micros(SESSIONS.largest(ws.db, "last_at", project=name)),
                current=name == ws.project,
            )
            for name in project_names(ws)
        ]


def require_project(ws: Workspace, typed: str) -> str:
    """Return the project that a folder, a name, or a name without its hash stands for."""
    names, named = project_names(ws), project_named(ws, typed)
    if typed in names or named in names:
        return typed if typed in names else named
    found = [name for name in names if name.rpartition("-")[0] == typed.lower()]
    if len(found) > 1:
        raise InputError(f"{typed!r} may mean {' or '.join(found)}. Give the whole name.")
    if not found:
        raise NotFoundError(f"There is no project {typed!r}. `citemem projects` lists them.")
    return found[0]


def project_named(ws: Workspace, folder_or_name: str) -> str:
    folder = Path(folder_or_name).expanduser()
    return projects.resolve(ws.db, projects.locate(folder)) if folder.is_dir() else folder_or_name
