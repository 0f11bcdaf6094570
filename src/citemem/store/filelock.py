"""A lock on a file or folder, against other processes and threads, that dies with its holder.

The `filelock` package cannot lock a folder, its native locks cannot be shared, and importing it
would slow every hook.
"""

import os
import time
from _thread import get_ident
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from citemem import system
from citemem.errors import BusyError, StoreError

_held: set[tuple[int, int, Path]] = set()


@contextmanager
def file_lock(path: Path, timeout: float) -> Iterator[None]:
    """Re-entrant within a thread. The lock is taken on a descriptor of its own each time."""
    holder = (os.getpid(), get_ident(), path)
    if holder in _held:
        yield
        return
    descriptor = _take(path, timeout, shared=False)
    try:
        _held.add(holder)
        yield
    finally:
        _held.discard(holder)
        system.close_lock(descriptor, path)


def share_lock(path: Path, timeout: float) -> Callable[[], object]:
    """Keep `file_lock` off a path, as any number may. Gives the function that lets go."""
    if (os.getpid(), get_ident(), path) in _held:
        return lambda: None
    return partial(system.close_lock, _take(path, timeout, shared=True), path)


def _take(path: Path, timeout: float, *, shared: bool) -> int:
    try:
        descriptor = system.open_lock(path)
    except OSError as error:
        raise StoreError(
            f"Cannot lock {path}: {error.strerror}. Check that the folder is writable and has room."
        ) from None
    try:
        _wait_for(descriptor, path, timeout, shared=shared)
    except BaseException:
        system.close_lock(descriptor, path)
        raise
    return descriptor


def _wait_for(descriptor: int, path: Path, timeout: float, *, shared: bool) -> None:
    deadline = time.monotonic() + timeout
    while not system.try_lock(descriptor, shared=shared):
        if time.monotonic() >= deadline:
            raise BusyError(
                f"Another citemem process holds {path}. Try again when it has finished."
            )
        time.sleep(0.003)
