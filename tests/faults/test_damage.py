"""A damaged database is reported and left as it is. A damaged mirror is kept, and rebuilt."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from faults import everything, life
from faults.scale import seeded, times
from residue import holders

from citemem import CitememError, Memory
from citemem.actions.verify import verify
from citemem.documents import damaged

PAGE = 4096


@pytest.fixture
def folder(home):
    everything.prepare(Path.cwd())
    with Memory(home) as memory:
        life.fill(memory, Path.cwd())
    return home / "profiles/default"


def spoil(file, rng, how):
    data = bytearray(file.read_bytes())
    if how == "cut short":
        del data[rng.randrange(len(data)) :]
    elif how == "bits":
        used = [place for place, byte in enumerate(data) if byte]
        for place in rng.sample(used, min(len(used), 3)):
            data[place] ^= 1 << rng.randrange(8)
    else:
        start = 0 if how == "header" else rng.randrange(0, len(data), PAGE)
        size = len(data[start : start + PAGE])
        data[start : start + size] = bytes(size) if how == "zeros" else rng.randbytes(size)
    file.chmod(0o600)
    file.write_bytes(data)


def markdown(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*.md")}


@pytest.mark.sqlite_only
def test_a_database_that_cannot_be_opened_is_named_and_left_as_it_is(home, folder):
    database = folder / "memory.db"
    spoil(database, seeded("header"), "header")
    before = database.read_bytes(), markdown(folder)
    errors = everything.call_library(home)
    assert errors.keys() == everything.CALLS.keys()
    errors |= everything.run_commands()
    del errors["restore backup.jsonl --profile copy"]
    assert [message for message in errors.values() if f"{database} is damaged" not in message] == []
    assert (database.read_bytes(), markdown(folder)) == before


@pytest.mark.sqlite_only
@pytest.mark.parametrize("how", ["cut short", "zeros", "noise", "bits"])
def test_damage_anywhere_in_the_database_gives_no_traceback(home, folder, how, tmp_path):
    shutil.copytree(home, tmp_path / "good")
    for number in range(times(2, 20)):
        rng = seeded(how, number)
        shutil.rmtree(home)
        shutil.copytree(tmp_path / "good", home)
        spoil(folder / "memory.db", rng, how)
        if number % 2:
            everything.run_commands()
        else:
            everything.call_library(home)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("remedy", ["restore", "import"])
def test_the_remedies_for_a_damaged_database_work(home, folder, cli, remedy, tmp_path):
    with Memory(home) as memory:
        facts, turns = life.texts(memory), memory.turns()
    cli("export", "backup.jsonl")
    spoil(folder / "memory.db", seeded("header"), "header")
    assert f"`citemem {remedy}" in cli("restore", "backup.jsonl", status=1).output
    aside = folder.rename(tmp_path / "aside")
    cli(remedy, "backup.jsonl" if remedy == "restore" else aside)
    with Memory(home, project=Path.cwd()) as memory:
        assert life.texts(memory) == facts
        assert memory.turns() == (turns if remedy == "restore" else [])
        life.assert_sound(memory)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("loss", [os.unlink, lambda file: os.truncate(file, 0)])
def test_what_outlives_its_database_is_kept(home, folder, loss, capsys):
    with Memory(home) as memory:
        facts = life.texts(memory)
    past = {
        name: (folder / name).read_bytes() for name in ("history.jsonl", ".git/refs/heads/main")
    }
    loss(folder / "memory.db")
    with Memory(home) as memory:
        assert life.texts(memory) == facts
        life.assert_sound(memory)
    assert "is missing or was emptied" in capsys.readouterr().err
    assert {name: (folder / damaged.FOLDER / "1" / name).read_bytes() for name in past} == past


def test_a_damaged_mirror_is_rebuilt_and_a_copy_is_kept(home, folder):
    with Memory(home) as memory:
        for number in range(times(4, 60)):
            rng = seeded("mirror", number)
            if number % 20 == 19:
                memory.erase(memory.remember(life.saying(100 + number)).id)
            files = [file for file in sorted(folder.glob(".git/**/*")) if file.is_file()]
            # Loose objects would crowd out every other kind of file.
            chosen = rng.choice([files, [file for file in files if len(file.name) != 38]])
            file = rng.choice(chosen)
            whole = file.read_bytes()
            spoil(file, rng, rng.choice(["cut short", "zeros", "noise", "bits"]))
            name, broken = file.relative_to(folder), file.read_bytes()
            memory.remember(life.saying(400 + number))
            assert verify(memory._ws).sound
            life.assert_sound(memory)
            assert_git_reads(folder)
            copies = [file, *folder.glob(f"{damaged.FOLDER}/*/{name}")]
            # The index only repeats the last commit, and Git reads a line without its end.
            harmless = file.name == "index" or broken == whole.rstrip()
            # The version line's filter is appended again to a setting that has lost it.
            assert harmless or any(c.read_bytes().startswith(broken) for c in copies if c.exists())


def assert_git_reads(folder):
    if shutil.which("git"):
        command = ["git", "-C", folder, "fsck", "--strict"]
        result = subprocess.run(command, capture_output=True, env={"PATH": os.environ["PATH"]})
        assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "ending", ["erase", "delete-all", pytest.param("encrypt", marks=pytest.mark.sqlite_only)]
)
def test_a_kept_copy_goes_with_the_words_that_it_holds(home, folder, cli, ending, tmp_path):
    (folder / ".git/config").unlink()
    assert damaged.FOLDER in cli("remember", "I row.").output
    assert holders(folder / damaged.FOLDER, "oolong")
    if ending == "erase":
        cli("erase", "--matching", "oolong", "--yes")
    elif ending == "delete-all":
        cli("doctor", "freeze")
        cli("doctor", "delete-all", "--yes")
    else:
        cli("profile", "encrypt", "--key-file", tmp_path / "key")
    assert holders(home, "oolong") == []
    assert not (folder / damaged.FOLDER).exists()


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE ops SET data = REPLACE(data, ':', ';')",
        "UPDATE marks SET value = '{' WHERE name = 'files'",
        "UPDATE facts SET text = CAST(x'ff' AS TEXT) || text",
    ],
)
def test_a_row_that_cannot_be_read_is_told_as_damage(home, folder, cli, damage):
    cli("export", "backup.jsonl")
    with closing(sqlite3.connect(folder / "memory.db", isolation_level=None)) as connection:
        connection.execute(damage)
    with pytest.raises(CitememError) as refused, Memory(home) as memory:
        memory.forget(1)
    for message in (str(refused.value), cli("forget", 1, status=1).output):
        assert "damaged" in message and "`citemem restore" in message
        assert "allergic" not in message
    cli("restore", "backup.jsonl", "--profile", "NEW")
