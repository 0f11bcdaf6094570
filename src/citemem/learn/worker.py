"""Doing what is due in every profile. Any number of workers may share the profiles.

A visit holds the profile's `worker` lock, which dies with its holder, and is noted as done only at
its end. Each piece of work commits with its own progress, so taking a visit up repeats nothing.
"""

import logging
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Any

from citemem.config import Config, Folder, find_home
from citemem.errors import BusyError, CitememError, StoreError
from citemem.learn.background import run_due, run_now
from citemem.learn.runs import last_run
from citemem.records import Round
from citemem.store.agenda import open_agenda
from citemem.store.connect import is_shared, profile_exists
from citemem.store.synced import is_joined
from citemem.store.workspace import Workspace
from citemem.text.times import to_micros, utc_now
from citemem.transcript import turn_rows
from citemem.transcript.sessions import sessions_to_compact

_POLL_SECONDS = 1.0
_SECOND = 1_000_000
_TAKE_UP, _SOON, _IDLE = 5 * _SECOND, 60 * _SECOND, 3600 * _SECOND

_log = logging.getLogger("citemem.worker")


class Worker:
    """`only` keeps it to one profile. `failures` counts the visits that have failed."""

    def __init__(
        self,
        home: Folder | None = None,
        *,
        only: str | None = None,
        clock: Callable[[], datetime] = utc_now,
        on_open: Callable[[Workspace], None] = lambda ws: None,
        after_work: Callable[[Workspace], None] = lambda ws: None,
    ) -> None:
        self._home = find_home(home)
        self._config = Config(self._home)
        self._only = only
        self._clock = clock
        self._on_open = on_open
        self._after_work = after_work
        self._agenda = open_agenda(self._home)
        self._unopened: dict[str, int] = {}
        self.failures = 0

    def run(self, stop: threading.Event) -> None:
        """Go on until told to stop, through any fault."""
        _tell(logging.INFO, "started")
        while not stop.is_set():
            try:
                self.run_once(stop)
            except Exception as error:
                _tell(logging.ERROR, "store_unavailable", **_fault(error))
                stop.wait(2 * _POLL_SECONDS)
            stop.wait(_POLL_SECONDS)

    def run_once(self, stop: threading.Event | None = None) -> int:
        """Visit each profile that is due now and that no other worker has, and count them."""
        visited = 0
        for name in self._agenda.due(self._now()):
            if stop and stop.is_set():
                break
            if self._only not in (None, name):
                continue
            # Opening a profile that has just been removed would create it.
            if self._unopened.get(name, 0) <= self._now() and self._exists(name):
                visited += self._try(name)
        return visited

    def _now(self) -> int:
        return to_micros(self._clock())

    def _exists(self, name: str) -> bool:
        return profile_exists(self._home, self._config, name)

    def _try(self, name: str) -> bool:
        with ExitStack() as stack:
            try:
                ws = stack.enter_context(self._open(name))
                stack.enter_context(ws.db.lock("worker", 0))
                self._on_open(ws)
            except BusyError:
                return False
            except Exception as error:
                self._unopened[name] = self._now() + _SOON
                self._failed(name, **_fault(error))
                return False
            return self._visit(ws)

    def _open(self, name: str) -> Workspace:
        return Workspace(
            self._home,
            profile=name,
            clock=self._clock,
            # A notice may quote memory.
            notify=lambda _: _tell(logging.WARNING, "notice", profile=name),
            files=not is_shared(self._config),
        )

    def _visit(self, ws: Workspace) -> bool:
        progress, started = self._agenda.read(ws), time.monotonic()
        if not progress.is_due(ws.now()):
            return False
        # A visit counts as failed until it ends, so a profile that kills workers is tried less
        # often.
        pause = _pause(progress.failures) if progress.failures > 1 else _TAKE_UP
        progress = progress._replace(visited=ws.now(), failures=progress.failures + 1)
        self._agenda.write(ws, progress._replace(due=ws.now() + pause))
        if self._work(ws, started):
            pause = _SOON if _has_more(ws) else _IDLE
            progress = progress._replace(settled=progress.revision, failures=0)
        else:
            pause = _pause(progress.failures)
        self._agenda.write(ws, progress._replace(due=ws.now() + pause))
        return True

    def _work(self, ws: Workspace, started: float) -> bool:
        try:
            done = run_now(ws) if _was_cut_short(ws) else run_due(ws)
            self._after_work(ws)
        except Exception as error:
            self._failed(ws.profile, **_fault(error))
            return False
        fields = _outcome(done) | {"ms": round((time.monotonic() - started) * 1000)}
        if done.failed:
            self._failed(ws.profile, error="model", **fields)
        elif done.run or done.summaries:
            _tell(logging.INFO, "visited", profile=ws.profile, **fields)
        return not done.failed

    def _failed(self, name: str, **fields: Any) -> None:
        self.failures += 1
        _tell(logging.ERROR, "failed", profile=name, **fields)


def _pause(failures: int) -> int:
    return min(_SOON << min(failures - 1, 10), _IDLE)


def _was_cut_short(ws: Workspace) -> bool:
    """Whether the last run never finished. If it is only slow, its lease will stop a second one."""
    last = last_run(ws.db)
    is_unfinished = last is not None and last["status"] in ("running", "interrupted")
    return is_unfinished and not ws.frozen and turn_rows.any_waiting(ws.db)


def _has_more(ws: Workspace) -> bool:
    """Whether time alone can make something due."""
    if is_joined(ws.db):
        return True
    return not ws.frozen and (turn_rows.any_waiting(ws.db) or bool(sessions_to_compact(ws.db)))


def _outcome(done: Round) -> dict[str, Any]:
    run = done.run
    dreamt = {"dream": run.status, "run": run.id, "turns": run.turns} if run else {}
    return dreamt | {"summaries": done.summaries}


def _fault(error: Exception) -> dict[str, str]:
    """What to log about an error. Only the store's own messages are sure to quote no memory."""
    if isinstance(error, StoreError):
        return {"error": error.code, "detail": str(error)}
    if isinstance(error, CitememError):
        return {"error": error.code}
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return {"error": type(error).__name__, "at": f"{Path(frame.filename).name}:{frame.lineno}"}


def _tell(level: int, event: str, **fields: Any) -> None:
    _log.log(level, event, extra={"fields": fields})
