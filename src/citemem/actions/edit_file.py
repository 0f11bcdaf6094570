"""Editing a memory file in an outside editor, which is given a copy of it."""

import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from citemem import system
from citemem.actions.documents import read_document, rebased, save_document
from citemem.documents import disk, paths
from citemem.documents.disk import Home
from citemem.documents.markdown import is_blank
from citemem.documents.sync import sync
from citemem.documents.version_line import with_version, without_version
from citemem.errors import BusyError, CitememError, InputError
from citemem.ledger.changes import list_changes
from citemem.records import Change
from citemem.records.documents import Document
from citemem.store.filelock import file_lock
from citemem.store.files import write_atomically
from citemem.store.log import last_seq
from citemem.store.workspace import Workspace

_PREFIX = "citemem-edit-"


def path_named(ws: Workspace, name: str) -> str:
    """Return the path that `user`, `soul`, `memory` or `project` stands for here."""
    short = name.lower().removesuffix(".md")
    if short == "project":
        if ws.project is None:
            raise InputError("This folder is no project. Run the command in the project's folder.")
        return paths.project_memory(ws.project)
    if short == "soul" and ws.persona:
        return paths.persona_soul(ws.persona)
    return f"{short.upper()}.md" if short in ("user", "soul", "memory") else name


def edit_with(ws: Workspace, path: str, editor: Callable[[Path], None]) -> Change | None:
    """Let `editor` change a copy of a two-way file, then merge it in as a hand edit."""
    document = read_document(ws, path)
    if not document.editable:
        raise InputError(f"{path} is generated. Edit USER.md, SOUL.md or a MEMORY.md.")
    if not ws.files:
        return _edit_privately(ws, path, editor)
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
        change = _save_as_hand_edit(ws, path, named)
    copy.unlink(missing_ok=True)
    return change


def _save_as_hand_edit(ws: Workspace, path: str, data: bytes) -> Change | None:
    with ws.lock():
        sync(ws)
        seq = last_seq(ws.db)
        write_atomically(ws.folder / path, data)
        sync(ws)
        return next(iter(list_changes(ws.db, after=seq, actor="file")), None)


def _edit_privately(ws: Workspace, path: str, editor: Callable[[Path], None]) -> Change | None:
    """Edit a file through a temporary copy.

    A refused text goes back to the editor, so that it is not lost.
    """
    base = read_document(ws, path)
    with _private_folder(ws) as folder:
        copy = folder / Path(path).name
        copy.write_bytes(base.text.encode())
        refused = None
        while True:
            editor(copy)
            data = disk.read(copy, disk.Known())
            try:
                return _save(ws, path, base, disk.text_of(data, path)[0])
            except CitememError as error:
                if data == refused:
                    raise
                refused = data
                ws.notify(f"{error} The editor opens again; close it unchanged to give up.")


def _save(ws: Workspace, path: str, base: Document, edited: str) -> Change | None:
    if edited == base.text or is_blank(edited):
        return None
    with ws.lock():
        present = read_document(ws, path)
        text = rebased(ws, path, edited, base.version)
        return save_document(ws, path, text, present.revision)


@contextmanager
def _private_folder(ws: Workspace) -> Iterator[Path]:
    """A temporary folder, so that an editor's swap and backup files are removed with the copy."""
    parent = system.folder_in_memory()
    if parent is None:
        parent = tempfile.gettempdir()
        ws.notify(
            f"This system has no folder in memory, so the copy is in {parent} while you edit."
        )
    _remove_abandoned(Path(parent))
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in system.ending_signals():
                former = signal.signal(number, lambda number, _: sys.exit(128 + number))
                stack.callback(signal.signal, number, former)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent)))
        stack.enter_context(file_lock(folder, 1))
        yield folder


def _remove_abandoned(parent: Path) -> None:
    """Remove the folders of edits that were killed. A running edit holds a lock on its folder."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError, BusyError):
            if system.is_own(folder) and any(folder.iterdir()):
                with file_lock(folder, 0):
                    system.empty_folder(folder)
                folder.rmdir()
