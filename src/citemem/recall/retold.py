"""Keeping what retells a forgotten or corrected fact out of prompts, until a person reviews it."""

from collections.abc import Iterable

from citemem.ledger.facts import find_facts
from citemem.ledger.replay import FactRow
from citemem.store.database import Database
from citemem.store.log import last_seq
from citemem.store.workspace import Workspace


def retold_facts(ws: Workspace) -> list[int]:
    """The facts that wait for such a review, read again only when the ledger has changed."""
    if ws.cache.get("retold.seq") != (seq := last_seq(ws.db)):
        requests = _requests(ws.db)
        facts = find_facts(ws.db, id=[int(each.replaces) for each in requests]) if requests else []
        whole = without_retellings(ws.db, facts)
        ws.cache["retold"] = [fact.id for fact in facts if fact not in whole]
        ws.cache["retold.seq"] = seq
    found: list[int] = ws.cache["retold"]
    return found


def _requests(db: Database) -> list[FactRow]:
    return find_facts(db, status=["pending", "archived"], reason="retelling")


def without_retellings(db: Database, facts: Iterable[FactRow]) -> list[FactRow]:
    """The facts, less their retelling statements. One that has no others is left out."""
    shown = {fact.id: fact for fact in facts}
    for request in _requests(db):
        from citemem.gate.conflicts.ending import left_by

        fact = shown.get(int(request.replaces))
        # What the user has said again since, or seared, is theirs to keep.
        if fact and fact.level != "seared" and (fact.said or 0) <= (request.said or 0):
            shown[fact.id] = fact._replace(text=left_by(request.text, fact.text))
    return [fact for fact in shown.values() if fact.text]
