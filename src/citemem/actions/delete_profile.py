"""Removing a whole profile: its memory, archives, folder, settings, tokens, key and log entries."""

from contextlib import ExitStack, closing, suppress
from pathlib import Path

from citemem import system
from citemem.actions.encryption import discard_unused_keys, drop_from_hook_log
from citemem.config import Config, check_name
from citemem.errors import BusyError, ConflictError, StoreError
from citemem.store import keys
from citemem.store.archives import archive_names, remove_archive
from citemem.store.connect import connect_shared, is_shared
from citemem.store.database import Database
from citemem.store.filelock import file_lock
from citemem.store.profile_folders import profile_folder, profile_in
from citemem.store.settings import remove_profile_settings, save_setting
from citemem.store.tokens import Tokens
from citemem.store.workspace import Workspace

_WAIT_SECONDS = 3.0


def with_archives(home: Path, name: str) -> list[str]:
    """The profiles that go with this one, and then itself."""
    try:
        with Workspace(home, profile=check_name("profile", name), files=False) as ws:
            return [*archive_names(ws), name]
    except StoreError as error:
        if isinstance(error, BusyError) or is_shared(Config(home)):
            raise
        # One that is damaged or has lost its key can still go. Its archives stay in the list.
        return [name]


def delete_profiles(home: Path, names: list[str]) -> None:
    """Delete them in order, unless any is in use."""
    config = Config(home)
    folders = [profile_folder(home, check_name("profile", name)) for name in names]
    own_keys: set[keys.Entry] = set()
    with ExitStack() as locks:
        for folder in filter(Path.exists, folders):
            _have_alone(locks, folder)
        if is_shared(config):
            _delete_rows(home, names)
        for folder in filter(Path.exists, folders):
            with suppress(StoreError):
                own_keys.update(keys.read_label(folder))
            _empty(folder)
    for folder in folders:
        # One that is not empty has been started afresh since.
        with suppress(OSError):
            folder.rmdir()
    discard_unused_keys(home, own_keys)
    for name in names:
        drop_from_hook_log(home, name)
        remove_profile_settings(home, name)
    if config.shared.get("profile") in names:
        save_setting(home, "profile", None)
    with closing(connect_shared(home, config)) as shared:
        for name in names:
            Tokens(shared).withdraw(name)
        _scrub(shared)


def _scrub(shared: Database) -> None:
    """It goes by no profile's key, so that its own notes do not write the name down again."""
    try:
        shared.set_mark("scrubbing", None)
        shared.scrub()
    except StoreError as error:
        raise type(error)(
            f"The profile is deleted, but the database's files may still hold its rows. {error} "
            "The next deletion or erasure drops them."
        ) from None


def _empty(folder: Path) -> None:
    try:
        system.empty_folder(folder)
    except OSError as error:
        raise StoreError(
            f"Cannot delete all of {folder}: {error.strerror}. Make it writable, and try again."
        ) from None


def _have_alone(locks: ExitStack, folder: Path) -> None:
    if folder.is_symlink():
        raise ConflictError(
            f"{folder} is a link, so nothing was deleted. Remove it and its target yourself."
        )
    try:
        locks.enter_context(file_lock(folder, _WAIT_SECONDS))
    except BusyError:
        raise BusyError(
            f"{profile_in(folder)!r} is still open elsewhere, so nothing was deleted. Close every "
            "other `Memory` of it, stop `citemem serve` and its agents, then try again."
        ) from None


def _delete_rows(home: Path, names: list[str]) -> None:
    with Workspace(home, profile=names[-1], files=False) as ws, ws.lock():
        for name in names:
            remove_archive(ws, name)
