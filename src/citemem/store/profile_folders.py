"""The folder that each profile gets, whose name may be any user id.

A short name in lower-case ASCII is its own folder's name. Any other gets `SLUG~HASH`, with a file
inside that holds the name. So two names never share a folder, even on a disk that ignores case.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from citemem import system
from citemem.config import is_simple_name
from citemem.text.hashes import sha256_hex

_NAME_FILE = "memory.db.profile"


def profile_folder(home: Path, name: str) -> Path:
    """Where a profile's files are, or would be. Nothing is created."""
    profiles = home / "profiles"
    hashed = profiles / _hashed(name)
    if os.path.exists(hashed) or not is_simple_name(name) or system.is_reserved(name):
        return hashed
    # Release 0.1.0 used any simple name as it was, and such a folder stays its profile's.
    spellings = _spellings(profiles, name)
    is_free = not spellings and name.isascii() and name == name.lower()
    return profiles / name if name in spellings or is_free else hashed


def _hashed(name: str) -> str:
    digest = sha256_hex(name.encode("utf-8", "surrogatepass"))[:24]
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower())[:39].strip("-")
    return f"{slug or 'profile'}~{digest}"


def _spellings(profiles: Path, name: str) -> list[str]:
    """The folders whose names differ from this one in letter case at most."""
    # Listing many profiles is slow, and an open profile on a disk that heeds case needs none.
    if name.isascii() and os.path.exists(profiles / name):
        other = name.swapcase()
        if other == name or not os.path.exists(profiles / other):
            return [name]
    with suppress(OSError):
        return [entry for entry in os.listdir(profiles) if entry.casefold() == name.casefold()]
    return []


def profile_in(folder: Path) -> str:
    """The name of the profile that a folder holds."""
    with suppress(OSError, UnicodeError):
        name = (folder / _NAME_FILE).read_text(encoding="utf-8")
        # A folder that was copied or renamed is the profile of its new name.
        if _hashed(name) == folder.name:
            return name
    return folder.name


def write_name(folder: Path, name: str) -> None:
    """The file is never emptied, so any number of threads may write the same name at once."""
    if profile_in(folder) != name:
        with open(os.open(folder / _NAME_FILE, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as stream:
            stream.write(name.encode())
            stream.truncate()
            system.flush(stream.fileno())
