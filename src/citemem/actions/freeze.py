"""Freezing a profile, so that nothing new is stored while it is repaired."""

from contextlib import suppress

from citemem.documents.sync import sync
from citemem.errors import CitememError, ConflictError
from citemem.records import Change
from citemem.store.log import set_frozen
from citemem.store.workspace import Workspace
from citemem.transcript import doctor_token


def freeze(ws: Workspace) -> Change | None:
    """Waits for no lock but the database's, so that it holds at once. None if frozen already."""
    # An edit saved before the freeze belongs before it, where a rollback reaches it.
    with suppress(CitememError), ws.db.lock("profile", 0):
        sync(ws)
    return set_frozen(ws, True)


def unfreeze(ws: Workspace) -> Change | None:
    """Thaw, and take in the hand edits that were held meanwhile. None if it was not frozen."""
    with ws.lock():
        change = set_frozen(ws, False)
        sync(ws)
    return change


def require_freeze(ws: Workspace, action: str) -> None:
    if not ws.frozen:
        raise ConflictError(
            f"{action} needs a freeze, so that no agent writes meanwhile. "
            "Run `citemem doctor freeze` first."
        )


def new_doctor_token(ws: Workspace) -> str:
    """Make the word that freezes memory when it is sent to an agent. It replaces any other."""
    return doctor_token.new_token(ws)
