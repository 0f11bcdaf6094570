"""A lock on a file, held against other processes and threads, and freed when its holder dies."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from citemem.errors import BusyError, StoreError

_held: set[tuple[int, int, Path]] = set()


@contextmanager
def file_lock(path: Path, timeout: float) -> Iterator[None]:
    """Re-entrant within a thread. The lock is taken on a descriptor of its own each time."""
    holder = (os.getpid(), threading.get_ident(), path)
    if holder in _held:
        yield
        return
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)
    except OSError as error:
        raise StoreError(
            f"Cannot lock {path}: {error.strerror}. Check that the folder is writable and has room."
        ) from None
    try:
        _wait_for(descriptor, path, timeout)
        _held.add(holder)
        yield
    finally:
        _held.discard(holder)
        os.close(descriptor)


def _wait_for(descriptor: int, path: Path, timeout: float) -> None:
    deadline = time.monotonic() + timeout
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        except BlockingIOError:
            if time.monotonic() >= deadline:
                raise BusyError(
                    f"Another citemem process holds {path}. Try again when it has finished."
                ) from None
            time.sleep(0.003)
