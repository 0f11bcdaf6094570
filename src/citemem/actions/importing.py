"""Importing conversations, and other agents' memory."""

from citemem.config import Folder
from citemem.importers import run
from citemem.importers.report import ImportReport
from citemem.store.workspace import Workspace


def import_path(
    ws: Workspace, path: Folder, *, dry_run: bool = False, progress: run.Progress | None = None
) -> ImportReport:
    """Add what is new in a file, a folder or a zip."""
    return run.import_path(ws, path, dry_run=dry_run, progress=progress)
