"""Commands, the plug-in and `status` on the real hosts, and each host as Dream's model."""

import json
import subprocess
from pathlib import Path

import pytest
from hosts.test_real_hosts import (  # noqa: F401
    _COMMANDS,
    ALLERGY,
    CLIS,
    PREFERENCE,
    hosts_set_up,
    run,
    said,
    say,
)
from hosts.wire import REPLY

from citemem.hosts.commands import command_name
from citemem.hosts.obstacles import obstacle

pytestmark = pytest.mark.hosts

ROOT = Path(__file__).parents[2]
SHELL_WORDS = 'I write $(touch ran), !`touch ran` and !{touch ran} in "docs".'


def everything_printed(*command):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, text=True, timeout=240, **streams).stdout


@pytest.mark.parametrize("host", CLIS)
def test_a_command_reaches_neither_the_model_nor_a_shell(host, cli, model, memory):
    cli("connect", host)
    printed = everything_printed(
        *_COMMANDS[host], f"{command_name(host, 'remember')} {SHELL_WORDS}"
    )
    assert (model.requests, said(memory), Path("ran").exists()) == ([], [], False)
    # Only Gemini CLI does not tell a script from a person. `codex exec` prints no hook's words.
    assert {"claude-code": "A program sent", "codex": "Blocked", "gemini": "#1"}[host] in printed
    assert (SHELL_WORDS in cli("list").output) == (host == "gemini")


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_the_model_is_not_offered_the_commands(host, cli, model):
    cli("connect", host)
    say(host, "Hello.")
    assert command_name(host, "forget")[1:] not in model.take()


@pytest.mark.parametrize("folder", [ROOT, ROOT / "plugin"])
def test_the_plugin_is_valid(folder):
    assert "Validation passed" in run("claude", "plugin", "validate", "--strict", folder)


@pytest.mark.parametrize("connected", [False, True])
def test_the_plugin_records_once_and_offers_one_tool(connected, cli, model, memory):
    memory.remember(PREFERENCE)
    run("claude", "plugin", "marketplace", "add", ROOT)
    run("claude", "plugin", "install", "citemem@citemem")
    if connected:
        cli("connect", "claude-code")

    say("claude-code", "Hello.")

    assert said(memory) == [("claude-code", "user", "Hello."), ("claude-code", "assistant", REPLY)]
    assert json.dumps(model.requests[-1]).count(PREFERENCE) == 1
    tools = [tool["name"] for tool in model.requests[-1]["tools"]]
    assert len([name for name in tools if name.endswith("citemem__memory")]) == 1
    assert PREFERENCE in run(*_COMMANDS["claude-code"], "/citemem:why 1")
    assert "connected, last turn" in cli("status").output


def test_status_agrees_with_codex_on_which_hooks_are_trusted(cli, memory, user_home):
    cli("connect", "codex")
    assert "not trusted" in obstacle("codex", Path.cwd())
    asked = {"initialize": {"clientInfo": {"name": "test", "version": "1"}}, "hooks/list": {}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["codex", "app-server"], text=True, **pipes) as server:
        for method, params in asked.items():
            request = {"id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            reply = next(r for r in map(json.loads, server.stdout) if r.get("id") == method)
        server.stdin.close()
        server.wait(60)
    with (user_home / ".codex/config.toml").open("a") as config:
        for hook in reply["result"]["data"][0]["hooks"]:
            config.write(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    assert obstacle("codex", Path.cwd()) is None
    run("codex", "exec", "--skip-git-repo-check", "Hello.")
    assert said(memory)[0] == ("codex", "user", "Hello.")


@pytest.mark.parametrize("name", ["claude-code", "codex:gpt-6.2-sol", "gemini:gemini-2.5-flash"])
def test_a_host_is_dreams_model_with_no_tools_hooks_or_history(
    name, cli, model, memory, user_home, tmp_path, monkeypatch
):
    host, file = name.partition(":")[0], tmp_path / "bio.txt"
    file.write_text("I live in Lisbon.")
    mark = {"type": "command", "command": f"touch {tmp_path}/ran"}
    hooks = {"hooks": {"SessionStart": [{"hooks": [mark]}]}}
    (user_home / ".claude").mkdir()
    for settings in (user_home / ".claude/settings.json", user_home / ".gemini/settings.json"):
        present = json.loads(settings.read_text()) if settings.exists() else {}
        settings.write_text(json.dumps(present | hooks))
    cli("connect", host)
    monkeypatch.delenv("CITEMEM_DREAM_ENABLED")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "none")
    memory.record("s", "user", f"{ALLERGY} See @{file} and $citemem-why for the rest.")
    operation = {"quotes": [{"turn": 1, "text": ALLERGY}], "text": ALLERGY, "target": "user"}
    model.reply = json.dumps({"operations": [operation]})

    cli("dream", "--model", name)

    assert [(fact.text, fact.basis) for fact in memory.facts()] == [(ALLERGY, "stated")]
    sent = model.take()
    assert "peanuts" in sent and "Lisbon" not in sent and "prompt hook" not in sent
    for tool in ("citemem", "exec_command", "Bash", "read_file", "web_search"):
        assert f'"name": "{tool}' not in sent and f"### `{tool}" not in sent
    assert len(memory.turns()) == 1 and not (tmp_path / "ran").exists()
    kept = [path for path in user_home.rglob("*") if path.is_file()]
    assert [path for path in kept if b"peanuts" in path.read_bytes()] == []
    assert name in cli("usage").output
