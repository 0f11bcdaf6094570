"""An encrypted profile's key: finding it, keeping it, and sealing small files with it.

A label beside the database says that it is encrypted, and holds each key's fingerprint and place,
never the key. While the database is being converted, the label lists every key it may be under.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from citemem import system
from citemem.config import Config, read_config_text
from citemem.errors import InputError, StoreError
from citemem.quick_typing import Any, NamedTuple
from citemem.store.filelock import file_lock
from citemem.store.files import write_atomically
from citemem.store.profile_folders import profile_in
from citemem.text.hashes import blake2b

LABEL = "memory.db.encrypted"
VARIABLE = "CITEMEM_KEY"
KEYRING = "keyring"

_SERVICE = "citemem"
_SEALED = b"citemem-sealed-1"
_from_keyring: dict[str, bytes] = {}
_at_hand: list[str] = []


class Entry(NamedTuple):
    """`place` is KEYRING, VARIABLE or a file's absolute path."""

    fingerprint: str
    place: str


PLAIN = Entry("", "")
"""Stands in a label while the database may be under no key at all."""


def require(module: str) -> Any:
    from importlib import import_module

    try:
        return import_module(module)
    except ImportError:
        raise StoreError(
            f"Encryption needs {module.partition('.')[0]}, which is not installed. "
            "Run: pip install 'citemem[encrypt]'"
        ) from None


def is_encrypted(folder: Path) -> bool:
    return os.path.exists(folder / LABEL)


def read_label(folder: Path) -> list[Entry]:
    """Newest first. Empty for a plain profile."""
    try:
        return [Entry(**entry) for entry in json.loads((folder / LABEL).read_bytes())["keys"]]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError, KeyError, TypeError):
        raise StoreError(
            f"Cannot read {folder / LABEL}, which names the profile's key. Nothing was changed. "
            "Check its permissions, or bring it back from a copy of the folder."
        ) from None


def write_label(folder: Path, entries: Sequence[Entry]) -> None:
    if entries:
        label = {"format": 1, "keys": [entry._asdict() for entry in entries]}
        write_atomically(folder / LABEL, json.dumps(label).encode())
    else:
        (folder / LABEL).unlink(missing_ok=True)
    # A key and its label must reach the disk before the database does.
    system.flush_folder(folder)


def inherit(folder: Path, heir: Path) -> None:
    """Have a profile that is about to be created encrypted as this one is, if it is."""
    if entries := [entry for entry in read_label(folder) if entry != PLAIN]:
        heir.mkdir(mode=0o700, exist_ok=True)
        write_label(heir, entries[-1:])


def fingerprint(key: bytes) -> str:
    return blake2b(key, person=b"citemem.name", digest_size=12).hexdigest()


def candidates(folder: Path, config: Config) -> Iterator[bytes | None]:
    """The keys to try, with None for no key.

    Asking for one more raises, since none was the right one.
    """
    entries = read_label(folder) or [PLAIN]
    for entry in entries:
        if entry == PLAIN:
            yield None
        elif key := find(entry, config):
            yield key
    if missing := [e for e in entries if e != PLAIN and not find(e, config)]:
        raise _not_found(folder, missing[0], config)


@contextmanager
def at_hand(key: bytes | None) -> Iterator[None]:
    """Let this process use a key that the user has yet to put in the variable."""
    _at_hand.append(key.hex() if key else "")
    try:
        yield
    finally:
        _at_hand.pop()


def find(entry: Entry, config: Config) -> bytes | None:
    files = filter(None, (config["key_file"], entry.place if os.path.isabs(entry.place) else ""))
    texts = [*_at_hand, os.environ.get(VARIABLE, ""), *map(_read_if_possible, files)]
    for word in re.findall(r"\b[0-9a-fA-F]{64}\b", "\n".join(texts)):
        if fingerprint(bytes.fromhex(word)) == entry.fingerprint:
            return bytes.fromhex(word)
    return _ask_keyring(entry.fingerprint) if entry.place == KEYRING else None


def _read_if_possible(file: str) -> str:
    try:
        return read_config_text(Path(file).expanduser())
    except InputError:
        return ""


def _ask_keyring(name: str) -> bytes | None:
    if name not in _from_keyring:
        keyring = require("keyring")
        # Each backend has errors of its own for a keyring that is locked or absent.
        with suppress(Exception):
            key = bytes.fromhex(keyring.get_password(_SERVICE, name))
            if fingerprint(key) == name:
                _from_keyring[name] = key
    return _from_keyring.get(name)


def _not_found(folder: Path, entry: Entry, config: Config) -> StoreError:
    tried = [VARIABLE if os.environ.get(VARIABLE) else "", config["key_file"], describe(entry)]
    unlock = "Unlock the keyring, or put" if entry.place == KEYRING else "Put"
    return StoreError(
        f"The profile {profile_in(folder)!r} is encrypted, and its key is not in "
        f"{' or '.join(dict.fromkeys(filter(None, tried)))}. Nothing was changed. {unlock} the "
        f"right key in {VARIABLE}, or in a file that CITEMEM_KEY_FILE names."
    )


def describe(entry: Entry) -> str:
    return "the system keyring" if entry.place == KEYRING else entry.place


def keep(key: bytes, place: str) -> Entry:
    """Put a new key in its place, beside any others. One for the variable is the user's to keep."""
    entry = Entry(fingerprint(key), place)
    if place == KEYRING:
        keyring = require("keyring")
        with suppress(Exception):
            keyring.set_password(_SERVICE, entry.fingerprint, key.hex())
        if _ask_keyring(entry.fingerprint) != key:
            raise StoreError(
                "The system keyring is missing or locked, so nothing was changed. Unlock it, or "
                f"keep the key elsewhere: --key-file PATH, or --print-key for {VARIABLE}."
            )
    elif place != VARIABLE:
        _change_key_file(Path(place), add=key.hex())
    return entry


def discard(entry: Entry) -> None:
    """Remove a key that no longer encrypts anything. If it cannot be removed, no harm is done."""
    _from_keyring.pop(entry.fingerprint, None)
    with suppress(Exception):
        if entry.place == KEYRING:
            require("keyring").delete_password(_SERVICE, entry.fingerprint)
        elif os.path.isabs(entry.place) and os.path.exists(entry.place):
            _change_key_file(Path(entry.place), drop=entry.fingerprint)


def _change_key_file(file: Path, *, add: str = "", drop: str = "") -> None:
    """Add or remove a line of a key file. Profiles may share one file, with a key on each line."""
    if not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent} for the key file. Create it first.")
    with file_lock(file.parent, 10):
        words = read_config_text(file).split()
        if not all(re.fullmatch("[0-9a-fA-F]{64}", word) for word in words):
            raise InputError(f"{file} is not a key file, so nothing was changed. Name a new file.")
        kept = [word for word in words if fingerprint(bytes.fromhex(word)) != drop]
        if file.exists():
            file.chmod(0o600)
        write_atomically(file, "".join(f"{word}\n" for word in (*kept, add) if word).encode())
        system.flush_folder(file.parent)


def seal(folder: Path, data: bytes) -> bytes:
    """What to write for `data` in a profile's folder: itself, unless the profile is encrypted."""
    if not is_encrypted(folder) or data.startswith(_SEALED):
        return data
    cipher, nonce = next(_ciphers(folder), None), os.urandom(12)
    if cipher is None:
        return data  # It was decrypted this moment.
    sealed: bytes = cipher.encrypt(nonce, data, None)
    return _SEALED + nonce + sealed


def unseal(folder: Path, data: bytes) -> bytes:
    """Raises ValueError for what was changed, or sealed with a key that the profile has left."""
    if not data.startswith(_SEALED):
        return data
    body = data.removeprefix(_SEALED)
    with suppress(StoreError):
        for cipher in _ciphers(folder):
            with suppress(require("cryptography.exceptions").InvalidTag):
                return bytes(cipher.decrypt(body[:12], body[12:], None))
    raise ValueError("no key of the profile's opens it")


def _ciphers(folder: Path) -> Iterator[Any]:
    aead = require("cryptography.hazmat.primitives.ciphers.aead")
    config = Config(folder.parent.parent, profile_in(folder))
    for key in filter(None, candidates(folder, config)):
        yield aead.AESGCM(blake2b(key=key, person=b"citemem.seal", digest_size=32).digest())
