"""Reading facts, with their sources and their history."""

import sys
from collections.abc import Sequence

from citemem.actions.refresh import refresh
from citemem.ledger import facts
from citemem.ledger.story import Story, history_of, story_of
from citemem.records import Fact, Metadata, Revision
from citemem.store.workspace import Workspace


def list_facts(
    ws: Workspace,
    status: str | None = "active",
    *,
    everywhere: bool = False,
    where: Metadata | None = None,
    after: int = 0,
    limit: int = sys.maxsize,
) -> list[Fact]:
    """Return global facts and those of this project and persona, by number. None is any status."""
    refresh(ws)
    with ws.db.snapshot():
        rows = facts.select_facts(
            ws, status, everywhere=everywhere, where=where, after=after, limit=limit
        )
        return facts.with_evidence(ws.db, rows)


def get_fact(ws: Workspace, fact_id: int) -> Fact:
    refresh(ws)
    return facts.get_fact(ws.db, fact_id)


def history(ws: Workspace, fact_id: int) -> list[Revision]:
    """Return every wording and change across corrections, oldest first, with its sources."""
    refresh(ws)
    return history_of(ws.db, fact_id)


def why(ws: Workspace, fact_id: int) -> Story:
    """Return a fact with its sources, what was done to it, and the facts that it replaced."""
    refresh(ws)
    return story_of(ws.db, fact_id)


def facts_by_file(
    ws: Workspace, status: str | None, *, everywhere: bool = False, evidence: bool = False
) -> dict[str, list[Fact]]:
    """Return facts under the path of the file that shows them, with USER.md first."""
    refresh(ws)
    found: dict[str, list[Fact]] = {}
    with ws.db.snapshot():
        rows = facts.select_facts(ws, status, everywhere=everywhere)
        rows.sort(key=lambda row: (row.doc != "USER.md", row.doc))
        listed = facts.with_evidence(ws.db, rows) if evidence else map(facts.fact_from, rows)
        for row, fact in zip(rows, listed, strict=True):
            found.setdefault(row.doc, []).append(fact)
    return found


def get_facts(ws: Workspace, fact_ids: Sequence[int], *, evidence: bool = True) -> list[Fact]:
    """Return the facts that another action's result names, by number."""
    rows = facts.find_facts(ws.db, id=list(fact_ids))
    return facts.with_evidence(ws.db, rows) if evidence else list(map(facts.fact_from, rows))


def replaced_by(ws: Workspace, fact_ids: Sequence[int]) -> list[Fact]:
    """Return the facts that these have superseded."""
    return list(map(facts.fact_from, facts.find_facts(ws.db, superseded_by=list(fact_ids))))
