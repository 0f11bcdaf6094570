"""The orders of calls that other releases of Hermes make, which the pinned one cannot show."""

import importlib
import sys
from types import SimpleNamespace

import pytest

from citemem.hosts.plugins import bridge
from citemem.learn.tool import agent_write
from citemem.text.times import utc_now


@pytest.fixture
def provider(hook, monkeypatch):
    def send(event, tell, session_id, **fields):
        return hook.send(event, host="hermes", session=session_id, **fields)

    monkeypatch.setitem(
        sys.modules, "agent.memory_provider", SimpleNamespace(MemoryProvider=object)
    )
    monkeypatch.setattr(bridge, "send", send)
    made = importlib.import_module("citemem.hosts.plugins.hermes").CitememProvider()
    made.initialize("s1")
    return made


def test_each_prompt_is_recorded_once_with_or_without_prefetch(provider, memory):
    for prompt in ("Hello.", "yes", "yes", "Hello."):
        provider.on_turn_start(1, prompt)
        if prompt != "yes":
            provider.prefetch(prompt)
        provider.sync_turn(prompt, "Fine.")
    provider.on_turn_start(5, "no")
    provider.on_session_end([])
    said = ["Hello.", "Fine.", "yes", "Fine.", "yes", "Fine.", "Hello.", "Fine.", "no"]
    assert [turn.text for turn in memory.turns()] == said


def test_what_was_said_between_tool_calls_is_recorded(provider, memory):
    call = {"function": {"name": "terminal", "arguments": '{"command": "ls"}'}}
    old, new = ({"role": "assistant", "content": c, "tool_calls": [call]} for c in ("Old.", "New."))
    provider.prefetch("Hello.")
    provider.sync_turn("Hello.", "Fine.", messages=[old, {"role": "user"}, new, {"role": "tool"}])
    assert [turn.text for turn in memory.turns()] == ["Hello.", "New.", "Fine."]


def test_the_bridge_passes_on_what_was_learned(ws, monkeypatch):
    ws.clock = utc_now
    agent_write(ws, "add", text="The user keeps bees.")
    command = [sys.executable, "-m", "citemem", "hook", "hermes"]
    monkeypatch.setattr(bridge, "settings", lambda: {"command": command, "env": {}})
    shown = []
    assert "bees" in bridge.send("SessionStart", shown.append, session_id="s1")
    assert len(shown) == 1 and "`citemem forget 1`" in shown[0]
