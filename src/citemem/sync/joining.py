"""Joining a profile to a folder, and leaving it."""

import os
from contextlib import suppress
from pathlib import Path

from citemem.errors import ConflictError, InputError, StoreError
from citemem.ledger.ops import OPS
from citemem.store import synced
from citemem.store.log import ARCHIVE_OF, CHANGES
from citemem.store.synced import FOLDER, SYNCED
from citemem.store.workspace import Workspace
from citemem.sync import folder_key
from citemem.sync.computers import Computers, family_of
from citemem.sync.files import Folder, Unreadable
from citemem.sync.holding import put_back
from citemem.sync.notices import announce_earlier_erasures

_PREFIX = "citemem-"


def join(ws: Workspace, given: Path, *, name: str | None = None, key: str | None = None) -> None:
    """Each profile has a folder of its own inside the given one, so profiles never mix."""
    db = ws.db
    if db.mark(ARCHIVE_OF):
        raise ConflictError(f"{ws.profile!r} is an archive, which stays on this computer.")
    root = _root(ws, given)
    with db.lock("sync", ws.timeout):
        try:
            root.parent.mkdir(mode=0o700, exist_ok=True)
            root.mkdir(exist_ok=True)
            folder = Folder(root, folder_key.stored_key(ws))
        except OSError as error:
            raise StoreError(
                f"Cannot use {root.parent}: {error.strerror}. Give a folder that you can write to."
            ) from None
        seals = folder.seals()
        if key is not None or folder.key is None or (seals and folder.seal not in seals):
            folder.key = folder_key.choose_key(ws, folder, key)
        _refuse_to_empty_others(ws, folder)
        with db.transaction():
            if db.mark(FOLDER) != str(root):
                synced.unsend_all(db)
                put_back(db)
            announce_earlier_erasures(db)
            db.set_mark(FOLDER, str(root))
            folder_key.admit_plain_files(ws, folder)
            folder_key.store_key(ws, folder.key)
            Computers(ws).identify(folder, name)


def leave(ws: Workspace) -> None:
    """The links stay, so that joining again doubles nothing."""
    with ws.db.lock("sync", ws.timeout), ws.db.transaction():
        synced.unsend_all(ws.db)
        ws.db.set_mark(FOLDER, None)
        folder_key.store_key(ws, None)


def other_profiles(ws: Workspace) -> list[str]:
    """The folders of other profiles beside this one's."""
    root = Path(ws.db.mark(FOLDER) or "")
    found = (each for each in root.parent.glob(f"{_PREFIX}*") if each != root and each.is_dir())
    return sorted(each.name.removeprefix(_PREFIX) for each in found)


def _root(ws: Workspace, given: Path) -> Path:
    folder, own = Path(os.path.realpath(given.expanduser())), _PREFIX + ws.folder.name
    if folder.is_relative_to(os.path.realpath(ws.home)):
        raise InputError(f"{given} is inside citemem's home. Choose a folder that is shared.")
    return folder if folder.name == own and any(folder.glob("*/*.card")) else folder / own


def _refuse_to_empty_others(ws: Workspace, folder: Folder) -> None:
    """A `delete-all` outside the folder was meant for this computer, and would now travel."""
    db = ws.db
    seqs = CHANGES.column(db, "seq", cause="delete-all")
    if synced.is_joined(db) or not seqs:
        return
    ops = OPS.column(db, "id", seq=max(seqs))
    if ops and SYNCED.exists(db, kind="ops", id=ops):
        return
    for card in folder.of_kind("card"):
        with suppress(Unreadable):
            if SYNCED.exists(db) or folder.read(card.path)[0].get("family") == family_of(db):
                raise ConflictError(
                    f"Everything in {ws.profile!r} was deleted here, and joining would delete it "
                    "on the other computers too. To get their memory instead, run "
                    "`citemem profile delete` here, and then join."
                )
