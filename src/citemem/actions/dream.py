"""Running Dream, and looking back at its runs."""

import sys

from citemem.actions.sync import sync_if_due
from citemem.learn import background, runs
from citemem.learn import dream as dreaming
from citemem.records import DreamRun, Round
from citemem.store.workspace import Workspace
from citemem.transcript import turn_rows


def dream(ws: Workspace) -> DreamRun:
    """Learn from the waiting turns, after any run that is under way."""
    run = dreaming.dream(ws, wait=ws.timeout)
    background.index_after(ws, run)
    return run


def dream_and_compact(ws: Workspace, *, wait: bool = True) -> Round:
    """Dream, then compact what is due. Without `wait`, a run under way makes this one `busy`."""
    return background.run_now(ws, wait=ws.timeout if wait else 0)


def run_if_due(ws: Workspace, *, session_ended: bool = False) -> Round:
    """Do only what the schedule says is due, and send other computers what that gave."""
    done = background.run_due(ws, session_ended)
    sync_if_due(ws, now=bool(done.run or done.summaries))
    return done


def retry_set_aside(ws: Workspace) -> None:
    """Put back in the queue the turns that a model kept failing on."""
    turn_rows.retry_set_aside(ws.db)


def count_waiting(ws: Workspace) -> int:
    return turn_rows.count_waiting(ws.db)


def list_runs(
    ws: Workspace, *, archived: bool = False, before: int = sys.maxsize, limit: int = 20
) -> list[DreamRun]:
    """Return the latest runs, newest first."""
    return runs.list_runs(ws.db, archived=archived, before=before, limit=limit)


def trace(ws: Workspace, run_id: int) -> tuple[DreamRun, list[runs.Batch]]:
    """Return a run, with each batch's turns, reply and verdicts."""
    return runs.get_run(ws.db, run_id), runs.trace(ws.db, run_id)


def cancel_run(ws: Workspace, run_id: int) -> DreamRun:
    """Stop a run. The batch in flight is not committed, and its turns go on waiting."""
    return runs.cancel_run(ws, run_id)
