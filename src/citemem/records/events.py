"""What a host sent to a hook."""

from pathlib import Path
from typing import Any, NamedTuple


class Event(NamedTuple):
    """`kind` is start, prompt, reply, end or tool. `name` is the host's own word for it.

    `sender` is who wrote through a chat gateway, and None at the owner's own machine.
    """

    host: str
    name: str
    kind: str
    session: str
    cwd: Path | None
    project: Path | None
    role: str
    text: str
    sender: str | None
    scripted: bool
    temporary: bool
    recalls: bool
    read_only: bool
    fresh: bool
    history: str
    fields: dict[str, Any]
