"""Help, suggestions, and the lists that say what there is."""

import json
import re

import pytest
from test_docs import commands

from citemem import Memory


@pytest.mark.no_database
def test_help_opens_with_five_commands_and_uses_plain_words(cli):
    shown = cli("--help").stdout
    title, *lines = shown.split("\n\n")[2].splitlines()
    assert title == "Start here:"
    assert [line.split()[0] for line in lines] == ["connect", "learn", "list", "why", "correct"]
    shown += "".join(
        cli(*name.split(), "--help").stdout for name, _ in commands() if name != "hook"
    )
    assert re.findall(r"(?i)\bsinks?\b|proposer|open loop", shown) == []


@pytest.mark.no_database
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("doctor log", "log"),
        ("memories", "list"),
        ("serach", "search"),
        ("freeze", "doctor freeze"),
        ("doctor verfy", "doctor verify"),
        ("profiles", "profile"),
    ],
)
def test_an_unknown_command_suggests_the_right_one(cli, typed, meant):
    assert f"Did you mean `citemem {meant}`?" in cli(*typed.split(), status=2).stderr


def test_several_facts_change_together_or_not_at_all(cli, memory):
    for text in ("I like green apples.", "I drink tea.", "I row."):
        memory.remember(text)
    cli("level", 1, "#2", "vivid")
    assert [fact.level for fact in memory.facts()] == ["vivid", "vivid", "normal"]
    assert "no fact #9" in cli("forget", 1, 9, status=1).stderr
    assert "in quotes" in cli("forget", "green", "tea", status=1).stderr
    cli("forget", 1, 3, 1)
    assert [fact.id for fact in memory.facts()] == [2]
    memory.undo(memory.log()[-1].id)
    assert len(memory.facts()) == 3


@pytest.fixture
def shop(home, tmp_path):
    (tmp_path / "shop").mkdir()
    with Memory(home, project=tmp_path / "shop") as memory:
        memory.record("s1", "user", "Plan the\nrelease. I live in Izmir.", host="codex")
        yield memory


def test_sessions_and_projects_are_listed(cli, shop):
    shop.remember("I row.")
    fact = shop.remember("The shop runs on Django.", target="memory")
    shop.record("s2", "assistant", "Hello.")
    listed = json.loads(cli("sessions", "--json").stdout)
    assert [(one["title"], one["host"], one["turns"]) for one in listed] == [
        ("s2", None, 1),
        ("Plan the release. I live in Izmir.", "codex", 1),
    ]
    assert "And 1 earlier" in cli("sessions", "--project", "shop", "-n", 1).stderr
    assert re.search(rf"{fact.project} +1 +2 ", cli("projects").stdout)
    for name in (fact.project, "shop", "../shop"):
        assert cli("list", "--project", name).stdout.split("\n")[1:] == [f"   #2  {fact.text}", ""]
    assert "citemem projects" in cli("list", "--project", "shoe", status=1).stderr


def test_review_says_where_a_proposal_came_from_and_offers_its_text(cli, shop, monkeypatch):
    monkeypatch.setenv("CITEMEM_DREAM_REVIEW_ALL", "1")
    shop.dream()
    shown = cli("review", input="e\n\n").output
    assert re.search(r"Date +20.*\n.* Plan the release.*\(s1\)\n.* shop-\w+\n.* codex\n", shown)
    assert "Your wording [I live in Izmir.]" in shown
    assert "I live in Izmir." in [fact.text for fact in shop.facts()]
