"""Importing conversations, and other agents' memory."""

from citemem.config import Folder
from citemem.importers import run
from citemem.records.imports import ImportReport
from citemem.store.workspace import Workspace


def import_path(
    ws: Workspace, path: Folder, *, dry_run: bool = False, progress: run.Progress | None = None
) -> ImportReport:
    """Add what is new in a file, a folder or a zip."""
    return run.import_path(ws, path, dry_run=dry_run, progress=progress)


def import_content(ws: Workspace, name: str, content: bytes) -> ImportReport:
    """Do the same for a file that was uploaded. Its name is only a hint of its format."""
    return run.import_content(ws, name, content)
