"""Real processes, forked from one that has imported everything, and the moments to kill them."""

import gc
import json
import os
import signal
import sqlite3
import sys
import tempfile
import time
import traceback
from collections import Counter

_PATIENCE = 1800
_FILE_CALLS = {"open", "write", "fsync", "replace", "rename", "unlink", "remove", "mkdir", "rmdir"}


class Child:
    """Runs `work(tell)`. What it tells is on disk at once, so it outlives a kill."""

    def __init__(self, work):
        self._told, name = tempfile.mkstemp()
        os.unlink(name)
        self.pid = os.fork()
        if not self.pid:
            self._run(work)

    def _run(self, work):
        status = 1
        try:
            # The parent's connections are not this process's to close.
            gc.freeze()
            signal.alarm(_PATIENCE)
            work(self._tell)
            status = 0
        except BaseException:
            self._tell(traceback.format_exc())
        finally:
            os._exit(status)

    def _tell(self, value):
        os.writev(self._told, [json.dumps(value).encode(), b"\n"])

    def wait(self):
        """Gives what was told. `killed` then says whether a SIGKILL ended it."""
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        with open(self._told, "rb") as stream:
            stream.seek(0)
            told = [json.loads(line) for line in stream if line.endswith(b"\n")]
        self.killed = status == -signal.SIGKILL
        assert status == 0 or self.killed, told[-1] if status == 1 else f"status {status}"
        return told


class Tripwire:
    """Counts a process's steps of each kind, and kills it at a chosen one.

    `statement` is before one of SQL, `commit` is after a transaction, and `file` is on either
    side of a call that opens, writes, renames or removes. `moment` can fall inside a call.
    """

    KINDS = ("statement", "commit", "file", "moment")

    def __init__(self, kind=None, step=None):
        self._kind, self._step = kind, step
        self._counts = Counter()

    def arm(self):
        connect = sqlite3.connect

        def traced(*arguments, **options):
            connection = connect(*arguments, **options)
            connection.set_trace_callback(lambda sql: self._count("statement"))
            return connection

        sqlite3.connect = traced
        self._started = time.monotonic()
        if self._kind == "moment":
            self._start_assassin()
        sys.setprofile(self._watch)

    def disarm(self):
        """Gives the counts."""
        sys.setprofile(None)
        self._counts["moment"] = int((time.monotonic() - self._started) * 1e6)
        if self._kind == "moment":
            os.kill(self._assassin, signal.SIGKILL)
            os.waitpid(self._assassin, 0)
        self._kind = None
        return dict(self._counts)

    def _start_assassin(self):
        victim = os.getpid()
        self._assassin = os.fork()
        if not self._assassin:
            time.sleep(self._step / 1e6)
            if os.getppid() == victim:
                os.kill(victim, signal.SIGKILL)
            os._exit(0)

    def _watch(self, frame, event, called):
        if event in ("c_call", "c_return"):
            if called.__name__ in _FILE_CALLS and not isinstance(called.__self__, str | set | list):
                self._count("file")
        elif event == "call" and frame.f_code.co_name == "_execute_send":
            # psycopg's, which has no trace of its own.
            self._count("statement")
        elif event == "return" and frame.f_code.co_name == "_end":
            self._count("commit")

    def _count(self, kind):
        if kind == self._kind and self._counts[kind] == self._step:
            os.kill(os.getpid(), signal.SIGKILL)
        self._counts[kind] += 1
