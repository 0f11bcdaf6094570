import os
import subprocess

import pytest
from residue import holders

from citemem.actions.editing import remember
from citemem.actions.fork import fork
from citemem.documents import damaged, rebuilding
from citemem.documents.sync import sync
from citemem.erase.run import erase, plan


def git(ws, *arguments):
    who = ["-c", "user.name=Me", "-c", "user.email=me@example.com"]
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    command = ["git", "-C", ws.folder, *who, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=env).stdout


def commit(ws, name, text, message):
    (ws.folder / name).write_text(text)
    git(ws, "add", "-f", name)
    git(ws, "commit", "-m", message)


@pytest.fixture
def secret(ws, tmp_path):
    remember(ws, "I keep bees.")
    fact = remember(ws, "My therapist is Dr. Quillfeather.")
    git(ws, "remote", "add", "backup", tmp_path / "backup.git")
    commit(ws, "notes.txt", "mine\n", "My own commit")
    return fact


def assert_sound(ws):
    assert rebuilding.check(ws) == []
    assert git(ws, "remote") == "backup\n"
    git(ws, "fsck", "--strict")


def test_later_changes_go_on_top_of_the_users_commit(ws, notices, secret):
    own = git(ws, "rev-parse", "HEAD")
    remember(ws, "I row.")
    assert git(ws, "rev-parse", "HEAD~") == own
    assert git(ws, "status", "--short") == ""
    assert notices == []
    assert_sound(ws)


def test_commits_branches_and_tags_stay_and_lose_the_words(ws, home, secret):
    git(ws, "branch", "side")
    git(ws, "tag", "-a", "v1", "-m", "Before seeing Quillfeather")
    edited = (ws.folder / "USER.md").read_text() + "- I row.\n"
    commit(ws, "USER.md", edited, "Told Quillfeather about rowing")
    sync(ws)
    git(ws, "gc", "-q")
    assert erase(ws, plan(ws, fact=secret.id)).complete
    assert holders(home, "quillfeather", "therapist") == []
    own = git(ws, "log", "--author=Me", "--format=%s").splitlines()
    assert own == ["Told ████████████ about rowing", "My own commit"]
    for name in ("main", "side", "v1"):
        assert git(ws, "show", f"{name}:notes.txt") == "mine\n"
    assert git(ws, "status", "--short") == ""
    assert_sound(ws)


def test_an_ordinary_fact_leaves_the_users_commits_too(ws, home, secret):
    erase(ws, plan(ws, fact=1))
    assert holders(home, "keep bees") == []
    assert "Quillfeather" in git(ws, "show", "HEAD~:USER.md")


def test_a_rewritten_history_becomes_a_branch(ws, home, secret):
    remember(ws, "I row.")
    remember(ws, "I swim.")
    git(ws, "replace", "--graft", "HEAD", "HEAD~2")
    git(ws, "update-ref", "refs/heads/main", git(ws, "rev-parse", "--glob=refs/replace").strip())
    erase(ws, plan(ws, fact=secret.id))
    assert "rewritten-" in git(ws, "branch")
    assert holders(home, "quillfeather") == []
    assert_sound(ws)


def test_damage_elsewhere_in_the_mirror_does_not_cost_them(ws, secret):
    (ws.folder / ".git/HEAD").write_text("nonsense")
    remember(ws, "I row.")
    assert (ws.folder / damaged.FOLDER).exists()
    erase(ws, plan(ws, fact=secret.id))
    assert "My own commit" in git(ws, "log")
    assert_sound(ws)


def test_settings_are_kept_and_a_damaged_file_of_them_keeps_its_remotes(ws, secret):
    git(ws, "config", "alias.say", '!echo "a; b" # \\ é')
    rebuilding.rebuild(ws)
    assert git(ws, "config", "alias.say") == '!echo "a; b" # \\ é\n'
    assert rebuilding.check(ws) == []
    with (ws.folder / ".git/config").open("a") as config:
        config.write('[unclosed "\n')
    assert rebuilding.check(ws)
    rebuilding.rebuild(ws)
    assert_sound(ws)


def test_a_fork_keeps_them_without_the_old_memory(ws, secret):
    fork(ws)
    assert "My own commit" in git(ws, "log")
    assert ".git" not in holders(ws.folder, "quillfeather")
    assert_sound(ws)
