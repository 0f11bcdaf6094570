"""The two-way files on disk, and what we last knew of each. That knowledge holds no text."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from stat import S_ISREG

from citemem import system
from citemem.errors import InputError, LimitError, StoreError
from citemem.quick_typing import Any, NamedTuple
from citemem.store.connect import is_shared
from citemem.store.files import write_atomically
from citemem.store.workspace import Workspace
from citemem.text.decoding import BOM, decode
from citemem.text.hashes import sha256_hex

MAX_FILE_BYTES = 5 * 1024 * 1024

# A file this young could change again without its times showing it, so its bytes are compared.
_YOUNG_NS = 2_000_000_000


class Version(NamedTuple):
    """One version of a file's bytes, and the change whose contents it started from.

    `status` is `written` (they show that change), `taken` (a hand edit that is in the ledger) or
    `waiting` (one that is not). `withheld` numbers the lines that exist only in the file.
    `name` is what their version line says. Release 0.1.0 wrote none.
    """

    digest: str
    size: int
    seq: int
    edition: str
    status: str = "written"
    codec: str = "utf-8"
    withheld: tuple[int, ...] = ()
    name: str = ""


class Known:
    """What we last saw of a file.

    `intended` is noted before a write, so that a crash on either side of it is no edit.
    `unnamed_saves` are the latest changes that came from saves without a version line.
    """

    def __init__(
        self,
        written: Version | None = None,
        intended: Version | None = None,
        stat: list[int] | None = None,
        unnamed_saves: Sequence[int] = (),
    ) -> None:
        self.written, self.intended = written, intended
        self.stat, self.unnamed_saves = stat, unnamed_saves

    def version_of(self, data: bytes) -> Version | None:
        digest = digest_of(data)
        return next((v for v in (self.intended, self.written) if v and v.digest == digest), None)


class Home:
    """The last change that was written to this home's files, and what we know of each."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._mark = "files" + _home_key(ws)
        self._saved = ws.db.mark(self._mark) or "{}"
        stored = json.loads(self._saved)
        self.seq: int = stored.get("seq", 0)
        self.edition: str = stored.get("edition", "")
        self.stamps: dict[str, Any] = stored.get("stamps", {})
        self.files = {
            path: Known(_version(written), _version(intended), *rest)
            for path, (written, intended, *rest) in stored.get("files", {}).items()
        }

    def known(self, path: str) -> Known:
        return self.files.setdefault(path, Known())

    @contextmanager
    def tentatively(self, path: str) -> Iterator[None]:
        """Wrap a transaction, and drop what it noted about a file if it fails."""
        known = self.known(path)
        before = known.written, known.intended, known.unnamed_saves, self._saved
        try:
            yield
        except BaseException:
            known.written, known.intended, known.unnamed_saves, self._saved = before
            raise

    def save(self) -> None:
        files = {
            path: (known.written, known.intended, known.stat, known.unnamed_saves)
            for path, known in self.files.items()
            if known.written or known.intended
        }
        fields = {"seq": self.seq, "edition": self.edition, "stamps": self.stamps, "files": files}
        if (text := json.dumps(fields)) != self._saved:
            self._ws.db.set_mark(self._mark, text)
            self._saved = text


def _version(stored: list[Any] | None) -> Version | None:
    if not stored:
        return None
    version = Version(*stored)
    # Release 0.1.0 kept a number in the name's place.
    name = version.name if isinstance(version.name, str) else ""
    return version._replace(withheld=tuple(version.withheld), name=name)


def _home_key(ws: Workspace) -> str:
    """A suffix that tells this home's marks from those of other homes that share the database."""
    if not is_shared(ws.config):
        return ""
    file = ws.folder / ".home"
    if not file.exists():
        with ws.lock():
            if not file.exists():
                write_atomically(file, os.urandom(16).hex().encode())
    return "." + digest_of(file.read_bytes() + os.fsencode(ws.folder))


def edition(ws: Workspace) -> str:
    """A value that changes at each erasure or rebuild, as those can alter past versions."""
    return f"{ws.epoch}.{ws.db.mark('last.edition') or 0}"


def epoch_of(edition: str) -> int:
    return int(edition.partition(".")[0])


def new_edition(ws: Workspace) -> None:
    ws.db.next_id("edition")


def digest_of(data: bytes) -> str:
    return sha256_hex(data)[:24]


def settled_stat(file: Path) -> list[int] | None:
    """A fingerprint that tells whether a file has changed. None if it is missing or young."""
    try:
        found = file.stat()
    except OSError:
        return None
    if time.time_ns() - system.changed_ns(found) < _YOUNG_NS:
        return None
    return [found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino]


def read(file: Path, known: Known) -> bytes:
    """A file's bytes, which are none if it is missing. One that we wrote may be of any size."""
    ours = [version.size for version in (known.written, known.intended) if version]
    try:
        found = file.stat()
        if not S_ISREG(found.st_mode):
            raise InputError(f"{file} is not a regular file. Move it aside.")
        if found.st_size > MAX_FILE_BYTES and found.st_size not in ours:
            raise LimitError(f"{file} is over 5 MB. Shorten it, or delete it to have it rewritten.")
        return system.patiently(file.read_bytes)
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from None


def text_of(data: bytes, name: str) -> tuple[str, str]:
    """The text, which keeps a byte-order mark as its first character, and its codec."""
    text, encoding = decode(data, name)
    if "\x00" in text:
        raise InputError(f"{name} holds NUL bytes, so it is not text. Save it as UTF-8.")
    return (BOM if encoding.bom else "") + text, encoding.name


def staging_for(file: Path) -> Path:
    target = Path(os.path.realpath(file))
    return target.with_name(f".{target.name}.new")


def replace(file: Path, data: bytes, expected: bytes, known: Known) -> bool:
    """Write a file whole, unless it has been saved since it held `expected`."""
    staged, target = staging_for(file), Path(os.path.realpath(file))
    write_atomically(staged, data)
    try:
        if file.exists():
            staged.chmod(file.stat().st_mode & 0o777)
        # The slow part is done, so the gap between this look and the rename is as short as can be.
        if read(file, known) != expected:
            return False
        swapped = system.exchange(staged, target)
        if swapped and read(staged, known) == expected:
            return True
        # After a swap, this puts back a save that fell in that gap.
        system.patiently(os.replace, staged, target)
        return not swapped
    except OSError as error:
        raise StoreError(f"Cannot write {file}: {error.strerror}. Check its folder.") from None
    finally:
        staged.unlink(missing_ok=True)
