"""The key of an encrypted folder. It is kept in the profile's database, which is encrypted too."""

import hashlib
import json
import os
import re
from pathlib import Path

from citemem.config import read_config_text
from citemem.errors import ConflictError, InputError
from citemem.store import keys
from citemem.store.workspace import Workspace
from citemem.sync.files import Folder

_MARK = "sync.key"
_PLAIN_FILES = "sync.plain"
_KEY = re.compile(r"\b[0-9a-fA-F]{64}\b")
_HOW = (
    "Run `citemem sync --show-key` on a computer that has it, "
    "then `citemem sync FOLDER --key` here."
)


def stored_key(ws: Workspace) -> bytes | None:
    return bytes.fromhex(ws.db.mark(_MARK) or "") or None


def store_key(ws: Workspace, key: bytes | None) -> None:
    ws.db.set_mark(_MARK, key.hex() if key else None)


def admit_plain_files(ws: Workspace, folder: Folder) -> None:
    """The first computer to encrypt a folder takes in the plain files that are there by then."""
    if folder.key and not folder.seals():
        ws.db.set_mark(_PLAIN_FILES, json.dumps(sorted(folder.files)))


def is_admitted(ws: Workspace, path: str) -> bool:
    """A file's name holds its hash, so no other can take its place."""
    return path in json.loads(ws.db.mark(_PLAIN_FILES) or "[]")


def choose_key(ws: Workspace, folder: Folder, typed: str | None = None) -> bytes | None:
    """The key that the folder's files are under, or a new one if the profile needs it."""
    seals = folder.seals()
    if not ws.db.cipher:
        if typed is not None or seals:
            raise not_encrypted(folder)
        return None
    if typed is not None:
        given = [bytes.fromhex(word) for word in _KEY.findall(typed)]
        if not given:
            raise InputError(f"That is not a key, which has 64 hexadecimal digits. {_HOW}")
    else:
        file = ws.config["key_file"]
        texts = [os.environ.get(keys.VARIABLE, "")]
        texts += [read_config_text(Path(file).expanduser())] if file else []
        given = [_derived(ws.db.cipher), *map(bytes.fromhex, _KEY.findall("\n".join(texts)))]
    for key in (*given, *map(_derived, given)):
        if not seals or keys.fingerprint(key) in seals:
            return key
    raise ConflictError(f"{folder.root} is under another key, so nothing was synced. {_HOW}")


def not_encrypted(folder: Folder) -> ConflictError:
    return ConflictError(
        f"{folder.root} is for an encrypted profile and this one is not, so nothing was synced. "
        f"Run `citemem profile encrypt`. The folder's key is needed too. {_HOW}"
    )


def _derived(profile_key: bytes) -> bytes:
    """So a home that has the same key needs no other, and the folder's opens no database."""
    return hashlib.blake2b(key=profile_key, person=b"citemem.sync", digest_size=32).digest()
