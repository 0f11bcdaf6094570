"""The orders of calls that other releases of Hermes make, which the pinned one cannot show."""

import importlib
import sys
from types import SimpleNamespace

import pytest

from citemem.hosts.plugins import bridge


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
