"""Changes to a host's files: worked out in full and shown before any is written."""

import difflib
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from citemem.errors import ConflictError, InputError
from citemem.store.files import write_atomically
from citemem.text.decoding import decode
from citemem.text.secrets import redact


class Edit(NamedTuple):
    """A file's bytes before and after; None means no file. `ours` is a plug-in's own file."""

    path: Path
    before: bytes | None
    after: bytes | None
    ours: bool = False

    @property
    def action(self) -> str:
        return "remove" if self.after is None else "create" if self.before is None else "change"

    @property
    def diff(self) -> str:
        """Hosts keep API keys in these files, so the lines around ours are redacted."""
        if self.ours:
            return ""
        old, new = (
            redact(decode(data or b"")[0]).splitlines() for data in (self.before, self.after)
        )
        return "\n".join(list(difflib.unified_diff(old, new, n=2, lineterm=""))[2:])


def edit_text(path: Path, change: Callable[[str], str]) -> Edit:
    """Change a file of the host's, in its own encoding. `change` raises ValueError to refuse."""
    before = _read(path)
    old, encoding = decode(before or b"", str(path))
    try:
        new = change(old)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"Cannot use {path}: {error}. Nothing was changed. Correct the file and try again."
        ) from None
    if new == old:
        return Edit(path, before, before)
    return Edit(path, before, encoding.encode(new))


def own_file(path: Path, text: str | None) -> Edit:
    return Edit(path, _read(path), None if text is None else text.encode(), ours=True)


def apply(edits: Sequence[Edit]) -> None:
    for edit in edits:
        if _read(edit.path) != edit.before:
            raise ConflictError(f"{edit.path} has just changed, so nothing was written. Try again.")
    for edit in edits:
        if edit.after is None:
            _remove(edit.path)
        else:
            write_atomically(edit.path, edit.after)


def _remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    # A folder of ours goes with its last file. Codex's skills have a folder within theirs.
    folders = [path.parent, *([path.parent.parent] if path.parent.name == "agents" else [])]
    if folders[-1].name.startswith("citemem"):
        shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
        with suppress(OSError):
            for folder in folders:
                folder.rmdir()


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Nothing was changed. Check its permissions."
        ) from None
