"""Starting compaction, Dream and sync in their own processes, so that no agent waits for them."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from citemem import system
from citemem.erase.job import unfinished
from citemem.errors import BusyError
from citemem.store.synced import is_sync_due
from citemem.store.workspace import Workspace


def start_if_due(ws: Workspace, *, session_ended: bool = False) -> None:
    from citemem.learn.compaction import any_due
    from citemem.learn.schedule import is_due

    flags = ["--if-due", *(["--session-end"] if session_ended else [])]
    may_start = ws.config["dream.background"] and not ws.frozen
    # The command finishes an interrupted erasure as it opens the profile.
    if unfinished(ws.db) or (may_start and (is_due(ws, session_ended) or any_due(ws))):
        _start_detached(ws, "dream", *flags)
    if ws.config["dream.background"] and is_sync_due(ws.db, ws.now(), session_ended=session_ended):
        _start_detached(ws, "sync", *flags)


def start_dream(ws: Workspace) -> None:
    """Start Dream, whatever its schedule says."""
    _start_detached(ws, "dream")


def start_catching_up(ws: Workspace) -> None:
    """Have hand edits taken in. Dream runs after that only if it is due."""
    _start_detached(ws, "dream", "--if-due")


@contextmanager
def taking_turns(ws: Workspace, *, session_ended: bool = False) -> Iterator[bool]:
    """Let one run go at a time, and give whether this one may.

    One more waits, for a turn may have come after the running one last looked. It will read
    all that waits by then, so any further run has nothing to do.
    """
    with ExitStack() as running:
        may_run = False
        waiting = "background-after-end" if session_ended else "background-next"
        with suppress(BusyError), ws.db.lock(waiting, 0):
            running.enter_context(ws.db.lock("background", ws.timeout))
            may_run = True
        yield may_run


def _start_detached(ws: Workspace, *words: str) -> None:
    import threading

    command = [sys.executable, "-P", "-m", "citemem", *words, "--profile", ws.profile]
    process = system.start_detached(command, ws.home, os.environ | {"CITEMEM_HOME": str(ws.home)})
    # A long-lived program would otherwise collect dead children.
    threading.Thread(target=process.wait, daemon=True).start()
