"""Reading what agents did in a project: its latest work, and their findings."""

from contextlib import suppress

from citemem.actions.refresh import refresh
from citemem.errors import BusyError, FrozenError
from citemem.ledger.facts import fact_row, find_facts, with_evidence
from citemem.ledger.ops import find_ops
from citemem.ledger.replay import FactRow
from citemem.quick_typing import TYPE_CHECKING
from citemem.recall import handover_note
from citemem.recall.findings import files_gone
from citemem.recall.latest_work import find_handover, sessions_here
from citemem.records.work import FINDING, Handover, is_finding, stale_mark
from citemem.store.workspace import Workspace
from citemem.transcript.sessions import SESSIONS
from citemem.transcript.turn_rows import awaits_reply

if TYPE_CHECKING:
    from citemem.records.finding import Finding


def latest_work(ws: Workspace) -> Handover:
    """Return this project's latest work, however old it is."""
    refresh(ws)
    _catch_up(ws, None)
    return find_handover(ws)


def describe(ws: Workspace, handover: Handover) -> str:
    """Return the note as a prompt has it while the work is fresh. It is empty if there is none."""
    return handover_note.word_note(handover, ws.clock())


def note_for_prompt(ws: Workspace, session: str | None) -> str:
    """Return the note for a conversation that is starting. It fades with the work's age."""
    if ws.frozen:
        return ""
    _catch_up(ws, session)
    handover, now = find_handover(ws, session), ws.clock()
    return handover_note.word_note(handover, now, handover_note.room_for(handover, now))


def _catch_up(ws: Workspace, besides: str | None) -> None:
    """An agent that was interrupted, or ran out of quota, never delivered what it had said."""
    for row in sessions_here(ws, besides)[0][:1]:
        if row["transcript"] and awaits_reply(ws.db, row["last_turn"]):
            from citemem.learn.mid_turn import record_steps

            with suppress(BusyError, FrozenError, OSError):
                record_steps(ws, row["host"], row["name"], row["transcript"])


def list_findings(ws: Workspace, *, everywhere: bool = False) -> "list[Finding]":
    """Return the active findings of this project, or of all, by number."""
    refresh(ws)
    here = {} if everywhere else {"project": ws.project}
    return _findings(ws, find_facts(ws.db, status="active", kind=FINDING, basis="reported", **here))


def get_finding(ws: Workspace, fact_id: int) -> "Finding | None":
    """Return a finding with what led to it, or None if the fact is not one."""
    row = fact_row(ws.db, fact_id)
    if not is_finding(row.kind, row.basis):
        return None
    _catch_up(ws, None)
    return _findings(ws, [row])[0]


def stale_findings(ws: Workspace) -> dict[int, list[str]]:
    """Return the files that are gone, by the number of the active finding that names them."""
    return files_gone(ws, find_facts(ws.db, status="active", kind=FINDING))


def finding_marks(ws: Workspace, fact_ids: list[int]) -> dict[int, str]:
    """Return, for those of these facts that are findings, the words that mark them."""
    rows = find_facts(ws.db, id=fact_ids, kind=FINDING, basis="reported")
    stale = {number: f", {stale_mark(gone)}" for number, gone in files_gone(ws, rows).items()}
    return {row.id: f"an agent's finding{stale.get(row.id, '')}" for row in rows}


def _findings(ws: Workspace, rows: list[FactRow]) -> "list[Finding]":
    from citemem.recall.finding_sources import turns_behind
    from citemem.records.finding import Finding

    gone, found = files_gone(ws, rows), []
    for row, fact in zip(rows, with_evidence(ws.db, rows), strict=True):
        saved = find_ops(ws.db, lineage=row.lineage, fact=row.id, kind="assert")[0]
        session = saved.data.get("session", 0)
        name, host = next(iter(SESSIONS.rows(ws.db, ["name", "host"], id=session)), (None, None))
        behind = turns_behind(ws, row.text, session, saved.said or 0)
        found.append(Finding(fact, name, host or None, tuple(behind), tuple(gone.get(row.id, ()))))
    return found
