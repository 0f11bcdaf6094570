"""Putting a person's correction in a fact's place, without saying anything twice."""

from citemem.ledger.draft import Assertion, Draft
from citemem.ledger.facts import fact_rows
from citemem.ledger.replay import NOTE_KINDS, FactRow
from citemem.records import LEVELS


def replace_fact(draft: Draft, old: FactRow, correction: Assertion) -> int:
    """Give the number of the successor: a new fact, or one that says the same already."""
    db = draft.ws.db
    same = fact_rows(
        db, "status = 'active' AND hash = :hash ORDER BY id", hash=draft.ws.digest(correction.text)
    )
    twin = next((row for row in same if _stands_in_for(row, old)), None)
    if twin is None:
        return draft.new_fact(correction, lineage=old.lineage)
    level = max(old.level, twin.level, key=LEVELS.index)
    draft.assert_again(twin, correction._replace(said=draft.now_in(twin.lineage), level=level))
    for row in fact_rows(db, "status = 'active' AND lineage = :id", id=old.lineage):
        if row.id != twin.id:
            draft.act("retire", row, by=twin.id)
    return twin.id


def _stands_in_for(row: FactRow, old: FactRow) -> bool:
    """Whether it is another fact, of the same speaker, that is seen wherever the old one was."""
    return (
        row.id != old.id
        and row.kind not in NOTE_KINDS
        and row.project in (None, old.project)
        and (row.persona, row.speaker) == (old.persona, old.speaker)
        and (row.target == "soul") == (old.target == "soul")
    )
