import io
import json
import os
import sys
from pathlib import Path

import pytest
from hosts.wire import HostModel

from citemem.hosts.hook import main

_HOST_VARIABLES = ("CLAUDE", "CODEX", "GEMINI", "HERMES", "ANTHROPIC", "OPENAI", "XDG")
_EVENTS = {"gemini": {"UserPromptSubmit": "BeforeAgent", "Stop": "AfterAgent"}}


@pytest.fixture(autouse=True)
def user_home(home, tmp_path, monkeypatch):
    """No test can reach the developer's own agents, or leave a background run behind."""
    for name in os.environ.copy():
        if name.startswith(_HOST_VARIABLES) and not name.endswith("_PYTHON"):
            monkeypatch.delenv(name)
    cache = os.environ.get("HF_HOME") or Path.home() / ".cache" / "huggingface"
    monkeypatch.setenv("HF_HOME", str(cache))
    (tmp_path / "user").mkdir()
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    monkeypatch.setenv("CITEMEM_DREAM_ENABLED", "0")
    monkeypatch.setenv("CITEMEM_COMPACTION_IDLE", "0")
    return tmp_path / "user"


@pytest.fixture
def model():
    server = HostModel()
    yield server
    server.shutdown()
    server.server_close()


class Hook:
    """Sends events to a hook in this process, as a host would."""

    def __init__(self, monkeypatch, capsys):
        self._monkeypatch = monkeypatch
        self._capsys = capsys

    def raw(self, data, *argv):
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        main(argv)
        return json.loads(self._capsys.readouterr().out or "{}")

    def send(self, event, *flags, host="claude-code", session="s1", **fields):
        name = _EVENTS.get(host, {}).get(event, event)
        common = {"hook_event_name": name, "session_id": session, "cwd": os.getcwd()}
        self.output = self.raw(json.dumps(common | fields).encode(), host, *flags)
        specific = self.output.get("hookSpecificOutput", {"hookEventName": name})
        assert specific["hookEventName"] == name
        return specific.get("additionalContext", "")

    def start(self, *flags, source="startup", **fields):
        return self.send("SessionStart", *flags, source=source, **fields)

    def prompt(self, text, *flags, **fields):
        return self.send("UserPromptSubmit", *flags, prompt=text, **fields)

    def reply(self, text, *flags, **fields):
        field = "prompt_response" if fields.get("host") == "gemini" else "last_assistant_message"
        return self.send("Stop", *flags, **{field: text}, **fields)


@pytest.fixture
def hook(monkeypatch, capsys):
    return Hook(monkeypatch, capsys)
