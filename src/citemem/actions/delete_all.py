"""Erasing everything that a profile remembers, apart from its soul."""

from dataclasses import dataclass

from citemem.actions.freeze import freeze, require_freeze, unfreeze
from citemem.actions.sync import carry_erasure
from citemem.erase import job
from citemem.erase.run import resume
from citemem.errors import StoreError
from citemem.learn import runs
from citemem.ledger import cache
from citemem.ledger.blocks import BLOCKS
from citemem.ledger.draft import Draft
from citemem.ledger.facts import find_facts
from citemem.ledger.ops import OPS, ops_with_text, relabel, set_texts
from citemem.ledger.replay import FactRow
from citemem.records import Change
from citemem.store.archives import archive_names, wipe
from citemem.store.database import Database
from citemem.store.workspace import Workspace
from citemem.text.words import BLANK
from citemem.transcript import off_record, spool
from citemem.transcript.sessions import SESSIONS
from citemem.transcript.turn_rows import TURNS

TRANSCRIPT = (
    "turns",
    "sessions",
    "summaries",
    "evidence",
    "batches",
    "verdicts",
    "host_sessions",
    "metadata",
)


@dataclass(frozen=True)
class Holdings:
    facts: int
    turns: int
    sessions: int
    archives: tuple[str, ...]


def holdings(ws: Workspace) -> Holdings:
    """What `delete_all` would take."""
    turns, sessions = TURNS.count(ws.db), SESSIONS.count(ws.db)
    return Holdings(len(_doomed(ws.db)), turns, sessions, tuple(archive_names(ws)))


def delete_all(ws: Workspace) -> Change:
    """Keeps the log's entries, the key and the freeze. It resumes as any erasure does."""
    db = ws.db
    with ws.lock():
        require_freeze(ws, "Deleting everything")
        spool.drain(ws, repair=True)
        with db.transaction():
            draft = Draft(ws, "user", "delete-all")
            change = draft.logged()
            with draft.in_bulk():
                for fact in _doomed(db):
                    draft.act("erase", fact)
                for block, doc in BLOCKS.rows(db, ["id", "doc"]):
                    if not doc.endswith("SOUL.md"):
                        draft.remove(block)
            _empty_texts(db)
            wipe(db, TRANSCRIPT)
            off_record.delete_hashes(ws, only_expired=False)
            runs.empty_errors(db)
            cache.rebuild(db)
            job.add_job(db, job.EVERYTHING)
        report = resume(ws)
    carry_erasure(ws)
    if report and not report.complete:
        raise StoreError(
            f"The database is emptied, but not every file: {'; '.join(report.residue)}. "
            "Mend that, then run `citemem doctor delete-all` again."
        )
    return change


def freeze_and_delete_all(ws: Workspace) -> Change:
    """Delete everything under a freeze of its own. A profile that was frozen stays frozen."""
    froze = freeze(ws)
    change = delete_all(ws)
    if froze:
        unfreeze(ws)
    return change


def is_soul(fact: FactRow) -> bool:
    return fact.status == "active" and fact.doc.endswith("SOUL.md")


def _doomed(db: Database) -> list[FactRow]:
    return [fact for fact in find_facts(db) if fact.status != "erased" and not is_soul(fact)]


def _empty_texts(db: Database) -> None:
    """Every text but what the soul's files show now: their earlier versions go too."""
    soul = {fact.id: fact for fact in find_facts(db, status="active") if is_soul(fact)}
    lineages = {None, *(fact.lineage for fact in soul.values())}
    shown = {
        (block, source)
        for block, doc, lineage, source in BLOCKS.rows(db, ["id", "doc", "lineage", "source"])
        if doc.endswith("SOUL.md") and lineage in lineages
    }
    ops = ops_with_text(db)
    gone = [op for op in ops if (op.block, op.text) not in shown]
    set_texts(db, {op.id: soul[op.fact].text if op.fact in soul else "" for op in gone})
    for op in ops:
        if op.fact is not None and op.fact not in soul:
            relabel(db, op, {name: BLANK for name in OPS.labels["data"] if name in op.data})
