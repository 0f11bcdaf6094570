"""Which project, or whose profile, an imported memory goes to."""

import json
import re

import pytest
from import_samples import claude_code

from citemem import Memory
from citemem.errors import InputError
from citemem.importers.run import import_content, import_path
from citemem.store.projects import locate

pytestmark = pytest.mark.sqlite_only

NOTE = "- The queue runs on NATS.\n"


@pytest.fixture
def repository(save):
    return lambda name: save(f"{name}/.git/HEAD", "").parents[1]


def projects(report):
    return [fact.project for fact in report.facts_added]


def test_claude_codes_sessions_say_which_of_two_like_paths_is_meant(ws, save, repository):
    repository("shop/api")
    mine = repository("shop-api")
    folder = "projects/" + re.sub(r"[^A-Za-z0-9]", "-", str(mine))
    memory = save(f"{folder}/memory/MEMORY.md", NOTE)
    with pytest.raises(InputError, match=r"shop[/\\]api or .*shop-api"):
        import_path(ws, memory)
    save(f"{folder}/a.jsonl", claude_code(str(mine)))
    assert projects(import_path(ws, memory)) == [locate(mine).by_path]


@pytest.mark.parametrize(
    "name", ["MEMORY.md", ".claude/CLAUDE.md", ".cursorrules", ".cursor/rules/a.mdc", "a/AGENTS.md"]
)
def test_a_file_in_a_repository_belongs_to_it(name, ws, save, repository):
    shop = repository("shop")
    save(f"shop/{name}", "## User sessions\n" + NOTE)
    (fact,) = import_path(ws, shop).facts_added
    assert fact.project == locate(shop).by_path
    assert fact.topic == "In a › " * name.startswith("a/") + "User sessions"


@pytest.mark.parametrize("name", [".craft/memory/MEMORY.md", "MEMORY.md"])
def test_a_path_or_a_title_may_name_the_project(name, ws, save, tmp_path):
    title = f"# Project Memory — {tmp_path / 'source'}\n" * (name == "MEMORY.md")
    assert projects(import_path(ws, save(name, title + NOTE)))[0].startswith("source-")


def test_an_assistants_workspace_is_no_project_and_its_manual_is_no_memory(ws, save, repository):
    save("w/SOUL.md", "")
    save("w/AGENTS.md", "- Read your files first.")
    save("w/MEMORY.md", NOTE)
    assert projects(import_path(ws, repository("w"))) == [None]


def test_a_loose_file_belongs_to_the_repository_that_it_is_imported_in(home, save, repository):
    with Memory(home, project=(shop := repository("shop"))) as memory:
        assert projects(memory.import_path(save("MEMORY.md", NOTE))) == [locate(shop).by_path]
        assert projects(memory.import_path(save(".claude/CLAUDE.md", "- Ask first."))) == [None]


MEM0 = {
    "results": [
        {"id": "1", "memory": "Keeps bees", "user_id": "ada", "metadata": {"app": "chat"}},
        {"id": "2", "memory": "Keeps bees", "user_id": "Bo@example.com", "metadata": None},
        {"id": "3", "memory": "Likes tea", "agent_id": "a"},
        {"id": "4", "user_id": "ada"},
    ]
}


def test_each_of_mem0s_users_gets_a_profile(cli, memory, home, save):
    path = save("all.json", json.dumps(MEM0))
    assert (
        "Would add 1 fact to the profile 'ada'" in cli("import", "--dry-run", path, status=1).stdout
    )
    assert not (home / "profiles/ada").exists()
    assert "memory 4" in str(memory.import_path(path).problems)
    assert [fact.text for fact in memory.facts()] == ["Likes tea"]
    with Memory(home, profile="ada") as ada:
        assert [(f.text, f.metadata) for f in ada.facts()] == [("Keeps bees", {"app": "chat"})]
    assert [other.facts_known for other in memory.import_path(path).profiles] == [1, 1]


def test_an_upload_reaches_no_other_profile(ws, home):
    report = import_content(ws, "all.json", json.dumps(MEM0).encode())
    assert (len(report.facts_added), len(report.refused)) == (1, 2)
    assert not (home / "profiles/ada").exists()
