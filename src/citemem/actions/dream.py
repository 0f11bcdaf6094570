"""Running Dream, and looking back at its runs."""

from citemem.learn import dream as dreaming
from citemem.records import DreamRun
from citemem.store.workspace import Workspace


def dream(ws: Workspace) -> DreamRun:
    """Learn from the waiting turns, after any run that is under way."""
    return dreaming.dream(ws, wait=ws.timeout)
