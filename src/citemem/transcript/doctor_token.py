"""The doctor token: a word that, sent as a whole message through any agent, freezes memory."""

import os
import re

from citemem.errors import FrozenError
from citemem.store.log import set_frozen
from citemem.store.workspace import Workspace

_PREFIX = "citemem-doctor-"


def new_token(ws: Workspace) -> str:
    """Make a token in place of any earlier one. Only its hash is kept."""
    token = _PREFIX + os.urandom(12).hex()
    ws.db.set_mark("doctor_token", ws.digest(token))
    return token


def without_tokens(text: str) -> str:
    return re.sub(_PREFIX + "[0-9a-f]{24}", "[redacted]", text) if _PREFIX in text else text


def freeze_on_token(ws: Workspace, text: str) -> None:
    if _PREFIX in text and ws.digest(text) == ws.db.mark("doctor_token"):
        set_frozen(ws, True, "doctor token")
        raise FrozenError(
            f"The doctor token froze the profile {ws.profile!r}, and was not stored. "
            "Run `citemem doctor unfreeze` when the repair is done."
        )
