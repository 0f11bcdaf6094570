"""Lending an open profile to one request at a time.

A few are kept open for their loaded vectors and laid-out files. Those are caches that check
themselves against the database, so a server still holds nothing that another would miss.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from citemem.config import Config, check_name
from citemem.erase.resuming import finish_interrupted
from citemem.errors import CitememError, NotFoundError, StoreError
from citemem.store import personas
from citemem.store.connect import profile_exists, profile_names
from citemem.store.workspace import Workspace
from citemem.web.faults import ForbiddenError
from citemem.web.tokens import EVERY_PROFILE, Token

_MOST_IDLE = 32
_IDLE_SECONDS = 300.0
_TIMEOUT = 20.0


class View(NamedTuple):
    """A profile, seen from a project and a persona, each by name."""

    profile: str
    project: str | None = None
    persona: str | None = None


class _Idle(NamedTuple):
    view: View
    stamp: object
    since: float
    ws: Workspace


class Workspaces:
    def __init__(self, home: Path, config: Config) -> None:
        self.home = home
        self.config = config
        self._idle: list[_Idle] = []
        self._turn = threading.Lock()

    def names(self, token: Token) -> list[str]:
        if EVERY_PROFILE in token.profiles:
            return profile_names(self.home, self.config)
        return sorted(token.profiles)

    @contextmanager
    def open(self, token: Token, view: View, *, create: bool = False) -> Iterator[Workspace]:
        """A profile that the token does not cover is refused alike, whether or not it exists."""
        if not token.covers(view.profile):
            raise ForbiddenError("This token does not cover that profile. Use one that does.")
        self._check(view, create or view.profile in (*token.profiles, self.config.profile))
        ws, stamp = self._reused(view) or self._opened(view)
        ws.notify = lambda notice: None
        sound = False
        try:
            # Another process may have been killed while this workspace lay idle.
            finish_interrupted(ws)
            yield ws
            sound = True
        except CitememError as error:
            sound = not isinstance(error, StoreError)
            raise
        finally:
            if sound:
                with self._turn:
                    self._idle.append(_Idle(view, stamp, time.monotonic(), ws))
                self.close_idle()
            else:
                ws.close()

    def close_idle(self, older_than: float = _IDLE_SECONDS) -> None:
        with self._turn:
            cutoff = time.monotonic() - older_than
            old = max(
                sum(idle.since <= cutoff for idle in self._idle), len(self._idle) - _MOST_IDLE
            )
            going, self._idle = self._idle[:old], self._idle[old:]
        for idle in going:
            idle.ws.close()

    def _check(self, view: View, create: bool) -> None:
        for what, name in view._asdict().items():
            if name is not None:
                check_name(what, name)
        if not create and not profile_exists(self.home, self.config, view.profile):
            raise NotFoundError(
                f"There is no profile {view.profile!r}. Recording a turn or a fact creates it."
            )

    def _opened(self, view: View) -> tuple[Workspace, object]:
        settings = _file_stamp(self.config.file)
        ws = Workspace(
            self.home,
            profile=view.profile,
            persona=view.persona,
            timeout=_TIMEOUT,
            files=not self.config["database_url"],
        )
        ws.project = view.project
        return ws, (settings, _identity(ws))

    def _reused(self, view: View) -> tuple[Workspace, object] | None:
        with self._turn:
            idle = next((each for each in reversed(self._idle) if each.view == view), None)
            if idle is None:
                return None
            self._idle.remove(idle)
        try:
            if view.persona:
                personas.refuse_if_archived(idle.ws.db, view.persona)
            if idle.stamp == (_file_stamp(self.config.file), _identity(idle.ws)):
                return idle.ws, idle.stamp
        except CitememError:
            pass  # Opening it afresh says what is wrong, if anything still is.
        idle.ws.close()
        return None


def _file_stamp(file: Path) -> tuple[int, int] | None:
    try:
        stat = file.stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_mtime_ns


def _identity(ws: Workspace) -> object:
    """Differs once a profile is restored, encrypted or removed, or its settings are saved."""
    file = _file_stamp(ws.folder / "memory.db")
    key = ws.db.value("SELECT hash_key FROM profiles WHERE profile = :p")
    return file and file[0], key, ws.db.mark("settings")
