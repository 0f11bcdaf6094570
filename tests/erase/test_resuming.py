import json
import sqlite3
import subprocess
import sys
import time

import pytest
from residue import holders

from citemem import Memory
from citemem.actions.editing import remember
from citemem.actions.lazy_profile import LazyProfile
from citemem.erase import job
from citemem.erase import run as erasing
from citemem.transcript.turns import record

SECRET = "My therapist is Dr. Quillfeather."


@pytest.fixture
def cut_short(ws, home, monkeypatch):
    def die(ws):
        raise KeyboardInterrupt

    record(ws, "chat", "user", SECRET)
    planned = erasing.plan(ws, fact=remember(ws, SECRET).id)
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(erasing, "_finish", die)
        erasing.erase(ws, planned)
    assert holders(home, "quillfeather")


@pytest.mark.parametrize("opener", ["library", "command", "agent", "worker"])
def test_opening_the_profile_finishes_it(ws, home, cli, cut_short, opener):
    if opener == "library":
        Memory(home).close()
    elif opener == "command":
        assert "Finished an erasure" in cli("list").output
    elif opener == "worker":
        cli("worker", "--once")
    else:
        with LazyProfile() as link, link.open():
            pass
    assert not job.unfinished(ws.db)
    assert holders(home, "quillfeather") == []


def test_a_hook_has_it_finished_in_the_background(ws, home, cut_short):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Hello there"}
    event["cwd"] = str(home.parent)
    command = [sys.executable, "-m", "citemem", "hook", "claude-code"]
    subprocess.run(command, input=json.dumps(event), text=True, check=True, capture_output=True)
    deadline = time.monotonic() + 90
    while job.unfinished(ws.db) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert holders(home, "quillfeather") == []


def test_status_tells_what_an_unwatched_finish_left(ws, home, cli, cut_short):
    (ws.folder / ".USER.md.swp").write_bytes(b"b0VIM\xff\xfe " + SECRET.encode())
    Memory(home).close()
    assert ".USER.md.swp" in cli("status").stdout


@pytest.mark.sqlite_only
def test_an_obstacle_is_told_and_the_command_goes_on(ws, home, cli, cut_short):
    reader = sqlite3.connect(ws.folder / "memory.db", isolation_level=None)
    reader.execute("BEGIN")
    reader.execute("SELECT COUNT(*) FROM turns").fetchall()
    assert "An erasure is unfinished" in cli("list").output
    reader.close()
    cli("list")
    assert holders(home, "quillfeather") == []


def test_a_job_that_the_first_release_left_is_finished(ws, home, cut_short):
    sieve = {"phrases": [SECRET[:-1]], "literals": ["Quillfeather"], "marks": [], "needles": []}
    archives = {"fact": None, "session": None, "matching": None, "wordings": [SECRET]}
    ws.db.set_mark(job.MARK, json.dumps({"jobs": [{"sieve": sieve, "archives": archives}]}))
    Memory(home).close()
    assert holders(home, "quillfeather") == []
