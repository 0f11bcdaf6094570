"""What is waiting in a profile, and how the last Dream went."""

from typing import NamedTuple

from citemem.documents.sync import sync
from citemem.erase.job import unfinished
from citemem.erase.resuming import take_warning
from citemem.learn import runs
from citemem.learn.schedule import is_due
from citemem.ledger.facts import count_facts
from citemem.records import DreamRun
from citemem.store.workspace import Workspace
from citemem.transcript import spool, turn_rows
from citemem.transcript.sessions import SESSIONS
from citemem.transcript.turn_rows import TURNS


class Status(NamedTuple):
    profile: str
    project: str | None
    persona: str | None
    frozen: bool
    memory_enabled: bool
    dream_enabled: bool
    proposer: str
    sessions: int
    turns: int
    facts: int
    pending: int
    waiting: int
    set_aside: list[int]
    due: bool
    last_run: DreamRun | None
    spooled: int
    """Turns that met a locked store. They are not yet among `turns` and `waiting`."""
    erasing: bool


def status(ws: Workspace) -> Status:
    """Spooled turns are counted and not stored, so that a locked store holds nothing up."""
    sync(ws)
    db = ws.db
    with db.snapshot():
        facts = count_facts(db)
        return Status(
            profile=ws.profile,
            project=ws.project,
            persona=ws.persona,
            frozen=ws.frozen,
            memory_enabled=ws.config["memory.enabled"],
            dream_enabled=ws.config["dream.enabled"],
            proposer=ws.config.model_for("dream") or "verbatim",
            sessions=SESSIONS.count(db),
            turns=TURNS.count(db),
            facts=facts.get("active", 0),
            pending=facts.get("pending", 0),
            waiting=turn_rows.count_waiting(db),
            set_aside=turn_rows.set_aside(db),
            due=is_due(ws),
            last_run=next(iter(runs.list_runs(db, archived=True, limit=1)), None),
            spooled=len(spool.waiting(ws.folder)),
            erasing=unfinished(db),
        )


def take_erasure_warning(ws: Workspace) -> str | None:
    """Return, once, what an erasure left behind when it finished with nobody watching."""
    return take_warning(ws)
