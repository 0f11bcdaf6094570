"""Archiving a profile's memory, and starting it afresh with the same soul."""

from citemem.actions.delete_all import TRANSCRIPT, is_soul
from citemem.documents import rebuilding
from citemem.documents.sync import sync
from citemem.erase.run import resume
from citemem.ledger.draft import Assertion, Draft, drafting
from citemem.ledger.facts import fact_rows
from citemem.ledger.replay import FactRow
from citemem.recall import index
from citemem.store.archives import make_archive, open_archive, wipe
from citemem.store.database import Row
from citemem.store.workspace import Workspace
from citemem.transcript import spool

_MEMORY = (*TRANSCRIPT, "runs", "changes", "ops", "texts", "facts", "tombstones", "blocks")
_SHARED = ("personas", "project_aliases", "erased")
_TRAITS = ("target", "kind", "topic", "persona", "speaker", "level", "slot", "slot_value")


def fork(ws: Workspace) -> str:
    """Gives the archive's name. The database stays in place, so open processes carry on in it."""
    db = ws.db
    with ws.lock():
        ws.refuse_if_frozen()
        resume(ws)
        spool.drain(ws)
        sync(ws)
        with drafting(ws, "user", "fork") as draft:
            name = make_archive(ws, _MEMORY + _SHARED)
            soul = list(filter(is_soul, fact_rows(db, "status = 'active' ORDER BY id")))
            blocks = db.all("SELECT * FROM blocks WHERE profile = :p ORDER BY id")
            wipe(db, [table for table in _MEMORY if table != "texts"])
            # The hashes stay, so that a save from before the fork cannot bring the old facts back.
            db.run("UPDATE texts SET body = '' WHERE profile = :p")
            index.rebuild(ws)
            db.run("UPDATE profiles SET epoch = epoch + 1 WHERE profile = :p")
            draft.logged()
            _carry_over(draft, soul, [row for row in blocks if row["doc"].endswith("SOUL.md")])
        rebuilding.rebuild(ws)
    with open_archive(ws, name) as archive:
        sync(archive)
    return name


def _carry_over(draft: Draft, soul: list[FactRow], blocks: list[Row]) -> None:
    """The turns stay behind, so what was `stated` now rests on the user's choice to keep it."""
    lineages = {}
    for fact in soul:
        basis = "written" if fact.basis == "stated" else fact.basis
        traits = {name: getattr(fact, name) for name in _TRAITS}
        lineages[fact.lineage] = draft.new_fact(Assertion(fact.text, basis, fact.said, **traits))
    for row in blocks:
        place = {"doc": row["doc"], "position": row["position"]}
        if row["lineage"] is None:
            draft.place(None, row["source"], **place)
        elif row["lineage"] in lineages:
            draft.place(None, row["source"], lineage=lineages[row["lineage"]], **place)
