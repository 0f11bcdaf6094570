"""Keeping a profile in step with its copies on other computers, through a folder."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from citemem.errors import CitememError, ConflictError, NotFoundError
from citemem.records.sync import SyncReport, SyncState
from citemem.store.connect import is_shared
from citemem.store.synced import is_joined, is_sync_due
from citemem.store.workspace import Workspace
from citemem.text.labels import check_label


def is_needed(ws: Workspace) -> bool:
    """It is not on PostgreSQL, where every computer opens the same store."""
    return not is_shared(ws.config)


def join(
    ws: Workspace, folder: Path, *, name: str | None = None, key: str | None = None
) -> SyncReport:
    """Join a folder, and sync. `name` is this computer's, and `key` that of an encrypted folder."""
    from citemem.sync import joining

    if not is_needed(ws):
        raise ConflictError(
            "Sync is not needed on PostgreSQL: every computer opens the same store."
        )
    joining.join(ws, folder, name=None if name is None else check_label("name", name), key=key)
    return sync(ws)


def sync(ws: Workspace) -> SyncReport:
    from citemem.sync import run

    _require_folder(ws)
    return run.sync(ws)


def sync_if_due(ws: Workspace, *, now: bool = False) -> None:
    """For background work. Whatever stops it is kept for `status`, and not raised."""
    if is_sync_due(ws.db, ws.now(), session_ended=now):
        from citemem.sync import run

        with suppress(CitememError):
            if run.sync(ws, wait=None if now else 0).received:
                from citemem.recall.index import catch_up

                catch_up(ws)


def take_in_first(ws: Workspace) -> None:
    """Let an erasure see what other computers have sent. Nothing is sent, as it is about to go."""
    if is_joined(ws.db):
        from citemem.sync import run

        with suppress(CitememError):
            run.sync(ws, sending=False)


def carry_erasure(ws: Workspace) -> SyncState | None:
    """Clean the folder after an erasure. The state's problems name what could not be reached."""
    if is_joined(ws.db):
        try:
            return sync(ws).state
        except CitememError as error:
            known = state(ws)
            return known and replace(known, problems=(str(error),))
    return None


def state(ws: Workspace) -> SyncState | None:
    """Return None if the profile has joined no folder."""
    if not is_joined(ws.db):
        return None
    from citemem.sync.run import state_of

    return state_of(ws)


def other_profiles(ws: Workspace) -> list[str]:
    from citemem.sync import joining

    return joining.other_profiles(ws)


def leave(ws: Workspace) -> None:
    """Stop syncing. The memory stays here, and so do the folder's files."""
    from citemem.sync import joining

    _require_folder(ws)
    joining.leave(ws)


def forget_computer(ws: Workspace, name: str) -> None:
    """Stop listing a computer that is gone, and waiting for it to confirm erasures."""
    from citemem.sync.computers import Computers

    _require_folder(ws)
    with ws.db.lock("sync", ws.timeout):
        Computers(ws).forget(name)


def folder_key(ws: Workspace) -> str:
    from citemem.sync.folder_key import stored_key

    _require_folder(ws)
    if (key := stored_key(ws)) is None:
        raise ConflictError("The folder has no key. Run `citemem profile encrypt`, then sync.")
    return key.hex()


def _require_folder(ws: Workspace) -> None:
    if not is_joined(ws.db):
        raise NotFoundError(
            f"The profile {ws.profile!r} has joined no folder. Run `citemem sync FOLDER`, with one "
            "that Syncthing, Dropbox or the like carries to your other computers."
        )
