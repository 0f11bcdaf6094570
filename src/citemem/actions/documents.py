"""Listing, reading and editing the Markdown files."""

from pathlib import Path

from citemem.actions.refresh import refresh
from citemem.documents import paths
from citemem.store.workspace import Workspace


def document_path(ws: Workspace, name: str) -> Path:
    """Return where a file such as `USER.md` is, once it is up to date."""
    file = paths.file_at(ws, name)
    refresh(ws)
    return file
