"""Listing, creating, choosing and archiving a profile's personas."""

from pathlib import Path

from citemem.config import check_name
from citemem.documents.paths import persona_soul
from citemem.documents.sync import sync
from citemem.errors import NotFoundError
from citemem.store import personas
from citemem.store.settings import save_profile_setting
from citemem.store.workspace import Workspace


def list_personas(ws: Workspace) -> dict[str, bool]:
    """Return each persona's name, and whether it is archived."""
    return personas.personas(ws.db)


def create_persona(ws: Workspace) -> Path | None:
    """Create the persona that the profile was opened with. Return its SOUL.md, if on disk."""
    assert ws.persona
    with ws.writing():
        personas.add_persona(ws.db, ws.persona)
    sync(ws)
    return ws.folder / persona_soul(ws.persona) if ws.files else None


def use_persona(ws: Workspace, name: str | None) -> None:
    """Make a persona, or none, the one that is used when none is named."""
    if name is not None:
        if check_name("persona", name) not in personas.personas(ws.db):
            raise NotFoundError(
                f"There is no persona {name!r}. Run `citemem persona create {name}`."
            )
        personas.refuse_if_archived(ws.db, name)
    save_profile_setting(ws, "persona", name)


def archive_persona(ws: Workspace, name: str) -> None:
    personas.set_archived(ws.db, check_name("persona", name), True)
    if ws.config["persona"] == name:
        save_profile_setting(ws, "persona", "")


def restore_persona(ws: Workspace, name: str) -> None:
    personas.set_archived(ws.db, check_name("persona", name), False)
