import fcntl
import gc
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from citemem import CitememError, Memory
from citemem.errors import BusyError
from citemem.store import schema
from citemem.store.filelock import file_lock
from citemem.store.personas import set_archived
from citemem.store.workspace import Workspace


def test_the_home_is_for_its_owner_alone(memory, home):
    memory.remember("I like tea.")
    assert home.stat().st_mode & 0o777 == 0o700


@pytest.mark.sqlite_only
def test_a_store_from_a_newer_release_is_refused_untouched(home):
    Memory(home).close()
    file = home / "profiles/default/memory.db"
    with closing(sqlite3.connect(file)) as connection:
        connection.execute(f"PRAGMA user_version = {schema.VERSION + 1}")
    before = file.read_bytes()
    with pytest.raises(CitememError, match="newer citemem"):
        Memory(home)
    assert file.read_bytes() == before


@pytest.mark.parametrize("name", ["", "..", "../other", "*", ".hidden", "x" * 256, "a\n", "a "])
def test_a_name_cannot_be_a_path(home, name):
    for arguments in ({"profile": name}, {"persona": name}):
        with pytest.raises(CitememError, match="cannot name"):
            Memory(home, **arguments)
    assert not home.exists()


@pytest.mark.sqlite_only
def test_a_sqlite_that_is_too_old_is_named(home, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(CitememError, match=r"needs 3\.35"):
        Memory(home)


@pytest.mark.sqlite_only
def test_no_other_writer_can_start_during_a_commit_or_checkpoint(ws):
    locked = {}

    def try_the_lock(statement):
        with (ws.folder / ".write.lock").open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                locked[statement.split()[0]] = True

    ws.db._connection.set_trace_callback(try_the_lock)
    ws.db.set_mark("alone", 1)
    ws.db.next_id("in a transaction")
    ws.db.scrub()
    assert locked.keys() >= {"INSERT", "COMMIT", "VACUUM", "PRAGMA"}
    locked.clear()
    with ws.db.snapshot():
        ws.db.mark("alone")
    ws.db.mark("alone")
    assert not locked


def test_a_failed_transaction_leaves_nothing(ws):
    with pytest.raises(KeyError), ws.db.transaction():
        ws.db.set_mark("half", "done")
        raise KeyError
    assert ws.db.mark("half") is None


def test_personas_share_memory_but_not_a_voice(home):
    with Memory(home, persona="tutor") as tutor:
        tutor.remember("I like tea.")
        tutor.remember("Be patient.", target="soul")
    with Memory(home, persona="critic") as critic:
        assert [fact.text for fact in critic.facts()] == ["I like tea."]
    with Workspace(home) as ws:
        set_archived(ws.db, "tutor", True)
    with pytest.raises(CitememError, match="archived"):
        Memory(home, persona="tutor")


def test_a_lock_outlasts_the_one_that_it_was_taken_under(ws):
    def take():
        with ws.db.lock("inner", 0):
            pass

    with ExitStack() as held, ThreadPoolExecutor(1) as other:
        with ws.db.lock("outer", 0):
            held.enter_context(ws.db.lock("inner", 0))
        assert isinstance(other.submit(take).exception(), BusyError)
        held.close()
        other.submit(take).result()


def test_a_value_kept_for_a_snapshot_is_read_again_after_it(ws):
    with ws.db.snapshot():
        assert not ws.frozen
    ws.db.run("UPDATE profiles SET frozen = 1 WHERE profile = :p")
    with ws.db.snapshot():
        assert ws.frozen


@pytest.mark.sqlite_only
def test_commits_wait_for_the_disk_again_after_one_that_need_not(ws):
    with pytest.raises(KeyError), ws.db.without_flushing():
        ws.db.set_mark("note", "kept")
        raise KeyError
    assert ws.db.mark("note") == "kept"
    assert ws.db.value("PRAGMA synchronous") == 2


@pytest.mark.sqlite_only
def test_a_store_that_is_dropped_unclosed_lets_go_of_its_folder(home):
    folder = Workspace(home).folder
    gc.collect()
    with file_lock(folder, 0):
        assert (folder / "memory.db").exists()
