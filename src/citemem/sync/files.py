"""The folder and its files. A file is written once, under a name that holds its size and hash."""

import hashlib
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from citemem.store import keys, schema
from citemem.store.files import write_atomically

PLAIN = "plain"

_PARTS = r"(?P<order>[0-9a-f]{20})-(?P<size>\d+)-(?P<hash>[0-9a-f]{24})"
# A carrier may add to the name of a file that it delivers twice.
_NAME = re.compile(rf"{_PARTS}.*\.(?P<kind>batch|erasure|card)", re.I)
_DRAFT = re.compile(rf"\.{_PARTS}\.\w+\.\d+\.tmp")
_HEADER = re.compile(rb"citemem-sync (\d+) (\w+)\n")
_NONCE = 12


class Listed(NamedTuple):
    """`path` is within the folder, and starts with the id of the computer that wrote it."""

    path: str
    kind: str
    order: int
    stat: str

    @property
    def owner(self) -> str:
        return self.path.partition("/")[0]

    @property
    def size(self) -> int:
        return int(self.stat.partition(" ")[0])


class Unreadable(Exception):
    """Its message names the cause and the remedy. `is_damaged` means that waiting may not help."""

    def __init__(self, why: str, *, is_damaged: bool = False, seal: str | None = None) -> None:
        super().__init__(why)
        self.is_damaged = is_damaged
        self.seal = seal


class Folder:
    """`files` are those that were there on opening, with this computer's changes since."""

    def __init__(self, root: Path, key: bytes | None = None) -> None:
        self.root = root
        self.key = key
        self.files: dict[str, Listed] = {}
        self.drafts: list[str] = []
        """What a writer that was killed has left behind."""
        self.evicted: set[str] = set()
        """The files of which iCloud keeps only a placeholder here."""
        for path, entry in _walk(root):
            if _DRAFT.fullmatch(entry.name):
                self.drafts.append(path)
            elif entry.name.endswith(".icloud"):
                self.evicted.add(path.replace("/.", "/").removesuffix(".icloud"))
            elif found := _NAME.fullmatch(entry.name):
                with suppress(FileNotFoundError):
                    self._note(path, found, entry.stat())

    def _note(self, path: str, name: re.Match[str], stat: os.stat_result) -> Listed:
        fingerprint = f"{stat.st_size} {stat.st_mtime_ns}"
        self.files[path] = Listed(path, name["kind"].lower(), int(name["order"], 16), fingerprint)
        return self.files[path]

    @property
    def seal(self) -> str:
        return keys.fingerprint(self.key) if self.key else PLAIN

    def of_kind(self, kind: str) -> list[Listed]:
        """Oldest first, as far as the writers' clocks tell."""
        return sorted((f for f in self.files.values() if f.kind == kind), key=lambda f: f.order)

    def write(self, owner: str, kind: str, order: int, content: dict[str, Any]) -> Listed:
        return self.put(*self.pack(owner, kind, order, content))

    def pack(self, owner: str, kind: str, order: int, content: dict[str, Any]) -> tuple[str, bytes]:
        """A new file's path and bytes."""
        header = f"citemem-sync {schema.VERSION} {self.seal}\n".encode()
        body = zlib.compress(json.dumps(content, separators=(",", ":")).encode())
        if self.key:
            nonce = os.urandom(_NONCE)
            body = nonce + self._cipher().encrypt(nonce, body, header)
        data = header + body
        return f"{owner}/{order:020x}-{len(data)}-{_hash(data)}.{kind}", data

    def put(self, path: str, data: bytes) -> Listed:
        file = self.root / path
        write_atomically(file, data)
        name = _NAME.fullmatch(file.name)
        assert name is not None
        return self._note(path, name, file.stat())

    def read(self, path: str) -> tuple[dict[str, Any], str]:
        """A file's content, and the fingerprint of the key that it is under."""
        data = self.checked(path)
        header = _HEADER.match(data)
        if header is None or int(header[1]) > schema.VERSION:
            raise Unreadable("was written by a newer citemem. Upgrade this one to read it.")
        seal, body = header[2].decode(), data[header.end() :]
        if seal not in (PLAIN, self.seal):
            why = "is under another key. Give every computer the same: see `citemem sync --help`."
            raise Unreadable(why, seal=seal)
        try:
            if seal != PLAIN:
                body = self._decrypted(body, header[0])
            return dict(json.loads(zlib.decompress(body))), seal
        except (ValueError, TypeError, zlib.error):
            raise damaged() from None

    def checked(self, path: str) -> bytes:
        """A file's bytes, if they are what its name says."""
        name = _NAME.fullmatch(path.rpartition("/")[2])
        assert name is not None
        try:
            with (self.root / path).open("rb") as stream:
                data = stream.read(int(name["size"]) + 1)
        except OSError as error:
            raise Unreadable(f"cannot be read: {error.strerror}. It will be tried again.") from None
        if len(data) < int(name["size"]):
            raise Unreadable("has not arrived whole. It will be tried again.", is_damaged=True)
        if _hash(data) != name["hash"].lower():
            raise damaged()
        return data

    def seals(self) -> set[str]:
        """The fingerprints of the keys that the files are under."""
        found = set()
        for path in self.files:
            with suppress(Unreadable):
                if header := _HEADER.match(self.checked(path)):
                    found.add(header[2].decode())
        return found - {PLAIN}

    def delete(self, path: str) -> None:
        (self.root / path).unlink(missing_ok=True)
        self.files.pop(path, None)

    def _cipher(self) -> Any:
        return keys.require("cryptography.hazmat.primitives.ciphers.aead").AESGCM(self.key)

    def _decrypted(self, body: bytes, header: bytes) -> bytes:
        try:
            return bytes(self._cipher().decrypt(body[:_NONCE], body[_NONCE:], header))
        except keys.require("cryptography.exceptions").InvalidTag:
            raise damaged() from None


def damaged() -> Unreadable:
    why = "is damaged. A computer that has its contents writes them again at its next sync."
    return Unreadable(why, is_damaged=True)


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def _walk(root: Path) -> Iterator[tuple[str, os.DirEntry[str]]]:
    for computer in list(os.scandir(root)):
        if computer.is_dir(follow_symlinks=False) and not computer.name.startswith("."):
            for entry in list(os.scandir(computer.path)):
                if entry.is_file(follow_symlinks=False):
                    yield f"{computer.name}/{entry.name}", entry
