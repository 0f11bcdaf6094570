"""Choosing and opening a profile's database, and listing the profiles that there are."""

from pathlib import Path

from citemem.config import Config, is_simple_name
from citemem.errors import NotFoundError, StoreError
from citemem.quick_typing import TYPE_CHECKING
from citemem.store import keys, postgres_directory
from citemem.store.database import Database
from citemem.store.profile_folders import profile_folder, profile_in, write_name
from citemem.store.search import SearchIndex
from citemem.store.search_sqlite import SQLiteIndex
from citemem.store.sqlite import SQLite

if TYPE_CHECKING:
    from citemem.store.postgres import Postgres

_SHARED = ".server"  # No profile can have this name.


def make_folder(home: Path, folder: Path, profile: str | None = None) -> None:
    """Create a folder under the home, perhaps a profile's, and the home, for their owner alone."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        if profile:
            write_name(folder, profile)
    except OSError as error:
        raise StoreError(
            f"Cannot create {folder}: {error.strerror}. Set CITEMEM_HOME to a writable folder."
        ) from None


def is_shared(config: Config) -> bool:
    """Whether other homes may use the same store, so that nothing can be kept in this one alone."""
    return bool(config["database_url"])


def connect(home: Path, config: Config, timeout: float, *, files: bool = True) -> Database:
    folder = profile_folder(home, config.profile)
    if files or not config["database_url"]:
        make_folder(home, folder, config.profile)
    if config["database_url"]:
        return open_postgres(config, config.profile, timeout)
    return SQLite(folder / "memory.db", timeout, keys.candidates(folder, config))


def connect_shared(home: Path, config: Config, timeout: float = 60.0) -> Database:
    """For rows that belong to no profile, such as a server's tokens."""
    if config["database_url"]:
        return open_postgres(config, _SHARED, timeout)
    make_folder(home, home / "profiles")
    return SQLite(home / "server.db", timeout)


def open_postgres(config: Config, key: str = _SHARED, timeout: float = 60.0) -> "Postgres":
    try:
        from citemem.store.postgres import Postgres
    except ImportError as error:
        raise StoreError(
            f"CITEMEM_DATABASE_URL is set, but {error.name or 'psycopg'} is not installed. "
            "Run: pip install 'citemem[postgres]'"
        ) from None
    return Postgres(_address(config), key, timeout)


def _address(config: Config) -> str:
    return str(config["database_url"])


def open_index(db: Database) -> SearchIndex:
    """The word and vector search that this database has."""
    if isinstance(db, SQLite):
        return SQLiteIndex(db)
    from citemem.store.search_postgres import PostgresIndex

    return PostgresIndex(db)


def profile_names(home: Path, config: Config) -> list[str]:
    if config["database_url"]:
        return postgres_directory.names(open_postgres(config))
    found = ((file.parent, profile_in(file.parent)) for file in home.glob("profiles/*/memory.db"))
    return sorted(name for folder, name in found if name != folder.name or is_simple_name(name))


def profile_exists(home: Path, config: Config, name: str) -> bool:
    if config["database_url"]:
        return postgres_directory.has(open_postgres(config), name)
    return (profile_folder(home, name) / "memory.db").is_file()


def is_known(home: Path, config: Config, name: str) -> bool:
    """The default always counts, as does a folder whose Markdown has outlived its database."""
    if name == "default" or profile_exists(home, config, name):
        return True
    return not config["database_url"] and profile_folder(home, name).is_dir()


def nearest_profile(home: Path, config: Config, name: str) -> str | None:
    """The profile that a mistyped name most likely meant."""
    from difflib import get_close_matches

    names = {each.casefold(): each for each in profile_names(home, config) if each != name}
    return next((names[close] for close in get_close_matches(name.casefold(), names, 1)), None)


def require_profile(home: Path, config: Config, name: str) -> None:
    if not is_known(home, config, name):
        import shlex

        nearest = nearest_profile(home, config, name)
        hint = f"Did you mean {nearest!r}?" if nearest else "`citemem profile` lists them."
        create = f"`citemem profile create {shlex.quote(name)}`"
        raise NotFoundError(f"There is no profile {name!r}. {hint} {create} makes it.")
