"""The files inside zips, zips of zips and Zstandard files. The limits hold across all levels."""

import io
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import IO, cast

from citemem.errors import InputError, LimitError
from citemem.importers.source import Source

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

READ_ERRORS = (
    *(OSError, EOFError, NotImplementedError),
    *(zipfile.BadZipFile, zlib.error, zstd.ZstdError),
)

_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_ZSTD_START = b"\x28\xb5\x2f\xfd"
_MOST_LEVELS, _MOST_INNER_ZIPS = 3, 200


class Unpacker:
    """Opens one packed file. What it opens stays open until `stack` closes.

    `in_memory` is for a file that was sent to a server, and must stay off its disk.
    """

    def __init__(
        self,
        stack: ExitStack,
        limit: int,
        is_wanted: Callable[[PurePosixPath], bool],
        *,
        in_memory: bool = False,
    ) -> None:
        self._stack, self._limit, self._is_wanted = stack, limit, is_wanted
        self._in_memory = in_memory
        self._bytes = {"files": 0, "zips": 0}
        self._inner_zips = 0

    def files_in(self, source: Source, level: int = 1) -> Iterator[Source]:
        """The source itself, unless it is packed."""
        with source.open() as stream:
            start = stream.read(4)
        if start in _ZIP_STARTS:
            yield from self._in_zip(source, level)
        elif start == _ZSTD_START:
            yield self._decompressed(source)
        else:
            self._count("files", source.size if level == 1 else 0, source)
            yield source

    def _in_zip(self, source: Source, level: int) -> Iterator[Source]:
        """Members are streamed, and zipfile stops each at its declared size."""
        archive = self._stack.enter_context(zipfile.ZipFile(self._seekable(source, level)))
        members = [i for i in archive.infolist() if self._is_wanted(_place_of(i))]
        if any(info.flag_bits & 1 for info in members):
            raise InputError(f"{source.name} is encrypted. Unpack it, then import the folder.")
        for info in members:
            kind = "zips" if info.filename.lower().endswith(".zip") else "files"
            self._count(kind, info.file_size, source)
        folder = (
            source.place.with_suffix("") if level > 1 else PurePosixPath("/", source.place.stem)
        )
        for info in sorted(members, key=lambda info: info.filename):
            member = Source(
                f"{source.name}/{info.filename}",
                folder / _place_of(info),
                info.file_size,
                partial(_open_member, archive, info),
            )
            is_packed = member.place.suffix.lower() in (".zip", ".zst")
            yield from self.files_in(member, level + 1) if is_packed else [member]

    def _seekable(self, source: Source, level: int) -> IO[bytes]:
        """An inner zip is copied out, as each step back in it would unpack it from the start."""
        if level == 1:
            return self._stack.enter_context(source.open())
        self._inner_zips += 1
        if level > _MOST_LEVELS or self._inner_zips > _MOST_INNER_ZIPS:
            raise LimitError(
                f"{source.name} is past the limit of {_MOST_LEVELS} levels of zips, or "
                f"{_MOST_INNER_ZIPS} zips in one. Unpack the outer zip, and import the folder."
            )
        copy: IO[bytes] = io.BytesIO() if self._in_memory else tempfile.TemporaryFile()  # noqa: SIM115
        self._stack.enter_context(copy)
        with source.open() as stream:
            shutil.copyfileobj(stream, copy)
        return copy

    def _decompressed(self, source: Source) -> Source:
        """The size is found by reading, since the header need not give it."""
        size = 0
        with _open_zstd(source) as stream:
            while chunk := stream.read(1 << 20):
                size += len(chunk)
                self._count("files", len(chunk), source)
        place = source.place.with_name(source.place.name.removesuffix(".zst") or "file")
        return replace(source, place=place, size=size, open=partial(_open_zstd, source), path=None)

    def _count(self, kind: str, size: int, source: Source) -> None:
        self._bytes[kind] += size
        if self._bytes[kind] > self._limit:
            limit, remedy = "4 GB", "Import it in parts."
            if self._in_memory:
                limit, remedy = "200 MB", "Use `citemem import` for it."
            raise LimitError(f"{source.name} is past the limit of {limit} unpacked. {remedy}")


class _ZstdFile(zstd.ZstdFile):
    """Closes the stream under it too."""

    def __init__(self, packed: IO[bytes]) -> None:
        self._packed = packed
        super().__init__(packed)

    def close(self) -> None:
        super().close()
        self._packed.close()


def _place_of(info: zipfile.ZipInfo) -> PurePosixPath:
    """Windows PowerShell writes backslashes between a member's folders."""
    return PurePosixPath(info.filename.replace("\\", "/").lstrip("/"))


def _open_zstd(source: Source) -> IO[bytes]:
    return cast(IO[bytes], _ZstdFile(source.open()))


def _open_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile unpacks the other methods without a bound on each step's output.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("it is packed by an unusual method; unpack the archive first")
    try:
        return archive.open(info)
    except ValueError as error:
        raise zipfile.BadZipFile(error) from None
