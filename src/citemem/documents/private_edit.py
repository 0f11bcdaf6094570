"""Lending a file to an editor when the profile may leave no plain text on disk."""

import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from citemem.documents import disk
from citemem.documents.library import read_document, rebased, save_document
from citemem.documents.markdown import is_blank
from citemem.errors import BusyError, CitememError
from citemem.records import Change
from citemem.records.documents import Document
from citemem.store.filelock import file_lock
from citemem.store.workspace import Workspace

_PREFIX = "citemem-edit-"


def edit_privately(ws: Workspace, path: str, editor: Callable[[Path], None]) -> Change | None:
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
    in_memory = [os.environ.get("XDG_RUNTIME_DIR", ""), "/dev/shm"]
    parent = next((place for place in in_memory if os.access(place, os.W_OK)), None)
    if parent is None:
        parent = tempfile.gettempdir()
        ws.notify(
            f"This system has no folder in memory, so the copy is in {parent} while you edit."
        )
    _sweep(Path(parent))
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, signal.SIGHUP):
                former = signal.signal(number, lambda number, _: sys.exit(128 + number))
                stack.callback(signal.signal, number, former)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent)))
        stack.enter_context(file_lock(folder, 1))
        yield folder


def _sweep(parent: Path) -> None:
    """Remove the folders of edits that were killed. A running edit holds a lock on its folder."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError, BusyError):
            if folder.lstat().st_uid == os.getuid() and any(folder.iterdir()):
                with file_lock(folder, 0):
                    shutil.rmtree(folder)
