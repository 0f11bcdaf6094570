"""A person's own additions to memory."""

from citemem.documents.sync import changing
from citemem.gate import written
from citemem.ledger.facts import get_fact
from citemem.records import Fact
from citemem.store.workspace import Workspace


def remember(ws: Workspace, text: str, *, target: str = "user", level: str = "normal") -> Fact:
    with changing(ws, "user", "remember") as draft:
        return get_fact(ws.db, written.remember(draft, text, target=target, level=level))
