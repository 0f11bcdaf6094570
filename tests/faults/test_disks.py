"""A disk that is full or read-only gives a clear error, and all is well once it is mended."""

import io
import re
import sys
from pathlib import Path

import pytest
from faults import everything, life
from faults.children import Child
from faults.disks import Disk, SizeLimit, can_mount
from faults.life import saying
from faults.scale import LONG, seeded, times

from citemem import CitememError, Memory
from citemem.cli.app import COMMANDS
from citemem.documents import damaged
from citemem.store.connect import is_shared


def on_a_disk(home, kind, work):
    def run(tell):
        # pytest captures into a file, which the limit on size would cut short.
        sys.stderr = io.StringIO()
        disk = kind(home)
        everything.prepare(Path.cwd())
        with Memory(home) as memory:
            life.fill(memory, Path.cwd())
        assert everything.run_commands([["export", "backup.jsonl"]]) == {}
        try:
            work(disk)
        finally:
            disk.mend()
        tell("done")

    assert Child(run).wait() == ["done"]


def small_disk():
    return Disk if can_mount() else SizeLimit


def assert_recovered(home):
    with Memory(home) as memory:
        life.assert_sound(memory, repaired=("erasure",))
        assert life.hand_edits(memory) <= 1
    assert not (home / "profiles/default" / damaged.FOLDER).exists(), "a good mirror was put aside"


@pytest.mark.no_database
def test_no_command_or_method_is_left_out():
    names = {name for section in COMMANDS.values() for name in section}
    assert {words[0] for words in everything.commands()} == names - everything.NOT_RUN
    assert set(everything.CALLS) == {n for n in vars(Memory) if n[0] != "_"} - {
        "close",
        "delete_profile",
    }


@pytest.mark.parametrize(
    "trouble", ["full", pytest.param("read-only", marks=pytest.mark.sqlite_only)]
)
def test_every_call_works_or_names_the_cause(home, trouble):
    if trouble == "read-only" and not can_mount():
        pytest.skip("needs a mount namespace")

    def work(disk):
        disk.leave_free(0) if trouble == "full" else disk.make_read_only()
        errors = everything.call_library(home) | everything.run_commands()
        disk.mend()
        with Memory(home) as memory:
            if not is_shared(memory._ws.config):
                assert {"record", "remember", "remember Rust"} <= errors.keys()
                assert [m for m in errors.values() if not re.search("room|writable", m)] == []
                assert "I drink oolong every morning." in life.texts(memory)
        assert_recovered(home)

    on_a_disk(home, small_disk(), work)


@pytest.mark.parametrize("kind", [Disk, pytest.param(SizeLimit, marks=pytest.mark.sqlite_only)])
def test_a_disk_that_fills_during_a_write_loses_nothing_acknowledged(home, kind):
    if kind is Disk and not can_mount():
        pytest.skip("needs a mount namespace")

    def work(disk):
        rng, refused = seeded("filling"), 0
        for number in range(times(3, 40)):
            typed, told, said = (saying(100 + 3 * number + n) for n in range(3))
            acknowledged = [typed]
            with Memory(home) as memory:
                edits = life.hand_edits(memory) + 1
                life.add_line(memory.path("USER.md"), typed)
                disk.leave_free(number and rng.randrange(120))
                try:
                    acknowledged.append(memory.remember(told).text)
                    acknowledged.append(memory.record("chat", "user", said).text)
                    memory.dream()
                    memory.search(said)
                except CitememError as error:
                    assert "room" in str(error)
                    refused += 1
            disk.mend()
            with Memory(home) as memory:
                memory.dream()
                assert set(acknowledged) <= set(life.texts(memory))
                assert life.texts(memory) == life.texts(memory, None)
                assert life.hand_edits(memory) == edits
                life.assert_sound(memory)
        assert not (home / "profiles/default" / damaged.FOLDER).exists()
        assert refused or is_shared(memory._ws.config)

    on_a_disk(home, kind, work)


@pytest.mark.skipif(not LONG, reason="in the long run only")
@pytest.mark.parametrize("pages", [10, 16, 28, 50, 100])
def test_every_call_survives_a_disk_that_is_nearly_full(home, pages):
    def work(disk):
        disk.leave_free(pages)
        everything.call_library(home)
        for words in everything.commands():
            disk.leave_free(pages)
            everything.run_commands([words])
        disk.mend()
        assert_recovered(home)

    on_a_disk(home, small_disk(), work)
