"""Reading facts, with their sources and their history."""

import sys

from citemem.actions.refresh import refresh
from citemem.ledger import facts
from citemem.ledger.story import Story, story_of
from citemem.records import Fact
from citemem.store.workspace import Workspace


def list_facts(
    ws: Workspace,
    status: str | None = "active",
    *,
    everywhere: bool = False,
    after: int = 0,
    limit: int = sys.maxsize,
) -> list[Fact]:
    """Return global facts and those of this project and persona, by number. None is any status."""
    refresh(ws)
    with ws.db.snapshot():
        rows = facts.select_facts(ws, status, everywhere=everywhere, after=after, limit=limit)
        return facts.with_evidence(ws.db, rows)


def get_fact(ws: Workspace, fact_id: int) -> Fact:
    refresh(ws)
    return facts.get_fact(ws.db, fact_id)


def why(ws: Workspace, fact_id: int) -> Story:
    """Return a fact with its sources, what was done to it, and the facts that it replaced."""
    refresh(ws)
    return story_of(ws.db, fact_id)
