"""What a host sent to a hook."""

from pathlib import Path

from citemem.quick_typing import Any, NamedTuple


class Event(NamedTuple):
    """`kind` is start, prompt, reply, end or tool. `name` is the host's own word for it.

    `sender` is who wrote through a chat gateway, and None at the owner's own machine.
    `shows_notices` means that the host passes our messages on to the person, who types
    `command_prefix` before a command such as `forget`.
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
    transcript: str = ""
    steps: tuple[tuple[str, str], ...] = ()
    shows_notices: bool = False
    command_prefix: str = "citemem "
