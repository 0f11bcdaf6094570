"""Which project a memory file belongs to."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path, PurePosixPath

from citemem.errors import InputError
from citemem.importers.notes import layout
from citemem.importers.places import Projects
from citemem.importers.source import Source, on_disk
from citemem.store.workspace import Workspace

_AGENT_FOLDERS = {".claude", ".codex", ".cursor", ".gemini", ".hermes", ".nanobot", ".openclaw"}
_RECORDS_TRIED = 50


class Scopes:
    """`is_lone` says that the import was given one file, and not a folder or a zip."""

    def __init__(
        self, ws: Workspace, projects: Projects, sources: Sequence[Source], *, is_lone: bool
    ) -> None:
        self._ws, self._projects, self._is_lone = ws, projects, is_lone
        self._logs: dict[PurePosixPath, list[Source]] = defaultdict(list)
        for source in sources:
            if source.place.suffix == ".jsonl":
                self._logs[source.place.parent].append(source)
        self._claude_folders: dict[PurePosixPath, str] = {}

    def project_of(self, source: Source, text: str = "") -> str | None:
        place = source.place
        if folder := self._named_folder(source, text):
            project = self._projects.of_folder(folder)
            self._projects.note_name(place.parent.name, project)
            return project
        for above, name in pairwise(place.parts[-4:-1]):
            if above == "memory" and layout.PROJECT_FOLDER.fullmatch(name):
                return self._projects.of_name(name)
        if source.path and (root := repository_of(source.path)):
            return self._projects.of_folder(str(root))
        if self._is_lone:
            return None if _is_an_agents(source) else self._working_repository()
        if not source.path and layout.is_instructions(place):
            # A repository that came in a zip is known only by its name.
            name = _described_folder(place).name
            is_global = place.parent.name in _AGENT_FOLDERS and len(place.parts) <= 4
            return None if is_global else self._projects.of_name(f"{name}-")
        return None

    def _working_repository(self) -> str | None:
        place = self._ws.place
        return self._ws.project if place is None or repository_of(place.root / "file") else None

    def _named_folder(self, source: Source, text: str) -> str | None:
        """The folder of work that the file's path or title names."""
        parts = source.place.parts
        if ".craft" in parts:
            return str(PurePosixPath(*parts[: parts.index(".craft")]))
        if titled := re.match(r"\s*# Project Memory\W{1,5}?((?:/|[A-Z]:\\)[^\n]*)", text):
            return titled[1].strip()
        if len(parts) > 3 and parts[-2] == "memory" and re.match(r"-\w|[A-Z]--", parts[-3]):
            folder = source.place.parents[1]
            if folder not in self._claude_folders:
                self._claude_folders[folder] = self._claude_folder(source, folder)
            return self._claude_folders[folder]
        return None

    def _claude_folder(self, source: Source, folder: PurePosixPath) -> str:
        """Claude Code names a project by its path with `-` for each mark, which many paths share.

        So its sessions are asked first, and then the disk.
        """
        # Made from the folder's parts, a Windows path would lose the slash after its drive.
        logs = map(on_disk, sorted(Path(str(folder)).glob("*.jsonl"))) if source.path else None
        for log in self._logs.get(folder) or logs or ():
            for _, record in islice(log.quietly().records(), _RECORDS_TRIED):
                # A name past 200 characters is cut there, and ends in a hash.
                cwd = record.get("cwd")
                if isinstance(cwd, str) and _flattened(cwd)[:200] == folder.name[:200]:
                    return cwd
        drive = re.match(r"([A-Za-z])--", folder.name) if os.name == "nt" else None
        top, rest = (f"{drive[1]}:/", folder.name[3:]) if drive else ("/", folder.name)
        found = list(_existing(Path(top), rest.removeprefix("-"))) if self._ws.files else []
        here = [path for path in found if self._ws.place and path == self._ws.place.root]
        if len(found) > 1 and not here:
            choices = " or ".join(map(str, found))
            raise InputError(f"it may belong to {choices}; import it from inside the right one")
        return str((here or found or [Path("/", folder.name)])[0])


def repository_of(file: Path) -> Path | None:
    """The repository that holds a file, unless it is the user's home or an agent's own folder."""
    path = Path(os.path.abspath(file))
    if path.parent.name == "memories" and not layout.is_on_one_topic(PurePosixPath(path.name)):
        return None  # It is Hermes's or Codex's.
    for folder in path.parents:
        if folder == Path.home() or layout.is_workspace(folder):
            return None
        if os.path.exists(folder / ".git"):
            return None if _AGENT_FOLDERS & {folder.name, folder.parent.name} else folder
    return None


def subfolder_of(source: Source) -> str | None:
    """The part of its repository that an instruction file is about, if not all of it."""
    root = source.path and layout.is_instructions(source.place) and repository_of(source.path)
    folder = _described_folder(source.place)
    inner = os.path.relpath(folder, root) if root else "."
    return None if inner.startswith(".") else Path(inner).as_posix()


def _described_folder(place: PurePosixPath) -> PurePosixPath:
    """The folder above `.cursor` or `.claude`, or else the file's own."""
    hidden = (folder for folder in place.parents if folder.name in _AGENT_FOLDERS)
    return next(hidden, place).parent


def _is_an_agents(source: Source) -> bool:
    """Whether a file lies where an agent keeps what holds in every project."""
    place = source.place
    if _AGENT_FOLDERS.intersection(place.parts) or place.parent.name in ("memory", "memories"):
        return True
    return source.path is not None and layout.is_workspace(source.path.parent)


def _flattened(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)


def _existing(folder: Path, flattened: str) -> Iterator[Path]:
    """The folders on disk that a flattened name may stand for."""
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return
    for name in names:
        flat = _flattened(name)
        if flattened == flat and os.path.isdir(folder / name):
            yield folder / name
        elif flattened.startswith(f"{flat}-"):
            yield from _existing(folder / name, flattened[len(flat) + 1 :])
