import re
import shutil

import pytest
from dulwich import porcelain
from dulwich.repo import Repo

from citemem import Memory
from citemem.importers.places import Projects
from citemem.store.projects import locate


def repository(path, origin=None):
    path.mkdir(exist_ok=True)
    with Repo(str(path)) if (path / ".git").exists() else Repo.init(str(path)) as repo:
        if origin:
            config = repo.get_config()
            config.set((b"remote", b"origin"), b"url", origin.encode())
            config.write_to_path()
    return path


def seen(home, folder):
    with Memory(home, project=folder) as memory:
        return [fact.text for fact in memory.facts()]


def note(home, folder, text="Deploy on Fridays."):
    with Memory(home, project=folder) as memory:
        memory.remember(text, target="memory")


@pytest.mark.parametrize(
    "origin",
    [
        "git@example.com:team/App.git",
        "ssh://git@example.com:2222/team/app",
        "https://user:p@ss@example.com/team/app.git/",
    ],
)
def test_ssh_and_https_clones_are_one_project(tmp_path, origin):
    name = locate(repository(tmp_path / "a", "https://example.com/team/app")).by_origin
    assert re.fullmatch("app-[0-9a-f]{8}", name)
    assert locate(repository(tmp_path / "b", origin)).by_origin == name


def test_another_host_is_another_project(home, tmp_path):
    note(home, repository(tmp_path / "a", "https://example.com/team/app"))
    assert seen(home, repository(tmp_path / "b", "https://example.org/team/app")) == []
    assert seen(home, None) == []


def test_worktrees_and_subfolders_share_a_project(home, tmp_path):
    main = repository(tmp_path / "main")
    porcelain.commit(str(main), b"Start", author=b"a <a@example.com>", committer=b"a <a@b.example>")
    porcelain.worktree_add(str(main), str(tmp_path / "branch"), detach=True)
    (main / "src").mkdir()
    note(home, main / "src")
    assert seen(home, tmp_path / "branch") == ["Deploy on Fridays."]


def test_memory_stays_when_origin_is_added_and_renamed(home, tmp_path):
    folder = repository(tmp_path / "app")
    note(home, folder)
    repository(folder, "https://example.com/team/app")
    note(home, folder, "Tag each release.")
    repository(folder, "https://example.com/team/renamed")
    assert len(seen(home, folder)) == 2
    assert len(seen(home, repository(tmp_path / "clone", "git@example.com:team/app"))) == 2


def test_another_repository_at_the_same_path_inherits_nothing(home, tmp_path):
    folder = tmp_path / "app"
    for name in ("first", "second"):
        shutil.rmtree(folder, ignore_errors=True)
        repository(folder, f"https://example.com/{name}")
        (folder / ".git/logs").mkdir(exist_ok=True)
        (folder / ".git/logs/HEAD").write_text(f"clone: from {name}\n")
        assert seen(home, folder) == []
        note(home, folder)


def test_a_shared_server_tells_nothing_of_its_own_repositories(ws, tmp_path):
    folder = str(repository(tmp_path / "app", "git@example.com:team/private.git"))
    assert Projects(ws, dry_run=True).of_folder(folder).startswith("private-")
    ws.files, ws.config.flags["database_url"] = False, "postgresql://"
    assert Projects(ws, dry_run=True).of_folder(folder).startswith("app-")
