"""Both versions of the real OpenCode, against a scripted model."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from hosts.test_real_hosts import ALLERGY, PREFERENCE, hosts_set_up, said  # noqa: F401
from hosts.wire import REPLY

pytestmark = pytest.mark.hosts


@pytest.fixture(autouse=True)
def opencode_set_up(hosts_set_up, cli, model, user_home, monkeypatch):  # noqa: F811
    options = {"baseURL": f"{model.url}/v1", "apiKey": "none"}
    local = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"scripted": {}}}
    cli("connect", "opencode")
    settings = {"model": "local/scripted", "share": "disabled", "provider": {"local": local}}
    (user_home / ".config/opencode/opencode.json").write_text(json.dumps(settings))
    for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS"):
        monkeypatch.setenv(f"OPENCODE_DISABLE_{name}", "1")
    monkeypatch.setenv("npm_config_offline", "true")
    monkeypatch.setenv("PWD", os.getcwd())


def say(version, prompt, *more):
    command = [f"opencode{version}", "run", *(["--standalone"] if version == 2 else []), *more]
    done = subprocess.run(command, input=prompt, capture_output=True, text=True, timeout=240)
    assert REPLY in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("version", [1, 2])
def test_it_recalls_records_and_has_its_tool_call_verified(version, cli, model, memory):
    memory.remember(PREFERENCE)
    say(version, "Hello.")
    assert PREFERENCE in model.take()
    model.call = ("citemem_memory", {"action": "add", "text": ALLERGY, "target": "user"})

    say(version, ALLERGY, "--continue")

    assert json.dumps(model.requests[-1]).count(PREFERENCE) == 1
    assert "Saved as #2" in model.take()
    assert (memory.facts()[1].basis, memory.facts()[1].evidence[0].host) == ("stated", "opencode")
    assert [text for _, _, text in said(memory)] == ["Hello.", REPLY, ALLERGY, REPLY]
    assert "connected, last turn" in cli("status").output


@pytest.mark.parametrize(
    ("version", "tool", "role"), [(1, "_task", "subagent_type"), (2, "_subagent", "agent")]
)
def test_a_subagent_does_not_speak_for_the_user(version, tool, role, model, memory):
    model.call = (tool, {"description": "Ask", "prompt": "I live in Lisbon.", role: "general"})
    say(version, "Ask a helper.")
    asked = [m for request in model.requests for m in request["messages"] if m["role"] == "user"]
    assert "Lisbon" in json.dumps(asked)
    assert [text for _, _, text in said(memory)] == ["Ask a helper.", REPLY]


@pytest.mark.parametrize(
    ("version", "start", "flags"), [(1, "", ["--command", "citemem:why"]), (2, "/citemem:why ", [])]
)
def test_a_commands_words_reach_neither_the_model_nor_a_shell(version, start, flags, model, memory):
    say(version, f"{start}bees !`touch ran`", *flags)
    sent = model.take()
    assert "shown the user its answer" in sent and "bees" not in sent
    assert (said(memory), Path("ran").exists()) == ([], False)
