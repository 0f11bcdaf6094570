"""What belongs to the project and persona that a profile is seen from."""

from citemem.store.workspace import Workspace


def in_scope(ws: Workspace, project: str | None, persona: str | None = None) -> bool:
    """Whether something with these owners is global, or this project's and persona's."""
    return project in (None, ws.project) and persona in (None, ws.persona)


def file_in_scope(ws: Workspace, path: str) -> bool:
    folder, _, rest = path.partition("/")
    owner = rest.partition("/")[0]
    return in_scope(
        ws, owner if folder == "projects" else None, owner if folder == "personas" else None
    )
