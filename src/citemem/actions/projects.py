"""The projects that a profile knows."""

from pathlib import Path

from citemem.ledger.facts import FACTS
from citemem.store import projects
from citemem.store.workspace import Workspace
from citemem.transcript.sessions import SESSIONS


def project_names(ws: Workspace) -> list[str]:
    """Return the projects that have a folder, a fact or a session."""
    in_use = FACTS.distinct(ws.db, "project") | SESSIONS.distinct(ws.db, "project")
    return sorted(in_use.union(projects.project_names(ws.db)))


def project_named(ws: Workspace, folder_or_name: str) -> str:
    folder = Path(folder_or_name).expanduser()
    return projects.resolve(ws.db, projects.locate(folder)) if folder.is_dir() else folder_or_name
