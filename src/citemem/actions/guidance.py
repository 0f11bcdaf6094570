"""Reading and changing the guidance that Dream's language model follows."""

from pathlib import Path
from typing import NamedTuple

from citemem.learn import guidance
from citemem.store.workspace import Workspace

_NO_MODEL = (
    "Guidance has no effect, because Dream has no language model. To keep something out of "
    "memory, set rules.never_store or rules.patterns with `citemem config set`."
)


class Guidance(NamedTuple):
    """`path` is None if it is kept in the database. `warning` is empty if a model reads it."""

    text: str
    is_default: bool
    path: Path | None
    warning: str


def read_guidance(ws: Workspace) -> Guidance:
    warning = "" if ws.config.model_for("dream") else _NO_MODEL
    is_default = not guidance.own_guidance(ws)
    return Guidance(guidance.guidance(ws), is_default, guidance.guidance_path(ws), warning)


def init_guidance(ws: Workspace) -> Guidance:
    """Save the defaults to be edited, unless the user has guidance already."""
    guidance.init_guidance(ws)
    return read_guidance(ws)


def save_guidance(ws: Workspace, text: str) -> Guidance:
    """Replace the guidance. Empty text brings the defaults back."""
    guidance.save_guidance(ws, text)
    return read_guidance(ws)


def add_rule(ws: Workspace, rule: str) -> Guidance:
    guidance.add_rule(ws, rule)
    return read_guidance(ws)
