"""The real hosts, against a scripted model. `tests/hosts/run` installs them and runs this."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hosts.wire import REPLY

pytestmark = pytest.mark.hosts

EXAMPLES = Path(__file__).parents[2] / "examples"
PREFERENCE = "I always use tabs for indentation."
ALLERGY = "I'm allergic to peanuts."
CLIS = ("claude-code", "codex", "gemini")

_COMMANDS = {
    "claude-code": ["claude", "--allowedTools=mcp__citemem", "-p"],
    # A person trusts the hooks once, on screen. These are the ones that this test just wrote.
    "codex": [
        *("codex", "exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"),
        *("-c", "mcp_servers.citemem.required=true"),
        *("-c", "mcp_servers.citemem.startup_timeout_sec=60"),
        *("-c", 'mcp_servers.citemem.default_tools_approval_mode="approve"'),
    ],
    "gemini": ["gemini", "-m", "gemini-2.5-flash", "--approval-mode=yolo", "-p"],
    "hermes": ["hermes", "chat", "--quiet", "--query"],
    "nanobot": ["nanobot", "agent", "--message"],
}
_SAVED_CHATS = {
    "claude-code": ".claude/projects/*/*.jsonl",
    "codex": ".codex/sessions/**/*.jsonl",
    "gemini": ".gemini/tmp/*/chats/*.json*",
    "hermes": ".hermes/state.db",
    "nanobot": ".nanobot/**/sessions/**/*.jsonl",
}


def _settings(url):
    """Each host's model, with its telemetry and update checks off."""
    gemini = {
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
    }
    nanobot = {
        "agents": {"defaults": {"model": "scripted", "provider": "custom"}},
        "providers": {"custom": {"apiKey": "none", "apiBase": f"{url}/v1"}},
    }
    return {
        ".codex/config.toml": 'model = "scripted"\nmodel_provider = "local"\n'
        "check_for_update_on_startup = false\n[analytics]\nenabled = false\n"
        f'[model_providers.local]\nname = "local"\nbase_url = "{url}/v1"\n',
        ".gemini/settings.json": json.dumps(gemini, indent=2),
        ".hermes/config.yaml": "model:\n  default: scripted\n  provider: custom\n"
        f"  base_url: {url}/v1\n  api_key: none\n  context_length: 200000\n",
        ".nanobot/config.json": json.dumps(nanobot, indent=2),
    }


@pytest.fixture(autouse=True)
def hosts_set_up(user_home, model, monkeypatch):
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    assert not routes and os.environ.get("HOSTS_BIN"), "use tests/hosts/run"
    for name, text in _settings(model.url).items():
        (user_home / name).parent.mkdir()
        (user_home / name).write_text(text)
    folders = [str(Path(sys.executable).parent), os.environ["HOSTS_BIN"], os.environ["PATH"]]
    variables = {
        "PATH": os.pathsep.join(folders),
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "none",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        # On a busy machine, Claude Code would otherwise ask before the MCP server has started.
        "MCP_CONNECTION_NONBLOCKING": "0",
        "MCP_CONNECT_TIMEOUT_MS": "60000",
        "GOOGLE_GEMINI_BASE_URL": model.url,
        "GEMINI_API_KEY": "none",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(autouse=True)
def nanobot_left_clean(hosts_set_up, cli):
    yield
    cli("connect", "nanobot", "--remove")


def run(*command):
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=240
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def say(host, prompt, *more):
    assert REPLY in run(*_COMMANDS[host], prompt, *more)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "the background run did not come"
        time.sleep(0.3)


def said(memory):
    return [(turn.host, turn.role, turn.text) for turn in memory.turns()]


@pytest.mark.parametrize(("first", "second"), list(zip(CLIS, CLIS[1:] + CLIS[:1], strict=True)))
def test_a_preference_stated_in_one_reaches_the_next(
    first, second, cli, model, memory, home, monkeypatch
):
    monkeypatch.delenv("CITEMEM_DREAM_ENABLED")
    cli("connect", first)
    cli("connect", second)
    say(first, PREFERENCE)
    wait_for(memory.facts)
    model.take()

    say(second, "Write a haiku about rain.")

    assert f"{PREFERENCE} [#1]" in model.take()
    memory.dream()
    assert [(fact.text, len(fact.evidence)) for fact in memory.facts()] == [(PREFERENCE, 1)]
    assert said(memory) == [
        (first, "user", PREFERENCE),
        (first, "assistant", REPLY),
        (second, "user", "Write a haiku about rain."),
        (second, "assistant", REPLY),
    ]
    assert not (home / "hooks.log").exists()


@pytest.mark.parametrize("host", _COMMANDS)
def test_a_tool_call_is_verified_and_an_import_doubles_nothing(host, cli, model, memory, user_home):
    memory.remember(PREFERENCE)
    cli("connect", host)
    model.call = ("citemem_memory", {"action": "add", "text": ALLERGY, "target": "user"})

    say(host, ALLERGY)

    sent = model.take()
    assert PREFERENCE in sent
    assert "Saved as #2" in sent
    fact = memory.facts()[1]
    assert (fact.basis, fact.evidence[0].host) == ("stated", host)
    assert "last turn" in cli("status").output

    chats = list(user_home.glob(_SAVED_CHATS[host]))
    assert chats
    for chat in chats:
        memory.import_path(chat)
    assert said(memory) == [(host, "user", ALLERGY), (host, "assistant", REPLY)]


@pytest.mark.parametrize("host", _COMMANDS)
def test_a_temporary_session_leaves_the_home_as_it_was(host, cli, model, home, monkeypatch):
    cli("remember", PREFERENCE)
    cli("connect", host)
    before = {path: path.stat().st_mtime_ns for path in [home, *home.rglob("*")]}
    monkeypatch.setenv("CITEMEM_TEMPORARY", "1")
    model.call = ("citemem_memory", {"action": "add", "text": ALLERGY})

    say(host, ALLERGY)

    sent = model.take()
    assert PREFERENCE not in sent
    assert "Memory is off" in sent
    assert {path: path.stat().st_mtime_ns for path in [home, *home.rglob("*")]} == before


@pytest.mark.parametrize("host", CLIS)
def test_a_host_works_on_with_a_damaged_store(host, cli, home):
    cli("connect", host)
    (home / "profiles/default/memory.db").write_bytes(b"not a database" * 100)
    say(host, ALLERGY)
    assert "damaged" in (home / "hooks.log").read_text()


def test_claude_code_is_given_memory_again_after_it_compacts(cli, model, memory):
    memory.remember(PREFERENCE)
    cli("connect", "claude-code")
    say("claude-code", "Write a haiku about rain.")
    run(*_COMMANDS["claude-code"], "/compact", "--continue")
    model.take()
    say("claude-code", "And one about snow.", "--continue")
    sent = model.take()
    assert "continued from a previous conversation" in sent
    assert PREFERENCE in sent


@pytest.mark.parametrize("host", ["hermes", "nanobot"])
def test_the_example_carries_a_fact_into_the_next_session(host, model, memory):
    model.call = ("citemem_memory", {"action": "add", "text": ALLERGY})
    run(EXAMPLES / f"with_{host}.sh")
    asked = [text for text in map(json.dumps, model.requests) if "cook tonight" in text]
    assert any(f"{ALLERGY} [#1]" in text for text in asked)
    assert [fact.basis for fact in memory.facts()] == ["stated"]


def test_what_hermes_saves_with_its_own_tool_is_mirrored(cli, model, memory):
    cli("connect", "hermes")
    model.call = ("_memory", {"action": "add", "target": "user", "content": ALLERGY})
    say("hermes", ALLERGY)
    assert [(fact.text, fact.basis) for fact in memory.facts()] == [(ALLERGY, "stated")]


def test_nanobot_records_a_reply_at_the_next_turn_and_repeats_no_memory(cli, model, memory):
    memory.remember(PREFERENCE)
    cli("connect", "nanobot")
    say("nanobot", "Write a haiku about rain.")
    say("nanobot", "And one about snow.")
    assert json.dumps(model.requests[-1]).count(PREFERENCE) == 1
    assert [turn.role for turn in memory.turns()] == ["user", "assistant", "user"]
