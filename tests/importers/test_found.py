"""`citemem import` with no path."""

import re

import pytest
from import_samples import claude_code, codex

from citemem.importers import facts
from citemem.ledger.facts import select_facts
from citemem.models import folders

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def agents(save, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(folders.hub_home()))
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "source"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "HERMES_HOME"):
        monkeypatch.delenv(name, raising=False)
    save(".claude/projects/-code-shop/a.jsonl", claude_code())
    save(".claude/CLAUDE.md", "## Never do\n- Push straight to main")
    save(".codex/sessions/2026/rollout.jsonl", codex())


def test_it_shows_what_it_found_asks_and_gives_an_account(agents, cli, memory):
    shown = cli("import", input="y\nn\n").stdout
    assert "Claude Code (~/.claude): 2 turns, 1 memory entry\n    Never do: Push" in shown
    assert "Found no words of yours for 1 of 1 imported entry" in shown
    assert {turn.host for turn in memory.turns()} == {"claude-code"}
    assert "Claude Code (~/.claude): nothing new" in cli("import", "--dry-run").stdout
    for command in re.findall(r"(?m)^  citemem (\w+ \w+)", shown):
        cli(*command.split())
    assert select_facts(memory._ws, everywhere=True) == []


def test_without_an_answer_nothing_is_imported(agents, cli, memory):
    assert "Pass --yes" in cli("import", input="", status=1).stderr
    assert memory.turns() == []


def test_an_excluded_project_is_left_out(agents, cli, memory):
    cli("config", "set", "memory.exclude", "/code/shop")
    cli("import", "--yes", "--json")
    assert (memory.turns(), len(memory.facts())) == ([], 1)


def test_it_can_be_stopped_and_run_again(agents, cli, memory, monkeypatch):
    def stop(self):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(facts._Writer, "_follow_the_files", stop)
        assert "Stopped" in cli("import", "--yes", status=130).stderr
    assert (len(memory.turns()), memory.facts()) == (2, [])
    cli("import", "--yes", "--json")
    assert (len(memory.turns()), len(memory.facts())) == (4, 1)
