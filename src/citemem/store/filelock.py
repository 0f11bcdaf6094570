"""A lock on a file or folder, against other processes and threads, that dies with its holder.

The `filelock` package has no shared lock on a folder, and importing it would slow every hook.
"""

import fcntl
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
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
    descriptor = _take(path, fcntl.LOCK_EX, timeout)
    try:
        _held.add(holder)
        yield
    finally:
        _held.discard(holder)
        os.close(descriptor)


def share_lock(path: Path, timeout: float) -> Callable[[], object]:
    """Keep `file_lock` off a path, as any number may. Gives the function that lets go."""
    if (os.getpid(), threading.get_ident(), path) in _held:
        return lambda: None
    return partial(os.close, _take(path, fcntl.LOCK_SH, timeout))


def _take(path: Path, kind: int, timeout: float) -> int:
    try:
        descriptor = os.open(path, os.O_RDONLY | (0 if path.is_dir() else os.O_CREAT), 0o600)
    except OSError as error:
        raise StoreError(
            f"Cannot lock {path}: {error.strerror}. Check that the folder is writable and has room."
        ) from None
    try:
        _wait_for(descriptor, kind, path, timeout)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


def _wait_for(descriptor: int, kind: int, path: Path, timeout: float) -> None:
    deadline = time.monotonic() + timeout
    while True:
        try:
            fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
            return
        except BlockingIOError:
            if time.monotonic() >= deadline:
                raise BusyError(
                    f"Another citemem process holds {path}. Try again when it has finished."
                ) from None
            time.sleep(0.003)
