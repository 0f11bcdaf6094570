"""Everything that is due: Dream, compaction, and what hooks leave for later."""

from citemem.documents.sync import sync
from citemem.errors import ModelError
from citemem.learn.compaction import compact_due
from citemem.learn.dream import dream
from citemem.learn.schedule import is_due
from citemem.learn.tool import regate
from citemem.recall.index import catch_up
from citemem.records import DreamRun, Round
from citemem.store.workspace import Workspace
from citemem.transcript.spool import drain


def run_now(ws: Workspace, *, wait: float = 0) -> Round:
    """Dream, then compact what is due, so that summaries leave out what Dream has just ended."""
    return _compact_after(ws, dream(ws, wait=wait))


def run_due(ws: Workspace, session_ended: bool = False) -> Round:
    if ws.frozen:
        return Round(None)
    drain(ws)
    sync(ws)
    regate(ws)
    done = _compact_after(ws, dream(ws) if is_due(ws, session_ended) else None)
    catch_up(ws)
    return done


def _compact_after(ws: Workspace, run: DreamRun | None) -> Round:
    # A model that has just failed or reached its cap is not asked again.
    troubled = Round(run).failed and ws.config.model_for("compaction")
    if troubled or ws.frozen:
        return Round(run)
    try:
        return Round(run, len(compact_due(ws)))
    except ModelError as error:
        return Round(run, error=str(error))
