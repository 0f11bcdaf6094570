"""Mistyped profiles, and deleting one."""

import json

import pytest
from residue import holders

from citemem import CitememError, Memory
from citemem.actions import delete_profile
from citemem.store.connect import is_shared


def names(cli):
    return [profile["name"] for profile in json.loads(cli("profile", "--json").stdout)]


@pytest.fixture
def work(cli):
    cli("remember", "I keep bees.", "--profile", "work")


@pytest.mark.parametrize(
    "command",
    [
        "list",
        "search bees",
        "context",
        "status",
        "dream",
        "forget 1",
        "erase --matching bees --yes",
        "export backup.jsonl",
        "import --dry-run .",
        "doctor verify",
        "persona restore tutor",
        "profile encrypt",
        "profile delete wrok --yes",
    ],
)
def test_reading_or_repairing_refuses_an_unknown_profile(cli, home, work, command):
    assert "Did you mean 'work'?" in cli(*command.split(), "--profile", "wrok", status=1).stderr
    assert names(cli) == ["work"]
    assert not (home / "profiles/wrok").exists()


def test_writing_says_that_it_created_a_profile_and_names_the_nearest(cli, work):
    said = cli("remember", "I row.", "--profile", "wrok").stderr
    assert "Created the profile 'wrok'. If you meant 'work'" in said
    assert "Created" not in cli("remember", "I sail.", "--profile", "wrok").stderr


def test_a_deleted_profile_leaves_nothing_and_takes_no_other(cli, home, work):
    cli("remember", "I row.")
    cli("profile", "use", "work")
    cli("profile", "fork", "--yes")
    cli("config", "set", "dream.hours", 7, "--profile", "work")
    cli("token", "create")
    cli("token", "create", "--also", "default")
    assert "Nothing was deleted" in cli("profile", "delete", "work", input="\n").stdout
    assert len(names(cli)) == 3

    assert "1 archive" in cli("profile", "delete", "work", "--yes").stdout
    assert (names(cli), holders(home, "bees")) == (["default"], [])
    assert "I row." in cli("list").stdout
    tokens = json.loads(cli("token", "list", "--json").stdout)
    assert [token["profiles"] for token in tokens] == [["default"]]
    cli("profile", "create", "work")
    assert cli("config", "get", "dream.hours", "--profile", "work").stdout == "2.0\n"


def test_a_profile_is_not_deleted_unnoticed_under_a_program(cli, home, work, monkeypatch):
    monkeypatch.setattr(delete_profile, "_WAIT_SECONDS", 0)
    with Memory(home, profile="work") as memory:
        if not is_shared(memory._ws.config):
            assert "open" in cli("profile", "delete", "work", "--yes", status=1).stderr
            assert memory.facts()
        else:
            cli("profile", "delete", "work", "--yes")
            with pytest.raises(CitememError, match="deleted"):
                memory.remember("I row.")


@pytest.mark.sqlite_only
def test_a_damaged_profile_can_be_deleted(cli, home, work):
    (home / "profiles/work/memory.db").write_bytes(b"not a database" * 100)
    cli("profile", "delete", "work", "--yes")
    assert not (home / "profiles/work").exists()


@pytest.mark.parametrize("name", ["..", ".", ""])
def test_a_path_names_no_profile_to_delete(cli, work, name):
    assert "cannot name" in cli("profile", "delete", name, "--yes", status=1).stderr
    assert names(cli) == ["work"]
