"""Starting compaction and Dream in a process of their own, so that no agent waits for them."""

import os
import sys

from citemem.erase.job import unfinished
from citemem.store.workspace import Workspace


def start_if_due(ws: Workspace, *, session_ended: bool = False) -> None:
    from citemem.learn.compaction import any_due
    from citemem.learn.schedule import is_due

    # The command finishes an interrupted erasure as it opens the profile.
    if unfinished(ws.db) or (
        not ws.frozen and (is_due(ws, session_ended=session_ended) or any_due(ws))
    ):
        _start_detached(ws, "--if-due", *(["--session-end"] if session_ended else []))


def start_dream(ws: Workspace) -> None:
    """Start Dream, whatever its schedule says."""
    _start_detached(ws)


def _start_detached(ws: Workspace, *flags: str) -> None:
    """Start it with its own streams and process group, or the host would wait for it or end it."""
    import subprocess
    import threading

    command = [sys.executable, "-P", "-m", "citemem", "dream", *flags, "--profile", ws.profile]
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=ws.home,
        env=os.environ | {"CITEMEM_HOME": str(ws.home)},
        start_new_session=True,
    )
    # A long-lived program would otherwise collect dead children.
    threading.Thread(target=process.wait, daemon=True).start()
