import json
import logging
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from citemem import Memory
from citemem.learn import worker as module
from citemem.learn.worker import Worker
from citemem.store.workspace import Workspace
from citemem.text.times import utc_now
from citemem.transcript.turns import record

SAID = "I am allergic to peanuts."


@pytest.fixture(autouse=True)
def words_alone(monkeypatch, home):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")


def say(home, clock, profile, text=SAID):
    with Workspace(home, profile=profile, clock=clock) as ws:
        record(ws, "chat", "user", text, at=clock())


def learned(home, profile):
    with Memory(home, profile=profile) as memory:
        return [(fact.text, len(fact.evidence)) for fact in memory.facts()]


def settle(worker, clock):
    """A visit's own writes earn one more."""
    for _ in range(4):
        worker.run_once()
        clock.advance(seconds=3)


def test_workers_share_the_profiles_and_learn_each_turn_once(home, clock):
    names = [f"p{n}" for n in range(6)]
    for name in names:
        say(home, clock, name)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: Worker(home, clock=clock).run_once(), range(2)))
    assert [learned(home, name) for name in names] == [[(SAID, 1)]] * 6


def test_only_profiles_with_something_new_are_opened(home, clock):
    for name in ("ana", "ben"):
        say(home, clock, name)
    worker = Worker(home, clock=clock)
    settle(worker, clock)
    assert worker.run_once() == 0
    say(home, clock, "ben", "I live in Izmir.")
    assert worker.run_once() == 1


def test_work_that_falls_due_with_time_alone_is_done(home, clock, ws, monkeypatch):
    monkeypatch.setenv("CITEMEM_DREAM_HOURS", "2")
    say(home, clock, "default")
    worker = Worker(home, clock=clock)
    settle(worker, clock)
    say(home, clock, "default", "I live in Izmir.")
    settle(worker, clock)
    assert len(learned(home, "default")) == 1
    clock.advance(hours=3)
    worker.run_once()
    assert len(learned(home, "default")) == 2
    assert ws.db.value("SELECT COUNT(*) FROM sessions WHERE profile = :p AND compacted > 0") == 1


@pytest.mark.parametrize("dies_in", ["turn_rows.set_dream_state", "runs.finish_run"])
def test_a_killed_workers_work_is_taken_up_exactly_once(home, dies_in):
    say(home, utc_now, "ana")
    script = (
        "import os; from citemem.learn import runs, worker\n"
        "from citemem.transcript import turn_rows\n"
        f"{dies_in} = lambda *_: os.kill(os.getpid(), 9)\n"
        "worker.Worker().run_once()"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    with Workspace(home, profile="ana") as ws, ws.db.lock("worker", 10):
        pass
    assert Worker(home, clock=lambda: utc_now() + timedelta(seconds=10)).run_once() == 1
    assert learned(home, "ana") == [(SAID, 1)]


def test_a_failing_profile_waits_holds_up_no_other_and_logs_no_text(
    home, clock, monkeypatch, caplog
):
    def run_due(ws, real=module.run_due):
        if ws.profile == "ana":
            raise ValueError(SAID)
        return real(ws)

    monkeypatch.setattr(module, "run_due", run_due)
    for name in ("ana", "ben"):
        say(home, clock, name)
    worker = Worker(home, clock=clock)
    with caplog.at_level(logging.INFO, "citemem.worker"):
        settle(worker, clock)
    assert worker.failures == 1
    assert learned(home, "ben") == [(SAID, 1)]
    logged = [(entry.message, entry.fields) for entry in caplog.records]
    events = sorted((fields["profile"], event) for event, fields in logged)
    assert events == [("ana", "failed"), ("ben", "visited")]
    assert "peanuts" not in str(logged)


def test_the_loop_outlives_a_store_that_is_down(home, monkeypatch):
    stop, calls = threading.Event(), []

    def run_once(self, stop):
        calls.append(len(calls) and stop.set())
        raise module.StoreError("down")

    monkeypatch.setattr(Worker, "run_once", run_once)
    monkeypatch.setattr(module, "_POLL_SECONDS", 0)
    Worker(home).run(stop)
    assert len(calls) == 2


def test_the_command_logs_json_and_stops_when_told(home, clock):
    say(home, clock, "ana")
    command = [sys.executable, "-m", "citemem", "worker"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        try:
            lines = [json.loads(process.stderr.readline()) for _ in range(2)]
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
    assert (lines[1]["profile"], lines[1]["turns"]) == ("ana", 1)
