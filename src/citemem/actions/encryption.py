"""Encrypting a profile and its archives, changing their key, and decrypting them.

The label names the old key and the new until all is done. So after a kill the profile opens, says
that the change was cut short, and the same command finishes it.
"""

import json
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from citemem import system
from citemem.config import Config
from citemem.documents import mirror, paths
from citemem.documents.disk import Home
from citemem.documents.own_work import has_own_commits
from citemem.documents.sync import sync
from citemem.erase.files import is_ours
from citemem.errors import BusyError, ConflictError, InputError, StoreError
from citemem.learn.guidance import guidance_path, own_guidance, save_guidance
from citemem.store import cipher, keys
from citemem.store.archives import archive_names
from citemem.store.connect import is_shared
from citemem.store.filelock import file_lock
from citemem.store.files import write_atomically
from citemem.store.profile_folders import profile_folder
from citemem.store.workspace import Workspace
from citemem.transcript import spool

_WAIT_SECONDS = 3.0
_GUIDANCE = "prompts/dream.md"


class Converted(NamedTuple):
    """`left` names plain files that are not citemem's to delete."""

    archives: list[str]
    key: keys.Entry | None
    left: list[Path]

    @property
    def key_advice(self) -> str:
        """Where the new key is, for the user. It is empty after a decryption."""
        if self.key is None:
            return ""
        if self.key.place == keys.VARIABLE:
            return f"Put the key in {keys.VARIABLE}. It is kept nowhere, and not shown again."
        return f"The key is in {keys.describe(self.key)}. Without it, the profile is lost."


def key_place(home: Path, profile: str, key_file: Path | None, print_key: bool) -> str | None:
    """Return the `place` for a new key that the user or the settings chose, if any."""
    if key_file and print_key:
        raise InputError("A key is kept in one place. Give --key-file or --print-key, not both.")
    if print_key:
        return keys.VARIABLE
    named = key_file or Config(home, profile)["key_file"]
    return str(Path(named).expanduser().absolute()) if named else None


def encrypt(
    home: Path, profile: str, place: str | None, show_key: Callable[[str], None]
) -> Converted:
    """`place` is None for the keyring, keys.VARIABLE (for which `show_key` is called) or a file."""
    return _Conversion(home, profile, expects_key=False).run(place or keys.KEYRING, show_key)


def rekey(
    home: Path, profile: str, place: str | None, show_key: Callable[[str], None]
) -> Converted:
    """With no `place`, the new key goes where the old one was."""
    conversion = _Conversion(home, profile, expects_key=True)
    return conversion.run(place or conversion.last_place, show_key)


def decrypt(home: Path, profile: str) -> Converted:
    return _Conversion(home, profile, expects_key=True).run(None, print)


class _Conversion:
    def __init__(self, home: Path, profile: str, *, expects_key: bool) -> None:
        self._home, self._profile = home, profile
        if is_shared(Config(home, profile)):
            raise ConflictError(
                "Only a profile in SQLite can be encrypted. On PostgreSQL, encrypt the server's "
                "disk and use sslmode=verify-full."
            )
        keys.require("sqlcipher3")
        with self._open(profile) as ws:
            label = keys.read_label(ws.folder)
        if not label and expects_key:
            raise ConflictError(f"{profile!r} is not encrypted. `citemem profile encrypt` does it.")
        if len(label) == 1 and not expects_key:
            raise ConflictError(
                f"{profile!r} is encrypted already. `citemem profile rekey` changes its key."
            )
        self.last_place = next((entry.place for entry in label if entry.place), keys.KEYRING)

    def _open(self, name: str) -> Workspace:
        return Workspace(self._home, profile=name, notify=lambda _: None)

    def _folder(self, name: str) -> Path:
        return profile_folder(self._home, name)

    def run(self, place: str | None, show_key: Callable[[str], None]) -> Converted:
        with ExitStack() as locks:
            self._have_alone(locks, self._profile)
            with self._open(self._profile) as ws:
                archives = archive_names(ws)
                _refuse_to_lose_edits(ws)
            for name in archives:
                self._have_alone(locks, name)
            names = [self._profile, *archives]
            for name in names if place else ():
                _refuse_to_lose_commits(self._folder(name))
            key, entry = self._new_key(place, show_key) if place else (None, keys.PLAIN)
            former = {e for name in names for e in keys.read_label(self._folder(name))}
            with keys.at_hand(key):
                left = [file for name in names for file in self._convert(name, key, entry)]
            # The profile's own label is settled last, as it is what tells of unfinished work.
            for name in reversed(names):
                keys.write_label(self._folder(name), [entry] if key else [])
        discard_unused_keys(self._home, former)
        return Converted(archives, entry if key else None, left)

    def _have_alone(self, locks: ExitStack, name: str) -> None:
        try:
            locks.enter_context(file_lock(self._folder(name), _WAIT_SECONDS))
        except BusyError:
            raise BusyError(
                f"Another process has {name!r} open, so nothing was changed. Stop `citemem serve` "
                "and the agents that use this memory, then try again."
            ) from None

    def _new_key(self, place: str, show_key: Callable[[str], None]) -> tuple[bytes, keys.Entry]:
        if os.path.isabs(place) and Path(place).resolve().is_relative_to(self._home.resolve()):
            raise InputError(
                f"{place} is inside citemem's home, where any copy of the profile would take the "
                "key along. Name a file elsewhere."
            )
        key = os.urandom(32)
        entry = keys.keep(key, place)
        if place == keys.VARIABLE:
            show_key(key.hex())
        return key, entry

    def _convert(self, name: str, key: bytes | None, entry: keys.Entry) -> list[Path]:
        folder = self._folder(name)
        with self._open(name) as ws:
            old = ws.db.cipher
            if guidance_path(ws) and (folder / _GUIDANCE).exists():
                ws.db.set_mark("guidance", own_guidance(ws) or None)
            elif not keys.is_encrypted(folder):
                ws.db.set_mark("guidance", None)
        before = keys.read_label(folder)
        keys.write_label(folder, list(dict.fromkeys([entry, *(before or [keys.PLAIN])])))
        try:
            cipher.rewrite(folder / "memory.db", old, key)
        except StoreError:
            with self._open(name) as ws:
                spool.drain(ws, repair=True)
            keys.write_label(folder, before)
            raise
        with self._open(name) as ws:
            # Turns that hooks put by meanwhile may be plain, or sealed with the old key.
            spool.drain(ws, repair=True)
            return _remove_plain_files(ws) if key else _write_plain_files(ws)


def discard_unused_keys(home: Path, former: set[keys.Entry]) -> None:
    """A copied profile may be under the same key still."""
    with suppress(StoreError):
        folders = [label.parent for label in home.glob(f"profiles/*/{keys.LABEL}")]
        used = {entry.fingerprint for folder in folders for entry in keys.read_label(folder)}
        for entry in former:
            if entry.fingerprint not in used:
                keys.discard(entry)


def _refuse_to_lose_commits(folder: Path) -> None:
    git = folder / ".git"
    if not git.is_symlink() and has_own_commits(git):
        raise ConflictError(
            f"{git} holds commits of your own, which encrypting would delete. Nothing was changed. "
            "Move it out of citemem's home to keep them, or delete it, then try again."
        )


def _refuse_to_lose_edits(ws: Workspace) -> None:
    """Some text stands only in a file: an edit held by a freeze, or a line that was kept out."""
    sync(ws)
    for path, known in Home(ws).files.items() if ws.files else ():
        if known.written and (known.written.status == "waiting" or known.written.withheld):
            raise ConflictError(
                f"{ws.folder / path} holds text that is not in memory, and would be lost. Nothing "
                "was changed. Unfreeze the profile, or take out the lines that were kept out."
            )


def _remove_plain_files(ws: Workspace) -> list[Path]:
    # With no record of files, a later decryption writes them all as new.
    ws.db.set_mark("files", None)
    left = []
    for git in (ws.folder / name for name in mirror.FOLDERS):
        if git.is_dir() and not git.is_symlink():
            system.remove_tree(git)
    for file in sorted(ws.folder.rglob("*"), reverse=True):
        path = file.relative_to(ws.folder).as_posix()
        if file.suffix == ".unreadable":
            write_atomically(file, keys.seal(ws.folder, file.read_bytes()))
        elif path.startswith(("memory.db", spool.FOLDER)) or file.suffix == ".lock":
            continue
        elif file.is_dir() and not file.is_symlink():
            with suppress(OSError):
                file.rmdir()
        elif is_ours(ws, file) or paths.is_skill(path) or path.startswith("prompts/"):
            left += [file.resolve()] if file.is_symlink() else []
            file.unlink()
        else:
            left.append(file)
    drop_from_hook_log(ws.home, ws.profile)
    return left


def drop_from_hook_log(home: Path, profile: str) -> None:
    tag = f'"profile": {json.dumps(profile)},'.encode()
    for log in home.glob("hooks.log*"):
        lines = log.read_bytes().splitlines(keepends=True)
        write_atomically(log, b"".join(line for line in lines if tag not in line))


def _write_plain_files(ws: Workspace) -> list[Path]:
    if saved := ws.db.mark("guidance"):
        save_guidance(ws, saved)
        ws.db.set_mark("guidance", None)
    sync(ws)
    return []
