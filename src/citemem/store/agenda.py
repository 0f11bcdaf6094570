"""Which profiles need a worker, found without opening any of them."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple, cast

from citemem.config import Config
from citemem.store import postgres_directory
from citemem.store.connect import open_postgres, profile_names
from citemem.store.profile_folders import profile_folder
from citemem.store.workspace import Workspace

_REST = 2_000_000
"""A profile that is written to all the time gets a visit no more often than this."""


class Progress(NamedTuple):
    """How far workers have come with a profile. The `directory` table explains each field."""

    revision: int = 1
    settled: int = 0
    visited: int = 0
    due: int = 0
    failures: int = 0

    def is_due(self, now: int) -> bool:
        changed = self.revision != self.settled and now - self.visited >= _REST
        return self.due <= now or (changed and not self.failures)


class Agenda(ABC):
    def due(self, now: int) -> list[str]:
        """The profiles that need a worker, starting with those that have waited longest."""
        found = self._candidates(now)
        due = [name for name in found if found[name].is_due(now)]
        return sorted(due, key=lambda name: found[name].visited)

    @abstractmethod
    def _candidates(self, now: int) -> dict[str, Progress]: ...

    @abstractmethod
    def read(self, ws: Workspace) -> Progress: ...

    @abstractmethod
    def write(self, ws: Workspace, progress: Progress) -> None:
        """Save all but the revision, which writers may have moved on meanwhile."""


def open_agenda(home: Path) -> Agenda:
    config = Config(home)
    return _Shared(config) if config["database_url"] else _Local(home, config)


class _Shared(Agenda):
    def __init__(self, config: Config) -> None:
        self._config = config

    def _candidates(self, now: int) -> dict[str, Progress]:
        rows = postgres_directory.progress_of_due(open_postgres(self._config), now)
        return {name: Progress._make(row) for name, row in rows.items()}

    def read(self, ws: Workspace) -> Progress:
        return Progress(*postgres_directory.progress(ws.db) or ())

    def write(self, ws: Workspace, progress: Progress) -> None:
        from citemem.store.postgres import Postgres

        cast(Postgres, ws.db).run_unannounced(
            postgres_directory.SAVE_PROGRESS, **progress._asdict()
        )


class _Local(Agenda):
    """Kept in memory, with the files' sizes and times for a revision."""

    def __init__(self, home: Path, config: Config) -> None:
        self._home, self._config = home, config
        self._known: dict[str, Progress] = {}

    def _candidates(self, now: int) -> dict[str, Progress]:
        return {name: self._progress(name) for name in profile_names(self._home, self._config)}

    def read(self, ws: Workspace) -> Progress:
        return self._progress(ws.profile)

    def write(self, ws: Workspace, progress: Progress) -> None:
        self._known[ws.profile] = progress

    def _progress(self, name: str) -> Progress:
        folder = profile_folder(self._home, name)
        stamps = tuple(_stamp(folder / file) for file in ("memory.db", "memory.db-wal", ".spool"))
        return self._known.get(name, Progress())._replace(revision=hash(stamps))


def _stamp(file: Path) -> tuple[int, int]:
    """A file's size and time.

    An empty log counts as missing, since opening the database makes one.
    """
    try:
        stat = file.stat()
    except OSError:
        return 0, 0
    return (stat.st_size, stat.st_mtime_ns) if stat.st_size else (0, 0)
