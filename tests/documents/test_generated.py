import json
import shutil
import subprocess

import pytest

from citemem.actions.documents import (
    delete_session_log,
    document_path,
    list_documents,
    read_document,
    save_document,
)
from citemem.actions.editing import forget, remember, set_level
from citemem.documents.rebuilding import check, rebuild
from citemem.documents.sync import changing, sync
from citemem.errors import ConflictError, InputError, NotFoundError, RefusedError
from citemem.learn.compaction import compact
from citemem.ledger.changes import list_changes
from citemem.ledger.draft import Assertion, drafting
from citemem.store.workspace import Workspace
from citemem.transcript.summaries import add_summary
from citemem.transcript.turns import record


def git(ws, *arguments):
    return subprocess.check_output(["git", "-C", ws.folder, *arguments], text=True)


def write(ws, text, basis="written", **traits):
    with changing(ws, "dream", "dream 1") as draft:
        return draft.new_fact(Assertion(text, basis, ws.now(), **traits))


def test_plain_git_reads_one_commit_for_each_change(ws):
    remember(ws, "I like tea.", target="user")
    set_level(ws, 1, "vivid")
    write(ws, "Uses tox.", target="memory", project="shop-12345678")
    assert git(ws, "log", "--reverse", "--format=%s").splitlines() == [
        "remember: USER.md +4 -0",
        "level #1 vivid: no file changed",
        "dream 1: projects/shop-12345678/MEMORY.md +5 -0",
    ]
    assert "+- I like tea." in git(ws, "log", "-p")
    assert git(ws, "status", "--porcelain") == git(ws, "add", "--all", "--dry-run") == ""
    assert "memory.db" not in git(ws, "ls-files")


@pytest.mark.parametrize("synced_every", [10, 200])
def test_a_long_history_is_packed_and_stays_readable(ws, synced_every):
    for number in range(1, 141):
        with drafting(ws, "user", "remember") as draft:
            draft.new_fact(Assertion(f"Fact number {number}. " * 40, "written", ws.now()))
        if number % synced_every == 0:
            sync(ws)
    assert check(ws) == []
    assert git(ws, "fsck", "--strict") == ""
    assert git(ws, "show", "HEAD~20:USER.md").count("\n- ") == 120
    assert "chain length" in git(ws, "verify-pack", "-v", *ws.folder.glob(".git/**/*.idx"))


def spoil_objects(folder):
    for file in folder.glob("objects/??/*"):
        file.unlink()
        file.write_bytes(b"junk")


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        spoil_objects,
        lambda folder: shutil.rmtree(folder / "objects"),
        lambda folder: (folder / "HEAD").write_text("junk"),
        lambda folder: (folder / "refs/heads/main").write_text("junk"),
        lambda folder: (folder / "index.lock").touch(),
    ],
)
def test_a_damaged_mirror_is_rebuilt(ws, damage):
    remember(ws, "I like tea.")
    damage(ws.folder / ".git")
    remember(ws, "I row.")
    assert (git(ws, "rev-list", "--count", "HEAD"), check(ws)) == ("2\n", [])


def test_a_git_config_that_was_cut_short_is_found_and_mended(ws):
    remember(ws, "I like tea.")
    config = ws.folder / ".git/config"
    config.write_bytes(config.read_bytes()[:-20])
    remember(ws, "I row.")
    assert check(ws)
    rebuild(ws)
    assert (git(ws, "status", "--porcelain"), check(ws)) == ("", [])


def test_the_mirror_goes_on_after_git_gc(ws, notices):
    remember(ws, "I like tea.")
    git(ws, "gc", "--quiet")
    remember(ws, "I row.")
    assert (git(ws, "rev-list", "--count", "HEAD"), check(ws), notices) == ("2\n", [], [])


def test_check_finds_what_rebuild_mends(ws):
    remember(ws, "I like tea.")
    (ws.folder / "HISTORY.md").write_text("mine")
    spoil_objects(ws.folder / ".git")
    assert len(check(ws)) == 2
    rebuild(ws)
    assert check(ws) == []
    assert "added #1 I like tea." in (ws.folder / "HISTORY.md").read_text()


def test_an_approved_guess_is_in_dreams_alone(ws):
    write(ws, "May like sailing.", "inferred")
    assert "- May like sailing." in (ws.folder / "DREAMS.md").read_text()
    assert "sailing" not in (ws.folder / "USER.md").read_text()


def test_a_skill_has_a_file_for_as_long_as_it_stands(ws):
    (own := ws.folder / "skills/mine/SKILL.md").parent.mkdir(parents=True)
    own.write_text("Mine.")
    fact = write(ws, 'Release: "tag" it\n1. Tag\n2. Push', kind="skill", topic="../Release it")
    text = (ws.folder / "skills/release-it/SKILL.md").read_text()
    assert text.startswith('---\nname: "release-it"\ndescription: "Release: \\"tag\\" it"\n---\n')
    assert text.endswith("1. Tag\n2. Push\n")
    forget(ws, fact)
    assert list((ws.folder / "skills").iterdir()) == [own.parent]


def test_a_summarised_session_has_a_log_until_it_is_deleted(ws):
    record(ws, "../../etc", "user", "We chose PostgreSQL for the billing service.")
    compact(ws, "../../etc")
    [log] = [entry for entry in list_documents(ws) if entry.kind == "session"]
    assert log.path == "sessions/2026-06-01-1.md"
    assert "PostgreSQL" in (ws.folder / log.path).read_text()
    assert "PostgreSQL" in json.loads((ws.folder / "history.jsonl").read_text())["text"]
    delete_session_log(ws, log.path)
    assert (ws.folder / "history.jsonl").read_text() == ""
    rebuild(ws)
    assert not (ws.folder / log.path).exists()


def test_history_shows_the_latest_thousand_summaries(ws):
    with ws.writing():
        for number in range(1002):
            add_summary(ws, f"Summary\u2028{number}", None)
    lines = document_path(ws, "history.jsonl").read_text().splitlines()
    assert (len(lines), json.loads(lines[0])["text"]) == (1000, "Summary\u20282")


def test_a_save_needs_the_present_revision(ws):
    opened = read_document(ws, "USER.md")
    remember(ws, "I like tea.", target="user")
    with pytest.raises(ConflictError):
        save_document(ws, "USER.md", "- Rows\n", opened.revision)
    opened = read_document(ws, "USER.md")
    assert save_document(ws, "USER.md", opened.text, opened.revision) is None
    save_document(ws, "USER.md", opened.text + "- Rows\n  often\n", opened.revision)
    assert read_document(ws, "USER.md").facts == ((1, 5, 5), (2, 6, 7))
    assert (ws.folder / "USER.md").read_text().endswith(f"-->\n{opened.text}- Rows\n  often\n")


@pytest.mark.parametrize(
    ("path", "text", "error"),
    [
        ("USER.md", " \n", InputError),
        ("USER.md", "a\x00", InputError),
        ("USER.md", "- my password is hunter2xyz9\n", RefusedError),
        ("HISTORY.md", "- a\n", InputError),
        ("../other/USER.md", "- a\n", InputError),
        ("projects/unknown/MEMORY.md", "- a\n", NotFoundError),
    ],
)
def test_a_bad_save_changes_nothing(ws, path, text, error):
    with pytest.raises(error):
        save_document(ws, path, text, read_document(ws, "USER.md").revision)
    assert list_changes(ws.db) == []


@pytest.mark.parametrize("name", ["../x", "/etc/passwd", "a/../../b", "", "a\\..\\b", "a\x00", 3])
def test_no_name_leads_out_of_the_profile(ws, name):
    with pytest.raises(InputError):
        document_path(ws, name)


def test_without_files_documents_are_served_from_the_database(home):
    with Workspace(home, files=False) as ws:
        save_document(ws, "SOUL.md", "- Be brief\n", read_document(ws, "SOUL.md").revision)
        rebuild(ws)
        assert [entry.entries for entry in list_documents(ws) if entry.path == "SOUL.md"] == [1]
        assert "Be brief" in read_document(ws, "HISTORY.md").text
        assert not [*home.rglob("*.md"), *home.rglob(".git"), *home.rglob("*.jsonl")]


def test_homes_that_share_a_database_each_keep_their_own_files(one_database, ws, tmp_path):
    if not ws.config["database_url"]:
        pytest.skip("Only PostgreSQL is shared between homes.")
    remember(ws, "I like tea.", target="user")
    with Workspace(tmp_path / "other") as other:
        sync(other)
        remember(ws, "I row.", target="user")
        with open(other.folder / "USER.md", "a") as stale:
            stale.write("- Typed elsewhere\n")
        assert check(other) == check(ws) == []
    assert len(read_document(ws, "USER.md").facts) == 3
