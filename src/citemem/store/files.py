"""Writing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter
from pathlib import Path

from citemem import system
from citemem.errors import StoreError


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as stream:
        stream.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[BufferedWriter]:
    """Keep the file's permissions, and a link to it. A new file is for its owner alone."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        mode = target.stat().st_mode & 0o777 if target.exists() else 0o600
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as stream:
            yield stream
            stream.flush()
            system.flush(stream.fileno())
        system.patiently(os.replace, draft, target)
    except OSError as error:
        raise StoreError(
            f"Cannot write {path}: {error.strerror}. "
            "Check that its folder is writable, the disk has room, and no other program holds it."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()
