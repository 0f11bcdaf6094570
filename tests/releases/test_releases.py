"""What a release offered and stored keeps working. A release's folder is never changed."""

import gzip
import json
import re
from pathlib import Path

import pytest
from dulwich.repo import Repo
from releases.snapshot import PERSONA, observe
from releases.surface import surface

from citemem import Memory
from citemem.documents import history, markdown, sync

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/expected.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def pinned(release):
    return set((release / "surface.txt").read_text(encoding="utf-8").splitlines())


@pytest.mark.no_database
def test_nothing_public_has_gone(release):
    assert pinned(release) - surface() == set()


def assert_whole(home, release, cli):
    with Memory(home, persona=PERSONA) as memory:
        assert observe(memory) == json.loads((release / "expected.json").read_text("utf-8"))
        assert "İzmir" in memory.search("izmir", source="fact")[0].text
        # Tombstones, hashes and waiting turns still work.
        memory.record("old", "user", "I love chess.", at=memory.turns()[0].at)
        run = memory.dream()
        assert (run.refused, memory.facts()[-1].text) == (1, "I love rowing.")
    assert "repaired" not in cli("doctor", "verify").output


def test_files_that_an_earlier_release_worded_otherwise_are_written_again(home, cli, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(sync, "_WORDING", 1)
        earlier.setattr(history, "displaced_by", lambda *_: [])
        earlier.setattr(markdown, "_CONTROLS", re.compile("(?!)"))
        cli("remember", "I live in Leeds.")
        cli("correct", "1", "I live in York.")
        with Memory(home) as memory:
            memory.remember("My bell is \x07.")
    assert "repaired" not in cli("doctor", "verify").output
    assert "superseded #1" in (home / "profiles/default/HISTORY.md").read_text("utf-8")


@pytest.mark.sqlite_only
def test_an_upgrade_adds_to_the_git_history_and_erasure_reaches_that_too(home, cli, monkeypatch):
    def commits():
        with Repo(str(home / "profiles/default")) as repo:
            blobs = (repo[sha].as_raw_string() for sha in repo.object_store)
            return [entry.commit.id for entry in repo.get_walker()], b"".join(blobs)

    with monkeypatch.context() as earlier:
        earlier.setattr(sync, "_WORDING", 1)
        earlier.setattr(markdown, "_CONTROLS", re.compile("(?!)"))
        with Memory(home) as memory:
            memory.remember("My Quillfeather bell is \x07.")
    before, _ = commits()
    assert "repaired" not in cli("doctor", "verify").output
    after, objects = commits()
    assert after[1:] == before and rb"bell is \x07" in objects
    with Memory(home) as memory:
        memory.remember("I keep bees.")
        assert commits()[0][1:] == after
        memory.erase(1)
    assert b"Quillfeather" not in commits()[1]


@pytest.mark.sqlite_only
def test_a_releases_store_opens_whole(home, release, cli):
    folder = home / "profiles/default"
    folder.mkdir(parents=True)
    (folder / "memory.db").write_bytes(gzip.decompress((release / "memory.db.gz").read_bytes()))
    assert_whole(home, release, cli)


def test_a_releases_backup_restores_whole(home, release, cli):
    cli("restore", release / "backup.jsonl")
    assert_whole(home, release, cli)
