"""A long-running agent's profile, which is opened on first use and only while memory is on."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from citemem.actions.agent import Caller
from citemem.actions.opening import OpenProfile
from citemem.actions.switches import Switches, refuse_if_off
from citemem.config import Config, Folder, find_home
from citemem.errors import BusyError
from citemem.store.connect import is_shared
from citemem.transcript import spool
from citemem.transcript.live import current_session

# An agent is waiting, and most hosts give a tool 30 seconds or more.
_TIMEOUT = 10.0


class LazyProfile:
    """The settings are read at each use, so that a switch or a rule set mid-session holds."""

    def __init__(
        self,
        home: Folder | None = None,
        *,
        profile: str | None = None,
        project: Folder | None = None,
        persona: str | None = None,
        switches: Switches | None = None,
        host: str | None = None,
    ) -> None:
        self._host = host
        self._home = find_home(home)
        self._profile = profile
        self._project = None if project is None else Path(project).expanduser().absolute()
        self._persona = persona
        self._switches = switches or Switches()
        self._ws: OpenProfile | None = None
        self._lock = threading.RLock()

    @contextmanager
    def open(self) -> Iterator[OpenProfile]:
        """Lend the profile to one thread at a time. Raises MemoryOffError if memory is off."""
        with self._lock:
            refuse_if_off(self._switches.off_reason(self._home, self._profile, self._project))
            config = Config(self._home, self._profile)
            if self._ws is not None and _has_other_settings(self._ws, config):
                self.close()
            if self._ws is None:
                self._ws = OpenProfile(
                    self._home,
                    profile=self._profile,
                    project=self._project,
                    persona=self._persona or config["persona"] or None,
                    switches=self._switches,
                    timeout=_TIMEOUT,
                )
            if is_shared(config):
                self._ws.refuse_if_off()
            yield self._ws

    @contextmanager
    def caller(self, hint: str | None) -> Iterator[Caller]:
        """Open it for a call from a host, whose hooks may or may not be delivering its turns."""
        with self.open() as ws:
            # The turn that the call rests on may have been spooled.
            with suppress(BusyError):
                spool.drain(ws)
            session = current_session(ws, self._host, hint) if self._host else None
            yield Caller(ws, self._host, session, records_turns=session is not None)

    @contextmanager
    def recorded_caller(self, session: str | None) -> Iterator[Caller]:
        """Open it for a call from a program, which names the session if it records one."""
        with self.open() as ws:
            yield Caller(ws, self._host, session, records_turns=session is not None)

    def close(self) -> None:
        with self._lock:
            if self._ws is not None:
                self._ws.close()
                self._ws = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _has_other_settings(ws: OpenProfile, config: Config) -> bool:
    own = config.own | json.loads(ws.db.mark("settings") or "{}")
    return (ws.config.shared, ws.config.own) != (config.shared, own)
