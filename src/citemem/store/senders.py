"""The people who write to an agent through a chat gateway, and the profile that each one gets.

A sender is written `PLATFORM:ID`, or `PLATFORM:ID/ROOM` in a group chat. Everyone in a group reads
what is recalled there, so a person in a group counts as another sender than in private.
"""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from citemem.config import Config
from citemem.errors import InputError, NotFoundError, StoreError
from citemem.store import keys
from citemem.store.connect import profile_exists, profile_names
from citemem.store.profile_folders import profile_folder
from citemem.store.settings import save_profile_setting
from citemem.store.workspace import Workspace

OWNERS = "gateway.owners"

_MARK = "sender"
_HASH_DIGITS = 24
_NOT_INHERITED = (OWNERS, "profile", "persona", "database_url")


def own_profile(owner: str, sender: str) -> str:
    """The name of a sender's profile: lower-case ASCII, for disks that fold case or accents."""
    digest = hashlib.sha256(f"{owner}\0{sender}".encode()).hexdigest()[:_HASH_DIGITS]
    readable = re.sub(r"[^a-z0-9]+", "-", sender.lower())[:39].strip("-")
    return f"{readable or 'sender'}-{digest}"


def profile_for(home: Path, owner: Config, sender: str, *, create: bool) -> str | None:
    """The profile that serves a sender. None if they have no id, or nothing to be read yet."""
    if sender in owner[OWNERS]:
        return owner.profile
    if not sender.partition(":")[2].partition("/")[0]:
        return None
    name = own_profile(owner.profile, sender)
    try:
        exists = profile_exists(home, owner, name)
    except StoreError:
        return name  # The server is down, and the caller can still put the turn by.
    if create and not exists:
        _create(home, owner, name, sender)
    return name if exists or create else None


def _create(home: Path, owner: Config, name: str, sender: str) -> None:
    """The new profile starts with the owner's settings and encryption, and none of their memory."""
    settings = {key: value for key, value in owner.own.items() if key not in _NOT_INHERITED}
    keys.inherit(profile_folder(home, owner.profile), profile_folder(home, name))
    with Workspace(home, profile=name, flags=settings, light=True) as ws:
        ws.db.set_mark(_MARK, sender)
        for key, value in settings.items():
            save_profile_setting(ws, key, value)


def gateway_profiles(ws: Workspace) -> Iterator[tuple[str, Workspace]]:
    """Each sender who has a profile of their own beside this one, and that profile, opened."""
    for name in profile_names(ws.home, ws.config):
        if re.search(rf"-[0-9a-f]{{{_HASH_DIGITS}}}$", name):
            with Workspace(ws.home, profile=name, light=True) as theirs:
                sender = theirs.db.mark(_MARK)
                if sender and own_profile(ws.profile, sender) == name:
                    yield sender, theirs


def claim(ws: Workspace, typed: str) -> str:
    """Give a sender the owner's memory. Returns the sender as it was saved."""
    sender = _read(typed)
    save_profile_setting(ws, OWNERS, sorted({*ws.config[OWNERS], sender}))
    return sender


def release(ws: Workspace, typed: str) -> str:
    """Send a claimed sender back to a profile of their own."""
    sender = _read(typed)
    if sender not in ws.config[OWNERS]:
        raise NotFoundError(f"{sender} is not named as you. `citemem sender` lists those who are.")
    save_profile_setting(ws, OWNERS, [other for other in ws.config[OWNERS] if other != sender])
    return sender


def _read(typed: str) -> str:
    platform, colon, rest = typed.strip().partition(":")
    if not (colon and re.fullmatch(r"[!-~]+", platform + rest) and platform):
        raise InputError(
            f"{typed!r:.80} is not a sender. Give one as `citemem sender` lists it, "
            "such as telegram:4711."
        )
    return f"{platform.lower()}:{rest}"
