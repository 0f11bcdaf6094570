import sqlite3
from contextlib import closing

import pytest

from citemem import CitememError, Memory
from citemem.store import schema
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


@pytest.mark.parametrize("name", ["", "..", "../other", "a/b", ".hidden", "x" * 65, "a\n"])
def test_a_name_cannot_be_a_path(home, name):
    for arguments in ({"profile": name}, {"persona": name}):
        with pytest.raises(CitememError, match="cannot name"):
            Memory(home, **arguments)
    assert not home.exists()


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
