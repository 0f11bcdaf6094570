"""A file to read, on disk or inside an archive. Nothing here writes to it."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, Any

from citemem.errors import InputError
from citemem.importers.json_stream import Broken, json_records
from citemem.records.imports import Problem
from citemem.text.decoding import utf8_chunks

MAX_IN_MEMORY_BYTES = 200_000_000

Record = dict[str, Any]


@dataclass(frozen=True)
class Source:
    name: str
    """As it is shown to the person."""
    place: PurePosixPath
    """Its whole path, from which a memory folder's layout is told."""
    size: int
    open: Callable[[], IO[bytes]]
    path: Path | None = None
    """None inside an archive."""
    on_problem: Callable[[Problem], None] = lambda problem: None
    on_skip: Callable[[Problem], None] = lambda problem: None
    on_read: Callable[[int], None] = lambda position: None

    def report(self, line: int | None, message: str) -> None:
        self.on_problem(Problem(self.name, line, message))

    def pass_over(self, line: int | None, what: str) -> None:
        self.on_skip(Problem(self.name, line, what))

    def text_beside(self, name: str) -> str | None:
        """The first line of a small file near this one, if both are on disk."""
        with suppress(OSError):
            if self.path and (other := self.path.parent / name).is_file():
                with other.open(encoding="utf-8", errors="replace") as stream:
                    return stream.readline(4096).strip() or None
        return None

    def object_beside(self, name: str) -> Record:
        """The JSON object in a file beside this one, or an empty one."""
        with suppress(OSError, InputError):
            if self.path and (other := self.path.with_name(name)).is_file():
                return _object_in(other, other.stat().st_mtime_ns)
        return {}

    def quietly(self) -> "Source":
        """A copy of this source for reading ahead, which reports neither progress nor problems."""
        return replace(self, on_problem=lambda problem: None, on_read=lambda position: None)

    def values(self) -> Iterator[tuple[int, object]]:
        with self.open() as stream:
            for found in json_records(utf8_chunks(stream)):
                self.on_read(stream.tell())
                yield found

    def records(self) -> Iterator[tuple[int, Record]]:
        """Each JSON object with its line. Anything else is reported."""
        for line, value in self.values():
            if isinstance(value, dict):
                yield line, value
            else:
                reason = value.reason if isinstance(value, Broken) else "expected a JSON object"
                self.report(line, reason)

    def is_database(self) -> bool:
        with self.open() as stream:
            return stream.read(16) == b"SQLite format 3\x00"

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        """Open it with SQLite, through a copy if need be, so that no file is made beside it."""
        with ExitStack() as stack:
            # What was sent to a server stays off its disk, which may hold only encrypted data.
            in_memory = self.path is None and self.size <= MAX_IN_MEMORY_BYTES
            if in_memory:
                address = ":memory:"
            elif self.path and not self._journals():
                address = f"{self.path.resolve().as_uri()}?mode=ro&immutable=1"
            else:
                folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="citemem-"))
                address = self._copy_to(Path(folder)).as_uri()
            connection = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
            if in_memory:
                connection.deserialize(self._without_wal())
            connection.row_factory = sqlite3.Row
            connection.text_factory = lambda data: data.decode("utf-8", "replace")
            yield connection

    def _without_wal(self) -> bytearray:
        """The bytes with the WAL flag cleared, since SQLite opens no WAL database in memory."""
        with self.open() as stream:
            image = bytearray(stream.read())
        image[18:20] = b"\x01\x01"
        return image

    def _journals(self) -> dict[str, Path]:
        if self.path is None:
            return {}
        beside = {end: Path(f"{self.path.resolve()}{end}") for end in ("-wal", "-journal")}
        return {end: path for end, path in beside.items() if path.is_file()}

    def _copy_to(self, folder: Path) -> Path:
        copy = folder / "source.db"
        with self.open() as original, copy.open("wb") as target:
            shutil.copyfileobj(original, target)
        for end, journal in self._journals().items():
            shutil.copyfile(journal, f"{copy}{end}")
        return copy


def on_disk(path: Path) -> Source:
    place = PurePosixPath(Path(os.path.abspath(path)).as_posix())
    return Source(str(path), place, path.stat().st_size, lambda: path.open("rb"), path)


@lru_cache(maxsize=1)
def _object_in(path: Path, modified: int) -> Record:
    """An index is asked for by each of the sessions that it lists."""
    return next((record for _, record in on_disk(path).records()), {})
