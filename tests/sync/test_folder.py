"""The folder's files, what a carrier does to them, their key, and the command."""

import gzip
import json
from pathlib import Path

import pytest
from databases import SERVER

from citemem.actions import background, encryption, sync
from citemem.actions.freeze import freeze, unfreeze
from citemem.actions.worker import work_once
from citemem.errors import ConflictError
from citemem.store import schema
from citemem.store.sqlite import SQLite
from citemem.sync import run
from citemem.sync.files import Folder

sqlite_only = pytest.mark.sqlite_only
RELEASE = Path(__file__).parents[1] / "releases" / "0.1.0"


@sqlite_only
def test_files_that_come_out_of_order_wait_and_are_named(network, pair):
    desk, laptop = pair
    turn = desk.say("I keep bees.")
    desk.sync()
    first = [each for each in laptop.inbox if each[0].endswith(".batch")]
    laptop.inbox.remove(first[0])
    desk.learn(turn)
    desk.sync()
    (problem,) = laptop.fetch().sync().state.problems
    assert desk.batches()[1].name in problem and "has not arrived" in problem
    assert laptop.texts() == []
    laptop.inbox += [*first, (first[0][0].replace(".batch", " (1).batch"), first[0][1])]
    network.settle()
    assert laptop.texts() == laptop.said() == ["I keep bees."]


@sqlite_only
@pytest.mark.parametrize("where", ["writer", "reader"])
@pytest.mark.parametrize("harm", [lambda data: data[:-9], lambda data: data[:-9] + b"?" * 9])
def test_a_damaged_file_is_named_and_then_written_again(network, pair, where, harm):
    desk, laptop = pair
    desk.remember("I keep bees.")
    desk.sync()
    laptop.fetch()
    for computer in pair if where == "writer" else [laptop]:
        (file,) = computer.batches()
        file.write_bytes(harm(file.read_bytes()))
    (problem,) = laptop.sync().state.problems
    assert str(file) in problem
    laptop.sync()
    network.settle()
    assert laptop.texts() == ["I keep bees."]


@sqlite_only
def test_a_file_from_a_newer_release_is_named_and_kept_for_the_upgrade(network, pair, monkeypatch):
    desk, laptop = pair
    desk.remember("I keep bees.")
    desk.sync()
    with monkeypatch.context() as older:
        older.setattr(schema, "VERSION", schema.VERSION - 1)
        problems = laptop.fetch().sync().state.problems
    assert any(str(laptop.batches()[0]) in each and "newer" in each for each in problems)
    network.settle()
    assert laptop.texts() == ["I keep bees."]


@sqlite_only
@pytest.mark.parametrize(
    "row", [{"project": "../../outside"}, {"text) VALUES --": 1}, {"recorded": None}, {"at": 2**62}]
)
def test_a_record_that_makes_no_sense_is_named_and_nothing_of_its_file_goes_in(pair, row):
    desk, laptop = pair
    desk.say("One.")
    desk.say("Two.")
    desk.sync()
    folder = Folder(desk.batches()[0].parents[1])
    content, _ = folder.read(folder.of_kind("batch")[0].path)
    for record in content["records"][1:] if "project" in row else content["records"]:
        record["row"] |= row
    Folder(laptop.folder / folder.root.name).write("other", "batch", 1, content)
    (problem,) = laptop.sync().state.problems
    assert "cannot use" in problem
    assert laptop.said() == []


@sqlite_only
def test_a_card_that_makes_no_sense_stops_nothing(pair):
    _, laptop = pair
    card = {"name": "odd", "family": "", "at": -(10**19), "erasures": [[]], "damaged": [[]]}
    Folder(next(laptop.folder.iterdir())).write("other", "card", 1, card)
    assert "odd" in [computer.name for computer in laptop.sync().state.computers]


@sqlite_only
def test_an_emptied_folder_is_filled_again_with_every_computers_memory(network, pair):
    desk, laptop = pair
    laptop.remember("I keep bees.")
    network.settle()
    for file in desk.batches():
        file.unlink()
    desk.sync()
    assert network.add("new").texts() == ["I keep bees."]


@sqlite_only
def test_many_small_files_become_one(network, pair, monkeypatch):
    monkeypatch.setattr(run, "_MOST_SMALL_FILES", 3)
    desk, laptop = pair
    for number in range(5):
        desk.say(f"Message {number}.")
        desk.sync()
    assert len(desk.batches()) == 1
    assert laptop.fetch().sync().received.turns == 5


@sqlite_only
def test_a_sync_with_nothing_new_reads_and_writes_no_file(network, pair, monkeypatch):
    desk, _ = pair
    desk.learn(desk.say("I keep bees."))
    network.settle()
    before = desk.files()
    monkeypatch.setattr(Folder, "checked", None)
    assert not desk.sync().sent
    assert desk.files() == before


@sqlite_only
def test_a_disk_image_takes_an_id_of_its_own(network, pair):
    desk, _ = pair
    saved = desk.ws.db.mark("sync.computers")
    desk.remember("I keep bees.")
    desk.sync()
    desk.ws.db.set_mark("sync.computers", saved)
    assert len(desk.sync().state.computers) == 3


@sqlite_only
def test_a_frozen_profile_takes_nothing_in(network, pair):
    desk, laptop = pair
    desk.remember("I keep bees.")
    desk.sync()
    freeze(laptop.ws)
    assert "unfreeze" in laptop.fetch().sync().state.problems[0]
    assert laptop.texts() == []
    unfreeze(laptop.ws)
    network.settle()


@sqlite_only
def test_encrypting_a_profile_encrypts_the_folder(network, pair, tmp_path):
    desk, laptop = pair
    laptop.remember("I keep bees.")
    network.settle()
    laptop.say("Sent before the folder had a key.")
    laptop.sync()
    desk.fetch()
    laptop.say("Sent plain afterwards.")
    laptop.sync()

    def encrypt(computer):
        computer.ws.close()
        encryption.encrypt(computer.home, "default", str(tmp_path / computer.name), print)
        computer.open()

    encrypt(desk)
    assert desk.sync().state.encrypted
    assert desk.holds("keep bees") == []
    problems = desk.fetch().sync().state.problems
    assert problems and all("is not encrypted, so it was skipped" in each for each in problems)
    assert desk.said() == ["Sent before the folder had a key."]
    with pytest.raises(ConflictError, match="profile encrypt"):
        laptop.fetch().sync()
    encrypt(laptop)
    for wrong in (laptop.sync, lambda: laptop.join(key="0" * 64)):
        with pytest.raises(ConflictError, match="another key"):
            wrong()
    laptop.remember("I swim on Fridays.")
    laptop.join(key=sync.folder_key(desk.ws))
    network.settle()
    assert desk.texts() == ["I keep bees.", "I swim on Fridays."]
    assert "Sent plain afterwards." in desk.said()
    assert not any(b" plain\n" in data for data in laptop.files().values())


@sqlite_only
def test_a_store_of_the_first_release_syncs_whole(network):
    file = network.root / "old" / "home" / "profiles" / "default" / "memory.db"
    file.parent.mkdir(parents=True)
    file.write_bytes(gzip.decompress((RELEASE / "memory.db.gz").read_bytes()))
    SQLite(file, 1).close()
    old = network.add("old", skew=365)
    before = old.memory()
    new = network.add("new", skew=365)
    network.settle()
    assert all(before) and new.memory() == before
    new.assert_sound()


@sqlite_only
def test_hooks_start_it_in_the_background_and_the_worker_runs_it(network, pair, monkeypatch):
    desk, _ = pair
    started = []
    monkeypatch.setattr(background, "_start_detached", lambda ws, *words: started.append(words))
    monkeypatch.setenv("CITEMEM_DREAM_BACKGROUND", "1")
    desk.reopen()
    background.start_if_due(desk.ws)
    assert started == []
    network.wait(minutes=2)
    background.start_if_due(desk.ws)
    assert started == [("sync", "--if-due")]
    desk.remember("I keep bees.")
    assert work_once(desk.home)
    assert desk.batches()


@sqlite_only
def test_the_command_joins_reports_and_leaves(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")
    shared = tmp_path / "shared"
    assert "citemem sync FOLDER" in cli("sync", status=1).output
    assert "Cannot use" in cli("sync", tmp_path / "no" / "such", status=1).output
    assert "inside citemem's home" in cli("sync", tmp_path / "home" / "x", status=1).output
    cli("remember", "I keep bees.")
    assert "Sent 1 change." in cli("sync", shared, "--name", "desk").output
    assert "also holds the profiles default" in cli("sync", shared, "--profile", "work").output
    monkeypatch.setenv("CITEMEM_HOME", str(tmp_path / "other"))
    assert "Received 1 change." in cli("sync", shared, "--name", "laptop").output
    assert "desk" in cli("status").output
    listed = json.loads(cli("status", "--json").output)["sync"]["computers"]
    assert [each["name"] for each in listed] == ["laptop", "desk"]
    cli("sync", "--forget", "desk")
    assert "desk" not in cli("sync").output
    shared.rename(tmp_path / "unplugged")
    cli("sync", "--if-due", "--session-end")
    assert "is not there" in cli("status").output
    cli("sync", "--leave")
    assert json.loads(cli("status", "--json").output)["sync"] is None


@pytest.mark.skipif(not SERVER, reason="needs PostgreSQL")
def test_on_postgresql_it_is_not_needed(cli, tmp_path):
    assert "not needed" in cli("sync", tmp_path / "shared").output
    assert not (tmp_path / "shared").exists()
