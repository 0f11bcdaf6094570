"""Lending a server's open profiles to one request at a time.

A few stay open between requests, for their loaded vectors and laid-out files. Those caches check
themselves against the database, so several servers can share a profile.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from citemem.actions.delete_profile import delete_profiles, with_archives
from citemem.actions.opening import OpenProfile
from citemem.config import Config, check_name
from citemem.erase.resuming import finish_interrupted
from citemem.errors import CitememError, NotFoundError, StoreError
from citemem.store import personas
from citemem.store.connect import is_shared, profile_exists
from citemem.store.profiles import PROFILES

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
    ws: OpenProfile


class ProfilePool:
    def __init__(self, home: Path, config: Config) -> None:
        self.home = home
        self.config = config
        self.is_shared = is_shared(config)
        self._idle: list[_Idle] = []
        self._lock = threading.Lock()

    @contextmanager
    def open(self, view: View, *, create: bool = False) -> Iterator[OpenProfile]:
        """Lend the profile. One that does not exist is refused, unless `create`."""
        self._check(view, create)
        ws, stamp = self._reused(view) or self._opened(view)
        ws.notify = lambda notice: None
        reusable = False
        try:
            # Another process may have been killed while this profile lay idle.
            finish_interrupted(ws)
            yield ws
            reusable = True
        except CitememError as error:
            reusable = not isinstance(error, StoreError)
            raise
        finally:
            if reusable:
                with self._lock:
                    self._idle.append(_Idle(view, stamp, time.monotonic(), ws))
                self.close_idle()
            else:
                ws.close()

    def close_idle(self, older_than: float = _IDLE_SECONDS) -> None:
        with self._lock:
            cutoff = time.monotonic() - older_than
            old = max(
                sum(idle.since <= cutoff for idle in self._idle), len(self._idle) - _MOST_IDLE
            )
            expired, self._idle = self._idle[:old], self._idle[old:]
        for idle in expired:
            idle.ws.close()

    def delete(self, name: str) -> None:
        """Delete a profile for good, once the pool has let go of it."""
        self._check(View(name), create=False)
        names = with_archives(self.home, name)
        with self._lock:
            held = [idle for idle in self._idle if idle.view.profile in names]
            self._idle = [idle for idle in self._idle if idle.view.profile not in names]
        for idle in held:
            idle.ws.close()
        delete_profiles(self.home, names)

    def _check(self, view: View, create: bool) -> None:
        for what, name in view._asdict().items():
            if name is not None:
                check_name(what, name)
        if not create and not profile_exists(self.home, self.config, view.profile):
            raise NotFoundError(
                f"There is no profile {view.profile!r}. Recording a turn or a fact creates it."
            )

    def _opened(self, view: View) -> tuple[OpenProfile, object]:
        settings = _file_stamp(self.config.file)
        ws = OpenProfile(
            self.home,
            profile=view.profile,
            persona=view.persona,
            timeout=_TIMEOUT,
            finish_erasure=False,
            files=not self.is_shared,
        )
        ws.project = view.project
        return ws, (settings, _fingerprint(ws))

    def _reused(self, view: View) -> tuple[OpenProfile, object] | None:
        with self._lock:
            idle = next((each for each in reversed(self._idle) if each.view == view), None)
            if idle is None:
                return None
            self._idle.remove(idle)
        try:
            if view.persona:
                personas.refuse_if_archived(idle.ws.db, view.persona)
            if idle.stamp == (_file_stamp(self.config.file), _fingerprint(idle.ws)):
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


def _fingerprint(ws: OpenProfile) -> object:
    """Return a value that changes if a profile is restored, encrypted, removed or configured."""
    file = _file_stamp(ws.folder / "memory.db")
    key = PROFILES.value(ws.db, "hash_key")
    return file and file[0], key, ws.db.mark("settings")
