"""Lending a copy of a file to an editor, for `citemem edit`."""

from collections.abc import Callable
from pathlib import Path

from citemem.documents import disk, paths
from citemem.documents.disk import Home
from citemem.documents.library import read_document
from citemem.documents.markdown import is_blank
from citemem.documents.private_edit import edit_privately
from citemem.documents.sync import sync
from citemem.documents.version_line import with_version, without_version
from citemem.errors import InputError
from citemem.ledger.changes import list_changes
from citemem.records import Change
from citemem.store.files import write_atomically
from citemem.store.log import last_seq
from citemem.store.workspace import Workspace


def edit_with(ws: Workspace, path: str, editor: Callable[[Path], None]) -> Change | None:
    """Let `editor` change a copy of a two-way file, then merge it in as a hand edit."""
    document = read_document(ws, path)
    if not document.editable:
        raise InputError(f"{path} is generated. Edit USER.md, SOUL.md or a MEMORY.md.")
    if not ws.files:
        return edit_privately(ws, path, editor)
    file = paths.file_at(ws, path)
    known = Home(ws).known(path)
    before = disk.read(file, known) or with_version(document.text, document.version).encode()
    copy = file.with_name(f".{file.name}.{ws.now()}.edit.md")
    write_atomically(copy, before)
    try:
        editor(copy)
    except BaseException:
        copy.unlink(missing_ok=True)
        raise
    # If it cannot be read, the error names the copy, which stays so that no typing is lost.
    after = disk.read(copy, known)
    text, codec = disk.text_of(after, str(copy))
    text, names = without_version(text)
    change = None
    if after != before and not is_blank(text):
        # Where the copy began is known, even if its version line was deleted.
        named = after if names else with_version(text, document.version).encode(codec)
        change = _hand_in(ws, path, named)
    copy.unlink(missing_ok=True)
    return change


def _hand_in(ws: Workspace, path: str, data: bytes) -> Change | None:
    with ws.lock():
        sync(ws)
        seq = last_seq(ws.db)
        write_atomically(ws.folder / path, data)
        sync(ws)
        return next(iter(list_changes(ws.db, after=seq, actor="file")), None)
