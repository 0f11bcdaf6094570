"""Keeping what retells a forgotten or corrected fact out of prompts, until a person reviews it."""

from collections.abc import Iterable

from citemem.ledger.facts import find_facts
from citemem.ledger.replay import FactRow
from citemem.store.database import Database


def without_retellings(db: Database, facts: Iterable[FactRow]) -> list[FactRow]:
    """The facts, less their retelling statements. One that has no others is left out."""
    shown = {fact.id: fact for fact in facts}
    for request in find_facts(db, status=["pending", "archived"], reason="retelling"):
        from citemem.gate.conflicts.ending import left_by

        fact = shown.get(int(request.replaces))
        # What the user has said again since, or seared, is theirs to keep.
        if fact and fact.level != "seared" and (fact.said or 0) <= (request.said or 0):
            shown[fact.id] = fact._replace(text=left_by(request.text, fact.text))
    return [fact for fact in shown.values() if fact.text]
