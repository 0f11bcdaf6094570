"""The check that a repair runs under a freeze."""

from citemem.errors import ConflictError
from citemem.store.workspace import Workspace


def require_freeze(ws: Workspace, action: str) -> None:
    if not ws.frozen:
        raise ConflictError(
            f"{action} needs a freeze, so that no agent writes meanwhile. "
            "Run `citemem doctor freeze` first."
        )
