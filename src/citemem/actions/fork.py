"""Archiving a profile's memory, and starting it afresh with the same soul."""

from citemem.actions.delete_all import TRANSCRIPT, is_soul
from citemem.documents import rebuilding
from citemem.documents.sync import sync
from citemem.erase.job import OUTGOING
from citemem.erase.run import resume
from citemem.errors import ConflictError
from citemem.ledger.blocks import find_blocks
from citemem.ledger.draft import Assertion, Draft, drafting
from citemem.ledger.facts import find_facts
from citemem.ledger.ops import empty_texts
from citemem.ledger.replay import BlockRow, FactRow
from citemem.recall import index
from citemem.store.archives import make_archive, open_archive, wipe
from citemem.store.profiles import raise_epoch
from citemem.store.synced import is_joined
from citemem.store.workspace import Workspace
from citemem.transcript import spool

_LEDGER = ("changes", "ops", "texts", "facts", "tombstones", "blocks")
_MEMORY = (*TRANSCRIPT, *_LEDGER, "runs", "synced")
_SHARED = ("personas", "project_aliases", "erased")
_TRAITS = ("target", "kind", "topic", "persona", "speaker", "level", "slot", "slot_value")


def fork(ws: Workspace) -> str:
    """Gives the archive's name. The database stays in place, so open processes carry on in it."""
    db = ws.db
    with ws.lock():
        ws.refuse_if_frozen()
        if is_joined(db):
            raise ConflictError(
                f"{ws.profile!r} is synced with other computers, which would not start afresh. "
                "Run `citemem sync --leave` first."
            )
        resume(ws)
        spool.drain(ws)
        sync(ws)
        with drafting(ws, "user", "fork") as draft:
            name = make_archive(ws, _MEMORY + _SHARED)
            soul = list(filter(is_soul, find_facts(db, status="active")))
            blocks = find_blocks(db)
            wipe(db, [table for table in _MEMORY if table != "texts"])
            # The hashes stay, so that a save from before the fork cannot bring the old facts back.
            empty_texts(db)
            db.set_mark(OUTGOING, None)
            index.rebuild(ws)
            raise_epoch(db)
            draft.logged()
            _carry_over(draft, soul, [row for row in blocks if row.doc.endswith("SOUL.md")])
        rebuilding.rebuild(ws)
    with open_archive(ws, name) as archive:
        sync(archive)
    return name


def _carry_over(draft: Draft, soul: list[FactRow], blocks: list[BlockRow]) -> None:
    """The turns stay behind, so what was `stated` now rests on the user's choice to keep it."""
    lineages = {}
    for fact in soul:
        basis = "written" if fact.basis == "stated" else fact.basis
        traits = {name: getattr(fact, name) for name in _TRAITS}
        lineages[fact.lineage] = draft.new_fact(Assertion(fact.text, basis, fact.said, **traits))
    for row in blocks:
        place = {"doc": row.doc, "position": row.position}
        if row.lineage is None:
            draft.place(None, row.source, **place)
        elif row.lineage in lineages:
            draft.place(None, row.source, lineage=lineages[row.lineage], **place)
