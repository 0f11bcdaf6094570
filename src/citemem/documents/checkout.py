"""Lending a copy of a file to an editor, so that what is learned meanwhile is not saved over."""

from collections.abc import Callable
from pathlib import Path

from citemem.documents import disk, paths
from citemem.documents.contents import contents_of
from citemem.documents.disk import Home, Version
from citemem.documents.library import read_document
from citemem.documents.markdown import is_blank
from citemem.documents.private_edit import edit_privately
from citemem.documents.sync import sync
from citemem.errors import InputError
from citemem.ledger.changes import last_seq, list_changes
from citemem.records import Change
from citemem.store.files import write_atomically
from citemem.store.workspace import Workspace


def edit_with(ws: Workspace, path: str, editor: Callable[[Path], None]) -> Change | None:
    """Let `editor` change a copy of a two-way file, then merge it in as a hand edit."""
    if not read_document(ws, path).editable:
        raise InputError(f"{path} is generated. Edit USER.md, SOUL.md or a MEMORY.md.")
    if not ws.files:
        return edit_privately(ws, path, editor)
    file = paths.file_at(ws, path)
    with ws.lock():
        sync(ws)
        known = Home(ws).known(path)
        with contents_of(ws) as contents:
            before = disk.read(file, known) or contents.text(path).encode()
            base = known.written or Version("", 0, contents.seq, disk.edition(ws))
    copy = file.with_name(f".{file.name}.{ws.now()}.edit.md")
    write_atomically(copy, before)
    try:
        editor(copy)
    except BaseException:
        copy.unlink(missing_ok=True)
        raise
    # If it cannot be read, the error names the copy, which stays so that no typing is lost.
    after = disk.read(copy, known)
    emptied = is_blank(disk.text_of(after, str(copy))[0])
    change = None if after == before or emptied else _hand_in(ws, path, after, base)
    copy.unlink(missing_ok=True)
    return change


def _hand_in(ws: Workspace, path: str, data: bytes, base: Version) -> Change | None:
    with ws.lock():
        sync(ws)
        seq, home = last_seq(ws.db), Home(ws)
        waiting = base._replace(digest=disk.digest_of(data), size=len(data), status="waiting")
        home.known(path).intended = waiting
        home.save()
        write_atomically(ws.folder / path, data)
        sync(ws)
        return next(iter(list_changes(ws.db, after=seq, actor="file")), None)
