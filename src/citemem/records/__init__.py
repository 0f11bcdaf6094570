"""What the library hands back. The values of `status`, `kind` and the like may grow."""

from collections.abc import Mapping, Sequence

from citemem.quick_typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from citemem.records.stored import Change as Change
    from citemem.records.stored import DreamRun as DreamRun
    from citemem.records.stored import Evidence as Evidence
    from citemem.records.stored import Fact as Fact
    from citemem.records.stored import Revision as Revision
    from citemem.records.stored import Round as Round
    from citemem.records.stored import Summary as Summary
    from citemem.records.stored import Turn as Turn

ROLES = ("user", "assistant", "tool", "system")
TARGETS = ("user", "memory", "soul")
LEVELS = ("faint", "normal", "vivid", "seared")
BASES = ("inferred", "reported", "stated", "written")
"""Weakest first."""
STATUSES = (
    "active",
    "pending",
    "superseded",
    "resolved",
    "forgotten",
    "discarded",
    "archived",
    "undone",
    "erased",
)

MAX_TURN_BYTES = 1024 * 1024
MAX_FACT_CHARS = 2000

Metadata = Mapping[str, Any]
"""A program's own labels, as JSON."""
Messages = str | Mapping[str, Any] | Sequence[Mapping[str, Any]]
"""A user's words, or chat messages that each have a `role` and `content`."""


class Effect(NamedTuple):
    """One thing that happened to a fact. An erased fact has no text."""

    action: str
    fact: int
    text: str


def __getattr__(name: str) -> Any:
    """Load the dataclasses on first use. They would take a seventh of a hook's time."""
    if not name[0].isupper():
        raise AttributeError(f"module 'citemem.records' has no attribute {name!r}")
    from citemem.records import stored

    globals()[name] = getattr(stored, name)
    return globals()[name]
