"""The log's entries, and the freeze, which is logged but holds no operation."""

import os

from citemem.errors import ConflictError
from citemem.records import Change
from citemem.store.workspace import Workspace
from citemem.text.times import from_micros

ARCHIVE_OF = "archive_of"
"""The mark of a fork's archive, which stays frozen and takes no change but an erasure."""


def log_change(ws: Workspace, actor: str, cause: str) -> Change:
    """Add an entry inside the caller's transaction. Times never run backwards in the log."""
    if not cause.startswith("erase") and (owner := ws.db.mark(ARCHIVE_OF)):
        raise ConflictError(
            f"{ws.profile!r} is an archive, which can only be read or erased from. "
            f"Make changes in the profile {owner!r}."
        )
    last = ws.db.one("SELECT seq, at FROM changes WHERE profile = :p ORDER BY seq DESC LIMIT 1")
    seq, at = (last["seq"] + 1, max(ws.now(), last["at"])) if last else (1, ws.now())
    change_id = os.urandom(4).hex()
    while ws.db.one("SELECT 1 FROM changes WHERE profile = :p AND id = :id", id=change_id):
        change_id = os.urandom(4).hex()
    ws.db.insert("changes", {"seq": seq, "id": change_id, "at": at, "actor": actor, "cause": cause})
    return Change(change_id, seq, from_micros(at), actor, cause)


def set_frozen(ws: Workspace, frozen: bool, actor: str = "user") -> Change | None:
    """Freeze or unfreeze. Gives None if the profile was so already."""
    with ws.db.transaction():
        if ws.frozen == frozen:
            return None
        ws.db.run(
            "UPDATE profiles SET frozen = :at WHERE profile = :p", at=ws.now() if frozen else None
        )
        return log_change(ws, actor, "freeze" if frozen else "unfreeze")
