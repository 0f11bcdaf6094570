"""Everything that is due: Dream, compaction, and what hooks leave for later."""

from contextlib import suppress

from citemem.documents.sync import sync
from citemem.errors import BusyError, ModelError
from citemem.learn.compaction import compact_due
from citemem.learn.dream import dream
from citemem.learn.schedule import is_due
from citemem.learn.tool import regate
from citemem.recall.index import prepare_for_hooks
from citemem.records import DreamRun, Round
from citemem.store.workspace import Workspace
from citemem.transcript.off_record import delete_hashes
from citemem.transcript.spool import drain


def run_now(ws: Workspace, *, wait: float = 0) -> Round:
    """Dream, then compact what is due, so that summaries leave out what Dream has just ended."""
    done = _compact_after(ws, dream(ws, wait=wait))
    index_after(ws, done.run)
    return done


def index_after(ws: Workspace, run: DreamRun | None) -> None:
    """Index what a run has read and learned, which a hook cannot do for itself."""
    if run and run.status != "busy" and not ws.frozen:
        # The run is committed, and the next one or any search indexes what is left.
        with suppress(BusyError):
            _tidy(ws)


def run_due(ws: Workspace, session_ended: bool = False) -> Round:
    if ws.frozen:
        return Round(None)
    drain(ws)
    sync(ws)
    regate(ws)
    done = _compact_after(ws, dream(ws) if is_due(ws, session_ended) else None)
    _tidy(ws)
    return done


def _tidy(ws: Workspace) -> None:
    delete_hashes(ws, only_expired=True)
    prepare_for_hooks(ws)


def _compact_after(ws: Workspace, run: DreamRun | None) -> Round:
    # A model that has just failed or reached its cap is not asked again.
    troubled = Round(run).failed and ws.config.model_for("compaction")
    if troubled or ws.frozen:
        return Round(run)
    try:
        return Round(run, len(compact_due(ws)))
    except ModelError as error:
        return Round(run, error=str(error))
