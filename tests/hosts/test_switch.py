import os
from pathlib import Path

import pytest

from citemem import Memory
from citemem.actions.switches import Switches
from citemem.errors import InputError
from citemem.hosts.plain import MemoryTool
from citemem.store.settings import save_profile_setting, save_setting


def everything(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.no_database
@pytest.mark.parametrize("setting", [True, False])
@pytest.mark.parametrize("variable", ["", "1", "TRUE", "0", "false"])
@pytest.mark.parametrize("flags", [(), ("memory",), ("no_memory",), ("memory", "no_memory")])
def test_flags_beat_the_variable_which_beats_the_setting(
    flags, variable, setting, home, monkeypatch
):
    save_setting(home, "memory.enabled", setting)
    monkeypatch.setenv("CITEMEM_MEMORY", variable)
    by_variable = variable in ("1", "TRUE") if variable else setting
    expected = "no_memory" not in flags and ("memory" in flags or by_variable)
    assert (Switches(**dict.fromkeys(flags, True)).off_reason(home, None) is None) == expected


@pytest.mark.no_database
def test_a_variable_that_is_neither_on_nor_off_is_an_error(home, monkeypatch):
    monkeypatch.setenv("CITEMEM_TEMPORARY", "maybe")
    with pytest.raises(InputError, match="CITEMEM_TEMPORARY"):
        Switches().off_reason(home, None)


@pytest.mark.parametrize(
    ("flags", "variables"),
    [
        (["--no-memory", "--memory"], {"CITEMEM_MEMORY": "1"}),
        (["--temporary", "--memory"], {}),
        (["--memory"], {"CITEMEM_TEMPORARY": "1"}),
        ([], {"CITEMEM_MEMORY": "0"}),
    ],
)
def test_a_hook_that_is_off_writes_no_byte(flags, variables, hook, tmp_path, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    before = everything(tmp_path)
    assert hook.start(*flags) + hook.prompt("I keep bees.", *flags) == ""
    hook.reply("Noted.", *flags)
    hook.raw(b"{", "codex", *flags)
    hook.raw(b'{"ToolCall"', "hermes", *flags)
    hook.raw(b"{}", "no-such-host", *flags)
    assert "Memory is off" in hook.send("ToolCall", *flags, host="hermes", tool="context")
    assert everything(tmp_path) == before


@pytest.mark.parametrize("options", [{"memory": False}, {"temporary": True, "memory": True}])
def test_a_tool_that_is_off_says_so_and_writes_no_byte(options, home):
    with MemoryTool(**options) as tool:
        assert "Memory is off" in tool({"action": "add", "text": "I keep bees."})
    assert not home.exists()


OFF = [("CITEMEM_MEMORY", "0"), ("CITEMEM_TEMPORARY", "1")]


@pytest.mark.parametrize("variable", OFF)
def test_the_library_and_the_context_command_obey_a_variable(variable, cli, memory, monkeypatch):
    memory.remember("I keep bees.")
    monkeypatch.setenv(*variable)
    shown = cli("context", "bees")
    assert (shown.stdout, "Memory is off" in shown.stderr) == ("", True)
    assert (memory.context("bees"), memory.record("s", "user", "I keep hens.").id) == ("", 0)
    assert memory.turns() == []
    with Memory() as opened_while_off:
        assert [fact.text for fact in opened_while_off.facts()] == ["I keep bees."]
        monkeypatch.delenv(variable[0])
        assert "bees" in opened_while_off.context()


@pytest.mark.parametrize("variable", OFF)
def test_a_program_that_is_off_writes_no_byte(variable, cli, home, monkeypatch):
    monkeypatch.setenv(*variable)
    with Memory() as memory:
        memory.record("s", "user", "I keep hens.")
        assert memory.context("hens") == ""
    assert '"text": ""' in cli("context", "--json").stdout
    assert not home.exists()


def test_the_library_obeys_a_setting_that_changes_while_it_runs(memory, ws):
    memory.remember("I keep bees.")
    save_profile_setting(ws, "memory.enabled", False)
    assert (memory.context(), memory.record("s", "user", "I keep hens.").id) == ("", 0)
    save_profile_setting(ws, "memory.enabled", True)
    assert "bees" in memory.context()


def test_switching_off_deletes_nothing(hook, memory, home):
    memory.remember("I keep bees.")
    save_setting(home, "memory.enabled", False)
    assert hook.start() == ""
    assert "bees" in hook.start("--memory")
    save_setting(home, "memory.enabled", True)
    assert "bees" in hook.start()


def test_an_excluded_project_neither_records_nor_recalls(hook, memory, home, user_home):
    memory.remember("I keep bees.")
    secret, tree = user_home / "secret", user_home / "tree"
    (secret / ".git/worktrees/tree").mkdir(parents=True)
    (secret / ".git/HEAD").touch()
    (secret / ".git/worktrees/tree/commondir").write_text("../..")
    tree.mkdir()
    (tree / ".git").write_text(f"gitdir: {secret}/.git/worktrees/tree")
    os.symlink(secret, "link")
    save_setting(home, "memory.exclude", ["~/secret/"])

    for folder in (secret, secret / "src", tree, Path("link").absolute()):
        assert hook.prompt("Hello.", "--memory", cwd=str(folder)) == ""
        with MemoryTool(project=folder) as tool:
            assert "memory.exclude" in tool({"action": "add", "text": "I keep hens."})
    assert memory.turns() == []
    assert "bees" in hook.prompt("Hello.", cwd=str(user_home / "secretary"))
