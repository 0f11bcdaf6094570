"""What a person does to single facts: write, correct, forget, resolve and set their level."""

from citemem.documents.sync import changing
from citemem.gate import written
from citemem.ledger.facts import get_fact
from citemem.records import Change, Fact
from citemem.repair import editing
from citemem.store.workspace import Workspace


def remember(ws: Workspace, text: str, *, target: str = "user", level: str = "normal") -> Fact:
    """Store a person's own words as they are."""
    with changing(ws, "user", "remember") as draft:
        return get_fact(ws.db, written.remember(draft, text, target=target, level=level))


def correct(ws: Workspace, fact_id: int, text: str) -> Fact:
    return editing.correct(ws, fact_id, text)


def forget(ws: Workspace, fact_id: int) -> Change:
    return editing.forget(ws, fact_id)


def set_level(ws: Workspace, fact_id: int, level: str) -> Change | None:
    return editing.set_level(ws, fact_id, level)
