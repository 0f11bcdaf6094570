"""Whether an agent gets memory at all. Decided before a profile is opened, which creates files."""

import json
import os
from pathlib import Path

from citemem.config import Config, convert, find_home, variable_for
from citemem.errors import InputError, MemoryOffError
from citemem.quick_typing import NamedTuple
from citemem.store.projects import locate
from citemem.store.workspace import Workspace

TEMPORARY = "CITEMEM_TEMPORARY"


class Switches(NamedTuple):
    """What the caller was told: --memory, --no-memory and --temporary."""

    memory: bool = False
    no_memory: bool = False
    temporary: bool = False

    @property
    def is_temporary(self) -> bool:
        return self.temporary or bool(_variable(TEMPORARY))

    def off_reason(self, home: Path, profile: str | None, *folders: Path | None) -> str | None:
        """Why memory is off for work in these folders, if it is. Nothing is written."""
        return self._off_whatever_is_set() or self.off_by_settings(Config(home, profile), *folders)

    def off_now(self, ws: Workspace, *folders: Path | None) -> str | None:
        """Why memory is off in an open profile, by settings that are read again at each call."""
        if reason := self._off_whatever_is_set():
            return reason
        config = Config(ws.home, ws.profile)
        config.own |= json.loads(ws.db.mark("settings") or "{}")
        return self.off_by_settings(config, *folders)

    def _off_whatever_is_set(self) -> str | None:
        """These hold even if `config.toml` cannot be read."""
        if self.no_memory:
            return "--no-memory was given"
        if self.is_temporary:
            return "this session is temporary"
        if not self.memory and _variable(name := variable_for("memory.enabled")) is False:
            return f"{name} switches it off"
        return None

    def off_by_settings(self, config: Config, *folders: Path | None) -> str | None:
        """Ask again with an open profile's settings: a server keeps some in its database."""
        if reason := self._off_whatever_is_set():
            return reason
        if not self.memory and not config["memory.enabled"]:
            return "the setting memory.enabled is false"
        excluded = [entry.strip() for entry in config["memory.exclude"] if entry.strip()]
        if any(_within(folder, entry) for entry in excluded for folder in folders if folder):
            return "this project is in memory.exclude"
        return None


def refuse_if_off(reason: str | None) -> None:
    if reason:
        raise MemoryOffError(reason)


def project_folder(folder: str | os.PathLike[str] | None, home: Path | None = None) -> Path | None:
    """The folder, unless it is no project's: the root, the user's home or our own."""
    if not folder:
        return None
    path = Path(folder).expanduser().absolute()
    nowhere = path in (Path(path.anchor), Path.home()) or path.is_relative_to(find_home(home))
    return None if nowhere else path


def _variable(name: str) -> bool | None:
    typed = os.environ.get(name, "").strip()
    if not typed:
        return None
    try:
        return bool(convert("memory.enabled", typed, name))
    except InputError:
        raise InputError(f"{name} cannot be {typed!r}. Give 1 or true, or 0 or false.") from None


def _within(folder: Path, entry: str) -> bool:
    """Under the excluded folder, or in a worktree of a repository that is."""
    excluded = os.path.realpath(Path.home() / os.path.expanduser(entry))
    real = Path(os.path.realpath(folder))
    return real.is_relative_to(excluded) or locate(real).root.is_relative_to(excluded)
