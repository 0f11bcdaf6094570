"""Finding the files worth a look in a path: a file, a folder or a zip."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from citemem.errors import InputError, LimitError, NotFoundError
from citemem.importers.source import MAX_IN_MEMORY_BYTES, Source
from citemem.records.imports import Problem

MAX_UNPACKED_BYTES = 4_000_000_000
READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError)

_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_SUFFIXES = {".json", ".jsonl", ".ndjson", ".md", ".db", ".sqlite", ".sqlite3", ".zip"}
# These hold code, caches, and an agent's own guesses.
_LEFT_OUT = {
    *(".git", "node_modules", ".venv", "venv", "site-packages", "__pycache__", "__macosx"),
    *("skills", "plugins", "templates", "hermes-agent", ".dreams", "dreaming"),
}


@contextmanager
def sources_in(path: Path, on_problem: Callable[[Problem], None]) -> Iterator[list[Source]]:
    """The candidates in order of name. Past the size limit, nothing is read at all."""
    with ExitStack() as stack:
        try:
            if path.is_dir():
                folders = [path, *_sessions_kept_elsewhere(path)]
                sources = [found for root in folders for found in _in_folder(root, on_problem)]
            elif _is_zip(path):
                sources = _in_archive(stack.enter_context(zipfile.ZipFile(path)), path)
            else:
                sources = [_on_disk(path)]
                _check_size(sources[0].size, path)
        except FileNotFoundError:
            raise NotFoundError(f"There is no file or folder at {path}. Check the path.") from None
        except (*READ_ERRORS, ValueError) as error:
            raise InputError(
                f"Cannot read {path}: {describe(error)}. Check the file, or export it again."
            ) from None
        yield sources


def sources_in_content(path: Path, content: bytes) -> list[Source]:
    """The same for a file that was sent to a server, and is never written to its disk."""
    opener = partial(io.BytesIO, content)
    if content[:4] not in _ZIP_STARTS:
        return [Source(str(path), PurePosixPath("/upload", path.name), len(content), opener)]
    try:
        sources = _in_archive(zipfile.ZipFile(opener()), path)
    except (*READ_ERRORS, ValueError) as error:
        raise InputError(f"Cannot read {path}: {describe(error)}. Export it again.") from None
    if sum(source.size for source in sources) > MAX_IN_MEMORY_BYTES:
        raise LimitError(f"{path} is over 200 MB unpacked. Use `citemem import` for it.")
    return sources


def describe(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error) or "it ends too early"


def _sessions_kept_elsewhere(workspace: Path) -> list[Path]:
    """The session files that nanobot keeps beside a workspace, in a folder named by its id."""
    marker = workspace / ".nanobot" / "workspace-id"
    if not os.path.isfile(marker):
        return []
    with marker.open(encoding="ascii", errors="replace") as stream:
        name = stream.read(100).strip()
    folder = workspace.resolve().parent / "sessions" / name
    return [folder] if name.isalnum() and folder.is_dir() else []


def _is_zip(path: Path) -> bool:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. Save its content to one first.")
    with path.open("rb") as stream:
        return stream.read(4) in _ZIP_STARTS


def _check_size(size: int, path: Path) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise LimitError(
            f"{path} is {size / 1e9:.1f} GB unpacked, past the limit of 4 GB. Import it in parts."
        )


def _is_wanted(inner: PurePosixPath) -> bool:
    folders = {part.lower() for part in inner.parts[:-1]}
    is_resource_fork = inner.name.startswith("._")
    return inner.suffix.lower() in _SUFFIXES and not folders & _LEFT_OUT and not is_resource_fork


def _on_disk(path: Path) -> Source:
    place = PurePosixPath(Path(os.path.abspath(path)).as_posix())
    return Source(str(path), place, path.stat().st_size, lambda: path.open("rb"), path)


def _in_folder(root: Path, on_problem: Callable[[Problem], None]) -> Iterator[Source]:
    def unreadable(error: OSError) -> None:
        on_problem(Problem(str(error.filename), None, describe(error)))

    for folder, subfolders, names in os.walk(root, onerror=unreadable):
        subfolders[:] = sorted(name for name in subfolders if name.lower() not in _LEFT_OUT)
        for path in (Path(folder, name) for name in sorted(names)):
            if not (_is_wanted(PurePosixPath(path.name)) and os.path.isfile(path)):
                continue
            source = _on_disk(path)
            if source.size > MAX_UNPACKED_BYTES:
                on_problem(Problem(source.name, None, "the file is past the limit of 4 GB"))
            else:
                yield source


def _in_archive(archive: zipfile.ZipFile, path: Path) -> list[Source]:
    """Members are streamed, never unpacked, and zipfile stops each at its declared size."""
    members = [info for info in archive.infolist() if _is_wanted(PurePosixPath(info.filename))]
    _check_size(sum(info.file_size for info in members), path)
    if any(info.flag_bits & 1 for info in members):
        raise InputError(f"{path} is encrypted. Unpack it, then import the folder.")
    return [
        Source(
            f"{path}/{info.filename}",
            PurePosixPath("/", path.stem, info.filename.lstrip("/")),
            info.file_size,
            partial(_open_member, archive, info),
        )
        for info in sorted(members, key=lambda info: info.filename)
    ]


def _open_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile unpacks the other methods without a bound on each step's output.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("it is packed by an unusual method; unpack the archive first")
    try:
        return archive.open(info)
    except ValueError as error:
        raise zipfile.BadZipFile(error) from None
