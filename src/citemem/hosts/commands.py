"""The commands that a person can type in a coding agent, such as `/citemem:forget 12`.

The prompt hook answers them itself. So their words reach neither a shell nor the model, and no
model can run one.
"""

import re

from citemem.quick_typing import NamedTuple
from citemem.records.events import Event
from citemem.text.machine import strip_machine, without_attachments


class Offer(NamedTuple):
    arguments: str
    description: str


COMMANDS = {
    "remember": Offer("TEXT", "Write a fact down in your own words."),
    "why": Offer("FACT", "Show who said a fact, when, and in which words."),
    "correct": Offer("N TEXT", "Replace a fact."),
    "forget": Offer("FACT", "Forget a fact. This can be undone."),
    "undo": Offer("CHANGE", "Take back a change to memory."),
    "review": Offer("[apply|discard N...]", "List what awaits review, or decide on it."),
    "dream": Offer("", "Learn from the waiting turns now."),
}
_PREFIXES = {
    "claude-code": "/citemem:",
    "codex": "$citemem-",
    "gemini": "/citemem:",
    "cursor": "/citemem-",
    "opencode": "/citemem:",
}
# Codex's desktop app writes a skill's name as a link to its file.
_TYPED = r"(?s)\[?[/$]citemem[:-]([a-z]+)(?:\]\([^\n]*?\.md\))?(?:\s+(.*))?"


class Typed(NamedTuple):
    name: str
    words: str


def command_name(host: str, name: str) -> str:
    """Return what a person types for a command: in the host if it has commands, else in a shell."""
    return _PREFIXES.get(host, "citemem ") + name


def typed_command(event: Event) -> Typed | None:
    """Return the command, if the event is a prompt that starts with one."""
    if "citemem" not in event.text or event.role != "user" or event.host not in _PREFIXES:
        return None
    # An editor puts its open files before the person's words.
    found = re.fullmatch(_TYPED, without_attachments(event.text))
    found = found or re.fullmatch(_TYPED, strip_machine(event.text).strip())
    return Typed(found[1], found[2] or "") if found and found[1] in COMMANDS else None
