import gzip
import json
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from talking import facts, say, teach, texts

from citemem.actions.backup import export, restore
from citemem.actions.editing import forget, remember
from citemem.actions.undo import undo
from citemem.actions.verify import verify
from citemem.documents.version_line import without_version
from citemem.erase.run import erase, plan
from citemem.errors import CitememError, ConflictError
from citemem.learn.compaction import compact
from citemem.learn.guidance import add_rule, guidance
from citemem.ledger.changes import list_changes
from citemem.ledger.tombstones import tombstones
from citemem.recall.search import search
from citemem.store.archives import tables
from citemem.store.backup_format import TABLES
from citemem.store.settings import save_profile_setting
from citemem.store.workspace import Workspace
from citemem.transcript.turns import list_turns


@pytest.fixture(autouse=True)
def words_only(home, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")


@pytest.fixture
def backup(ws, tmp_path):
    teach(ws, "I live in Berlin. I love chess. I'm allergic to kumquats.", at=ws.clock())
    teach(ws, "I live in İzmir now.\u2028")
    forget(ws, 2)
    erase(ws, plan(ws, fact=3))
    with (ws.folder / "MEMORY.md").open("a", newline="") as file:
        file.write("\r\n| a | b |\r\n|---|---|\r\n| 1 | 2 |\r\n")
    compact(ws, "chat")
    say(ws, "I love rowing.")
    save_profile_setting(ws, "dream.hours", 5)
    add_rule(ws, "Never keep recipes.")
    export(ws, tmp_path / "backup.jsonl")
    return tmp_path / "backup.jsonl"


@pytest.fixture
def empty(tmp_path, clock):
    with Workspace(tmp_path / "other", profile="copy", clock=clock) as ws:
        yield ws


def state(ws):
    names = ("USER.md", "MEMORY.md", "history.jsonl")
    files = [without_version((ws.folder / name).read_bytes().decode())[0] for name in names]
    stones = sorted(tombstones(ws.db))
    return facts(ws, None), list_turns(ws.db), list_changes(ws.db), stones, files, guidance(ws)


def rows(path):
    return sorted(path.read_text(encoding="utf-8").split("\n")[1:-2])


def test_a_restored_profile_is_equal_and_sound(ws, backup, empty, tmp_path):
    restore(empty, backup)
    assert state(empty) == state(ws)
    assert empty.config["dream.hours"] == 5
    assert {check.outcome for check in verify(empty).checks} == {"ok"}
    assert "İzmir" in search(empty, "izmir")[0].text
    export(empty, tmp_path / "again.jsonl")
    assert rows(tmp_path / "again.jsonl") == rows(backup)


def test_a_restored_profile_carries_on_where_it_was(ws, backup, empty):
    restore(empty, backup)
    run = teach(empty, "I love chess.", at=list_turns(ws.db)[0].at)
    assert (run.refused, texts(empty)[-1]) == (1, "I love rowing.")
    undo(empty, list_changes(ws.db)[1].id)
    assert "I live in Berlin." in texts(empty)


def test_what_was_erased_is_not_in_the_backup(backup):
    assert b"kumquat" not in backup.read_bytes()


def test_a_backup_moves_between_the_databases(ws, backup, databases, tmp_path):
    for index, url in enumerate(("", databases.create())):
        with Workspace(tmp_path / f"home{index}", flags={"database_url": url}) as other:
            restore(other, backup)
            assert state(other) == state(ws)
            export(other, backup)


def test_every_table_and_column_is_backed_up_or_derived(ws, backup):
    derived = {"facts", "tombstones", "blocks", "entries", "speakers", "host_sessions", "tokens"}
    assert set(tables()) - set(TABLES) == derived | {"sync_files"}
    for table, columns in TABLES.items():
        row = ws.db.one(f"SELECT * FROM {table} WHERE profile = :p")
        assert not row or set(row.keys()) - set(columns) <= {"profile", "epoch", "hidden", "live"}


def test_a_profile_in_use_is_not_overwritten(backup, empty):
    remember(empty, "Mine.")
    with pytest.raises(ConflictError, match="not empty"):
        restore(empty, backup)
    assert texts(empty) == ["Mine."]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[: data.rindex(b"\n", 0, -1)], "cut short"),
        (lambda data: data.replace(b"Berlin", b"Bergen"), "checksum"),
        (lambda data: data.replace(b'"version": ', b'"version": 99', 1), "newer citemem"),
        (lambda data: data.replace(b'"role"', b'"role) --"'), "line"),
        (lambda data: gzip.compress(data)[:-40], "Cannot read"),
        (lambda data: b'{"role": "user", "text": "hi"}', "citemem import"),
    ],
    ids=["short", "altered", "newer", "column", "gzip", "other"],
)
def test_a_bad_backup_restores_nothing(backup, empty, spoil, message):
    backup.write_bytes(spoil(backup.read_bytes()))
    with pytest.raises(CitememError, match=message):
        restore(empty, backup)
    assert (list_turns(empty.db), list_changes(empty.db)) == ([], [])


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from(list(b'"{}:,0a\x00\xff')))
def test_no_changed_byte_goes_unnoticed(backup, empty, tmp_path, place, byte):
    data = bytearray(backup.read_bytes())
    place %= len(data) - 1
    data[place] = byte if data[place] != byte else ord("z")
    (tmp_path / "bad").write_bytes(data)
    with pytest.raises(CitememError):
        restore(empty, tmp_path / "bad")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_backup_saved_again_on_windows_restores(ws, backup, empty, encoding):
    backup.write_bytes(backup.read_bytes().decode().replace("\n", "\r\n\r\n").encode(encoding))
    restore(empty, backup)
    assert state(empty) == state(ws)


def test_an_export_while_others_write_is_one_consistent_moment(home, ws, empty, tmp_path):
    stop = threading.Event()

    def write():
        with Workspace(home) as other:
            while not stop.wait(0.005):
                remember(other, f"Fact {len(list_changes(other.db))}.")

    remember(ws, "First.")
    writer = threading.Thread(target=write)
    writer.start()
    try:
        contents = export(ws, tmp_path / "live.jsonl.gz")
    finally:
        stop.set()
        writer.join()
    restore(empty, tmp_path / "live.jsonl.gz")
    assert len(facts(empty)) == contents.changes and verify(empty).sound


def test_the_commands_round_trip_and_overwrite_nothing(cli):
    cli("remember", "I like tea.")
    path = json.loads(cli("export", "--json").stdout)["path"]
    assert "exists" in cli("export", path, status=1).output
    cli("restore", path, "--profile", "copy")
    assert "I like tea." in cli("list", "--profile", "copy").output


def test_a_program_that_had_the_profile_open_carries_on_after_a_restore(backup, empty):
    with Workspace(empty.home, profile=empty.profile) as other:
        restore(other, backup)
    assert remember(empty, "I live in İzmir now.").id == 4
    assert verify(empty).sound
