"""Finding the files worth a look in a path: a file, a folder or a zip."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath

from citemem.errors import InputError, NotFoundError
from citemem.importers.archives import READ_ERRORS, Unpacker
from citemem.importers.formats import claude_ai
from citemem.importers.notes.layout import is_workspace
from citemem.importers.source import MAX_IN_MEMORY_BYTES, Source, on_disk
from citemem.records.imports import ImportReport, Problem

MAX_UNPACKED_BYTES = 4_000_000_000

# OpenClaw renames a session's log when the session is reset.
_WANTED = re.compile(
    r"(?i)\.(?:json|jsonl|ndjson|md|mdc|cursorrules|db|sqlite3?|zip|jsonl\.zst|jsonl\.reset\..+)$"
)
# These are macOS's resource forks, and the uploads in an export from OpenAI's privacy portal.
_UNWANTED = re.compile(r"\._|Files__.*\.zip")
# These hold code, caches, and an agent's own guesses.
_LEFT_OUT = {
    *(".git", "node_modules", ".venv", "venv", "site-packages", "__pycache__", "__macosx"),
    *("skills", "plugins", "templates", "hermes-agent", ".dreams", "dreaming"),
}


@contextmanager
def sources_in(
    path: Path, report: ImportReport, only: Sequence[Path] = ()
) -> Iterator[list[Source]]:
    """The candidates in order of name. `only` names the parts of a folder to look in.

    Past the size limit, nothing in a file or a zip is read at all.
    """
    with ExitStack() as stack:
        try:
            if path.is_dir():
                roots = only or [path, *_sessions_kept_elsewhere(path)]
                paths = [found for root in roots for found in _in_folder(root, report)]
                sources = list(_readable(paths, stack, report))
            elif path.exists() and not path.is_file():
                raise InputError(f"{path} is not a regular file. Save its content to one first.")
            else:
                sources = _unpacked(path, stack)
                sources += _readable(claude_ai.parts_beside(on_disk(path)), stack, report)
        except FileNotFoundError:
            raise NotFoundError(f"There is no file or folder at {path}. Check the path.") from None
        except (*READ_ERRORS, ValueError) as error:
            raise InputError(
                f"Cannot read {path}: {describe(error)}. Check the file, or export it again."
            ) from None
        yield sources


@contextmanager
def sources_in_content(name: str, content: bytes) -> Iterator[list[Source]]:
    """The same for a file that was sent to a server, and is never written to its disk."""
    sent = Source(name, PurePosixPath("/upload", name), len(content), partial(io.BytesIO, content))
    with ExitStack() as stack:
        unpacker = Unpacker(stack, MAX_IN_MEMORY_BYTES, _is_wanted, in_memory=True)
        try:
            sources = list(unpacker.files_in(sent))
        except (*READ_ERRORS, ValueError) as error:
            raise InputError(f"Cannot read {name}: {describe(error)}. Export it again.") from None
        yield sources


def describe(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error) or "it ends too early"


def _unpacked(path: Path, stack: ExitStack) -> list[Source]:
    return list(Unpacker(stack, MAX_UNPACKED_BYTES, _is_wanted).files_in(on_disk(path)))


def _readable(paths: Sequence[Path], stack: ExitStack, report: ImportReport) -> Iterator[Source]:
    """Among several files, one that cannot be opened costs only itself."""
    for path in paths:
        try:
            yield from _unpacked(path, stack)
        except InputError as error:
            report.add_problem(Problem(str(path), None, str(error).removeprefix(f"{path} ")))
        except (*READ_ERRORS, ValueError) as error:
            report.add_problem(Problem(str(path), None, f"cannot read it: {describe(error)}"))


def _sessions_kept_elsewhere(workspace: Path) -> list[Path]:
    """The session files that nanobot keeps beside a workspace, in a folder named by its id."""
    marker = workspace / ".nanobot" / "workspace-id"
    if not os.path.isfile(marker):
        return []
    with marker.open(encoding="ascii", errors="replace") as stream:
        name = stream.read(100).strip()
    folder = workspace.resolve().parent / "sessions" / name
    return [folder] if name.isalnum() and folder.is_dir() else []


def _is_wanted(inner: PurePosixPath) -> bool:
    is_left_out = not _LEFT_OUT.isdisjoint(part.lower() for part in inner.parts[:-1])
    return bool(_WANTED.search(inner.name)) and not is_left_out and not _UNWANTED.match(inner.name)


def _in_folder(root: Path, report: ImportReport) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        report.add_problem(Problem(str(error.filename), None, describe(error)))

    if root.is_file():
        yield root
        return
    for folder, subfolders, names in os.walk(root, onerror=unreadable):
        subfolders[:] = sorted(name for name in subfolders if name.lower() not in _LEFT_OUT)
        for path in (Path(folder, name) for name in sorted(names)):
            if not (_is_wanted(PurePosixPath(path.name)) and os.path.isfile(path)):
                continue
            if path.suffix.lower() == ".zip" and _is_among_work(path, root):
                reason = "a zip among an agent's or a project's files; give its own path to read it"
                report.skipped.append(Problem(str(path), None, reason))
            else:
                yield path


def _is_among_work(path: Path, root: Path) -> bool:
    """Such a zip is a download or an old backup, and no export."""
    folders = (folder for folder in path.parents if folder.is_relative_to(root))
    return any(is_workspace(folder) or os.path.exists(folder / ".git") for folder in folders)
