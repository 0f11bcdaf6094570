"""The project of a folder that a transcript or a memory file names."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from citemem.store import projects
from citemem.store.connect import is_shared
from citemem.store.workspace import Workspace
from citemem.text.words import storable


class ExcludedError(Exception):
    """The folder is one in which the user has switched memory off."""


class Projects:
    def __init__(
        self, ws: Workspace, *, dry_run: bool, is_excluded: Callable[[Path], bool] | None = None
    ) -> None:
        self._is_excluded = is_excluded
        self._ws = ws
        self._dry_run = dry_run
        self._by_folder: dict[str, str | None] = {}
        self._excluded: set[str] = set()
        self._by_name: dict[str, str | None] = {}

    def of_folder(self, folder: str) -> str | None:
        """The project of a folder, which need not exist, since it may be on another machine."""
        if folder not in self._by_folder:
            self._by_folder[folder] = None
            with suppress(OSError, ValueError):
                if self._is_excluded and self._is_excluded(Path(folder)):
                    self._excluded.add(folder)
                elif Path(folder) not in (Path("/"), Path.home()):
                    self._by_folder[folder] = self._register(storable(folder[:4096]))
        if folder in self._excluded:
            raise ExcludedError("its project is in memory.exclude")
        return self._by_folder[folder]

    def note_name(self, name: str, project: str | None) -> None:
        self._by_name[name] = project

    def of_name(self, name: str) -> str | None:
        """Match another agent's `<slug>-<hash8>` by its slug, since the hashes differ."""
        if name in self._by_name:
            return self._by_name[name]
        slug = name.rpartition("-")[0].lower()
        known = [*filter(None, [self._ws.project]), *projects.project_names(self._ws.db)]
        same = [project for project in known if project.rpartition("-")[0] == slug]
        return same[0] if same else self.of_folder(f"/{slug}")

    def _register(self, folder: str) -> str:
        # Another system's path would be taken as relative, and land in the current repository.
        if not Path(folder).is_absolute() and not folder.startswith("/"):
            folder = "/" + folder.replace("\\", "/")
        # What a shared server has at that path is not for its clients to learn.
        is_remote = is_shared(self._ws.config) and not self._ws.files
        place = projects.elsewhere(folder) if is_remote else projects.locate(folder)
        if self._dry_run:
            return projects.resolve(self._ws.db, place)
        with self._ws.writing():
            return projects.register(self._ws.db, place)
