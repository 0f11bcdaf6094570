"""Choosing and opening a profile's database, and listing the profiles that there are."""

from pathlib import Path

from citemem.config import Config
from citemem.errors import StoreError
from citemem.store.database import Database
from citemem.store.sqlite import SQLite


def make_folder(home: Path, folder: Path) -> None:
    """Create a folder under the home, and the home, for their owner alone."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise StoreError(
            f"Cannot create {folder}: {error.strerror}. Set CITEMEM_HOME to a writable folder."
        ) from None


def connect(home: Path, config: Config, timeout: float) -> Database:
    folder = home / "profiles" / config.profile
    make_folder(home, folder)
    return SQLite(folder / "memory.db", timeout)


def profile_names(home: Path, config: Config) -> list[str]:
    return sorted(file.parent.name for file in home.glob("profiles/*/memory.db"))
