"""Cursor's events as its documentation gives them. Cursor itself is not run."""

import json
import os

import pytest

from citemem import Memory
from citemem.host_folders import main_file

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def send(hook, user_home, monkeypatch):
    common = {"conversation_id": "c1", "cursor_version": "3.20", "workspace_roots": [os.getcwd()]}
    monkeypatch.chdir(user_home)

    def event(name, host="cursor", **fields):
        return hook.raw(json.dumps(common | {"hook_event_name": name} | fields).encode(), host)

    return event


def test_a_conversation_is_briefed_and_recorded_in_its_workspace(send, memory, tmp_path):
    with Memory(project=tmp_path / "work") as here:
        here.remember("We deploy on Fridays.", target="memory")
    assert "Fridays" in send("sessionStart")["additional_context"]
    assert send("beforeSubmitPrompt", prompt="Hello.") == {}
    assert send("afterAgentResponse", text="Good day.") == {}
    assert [(turn.host, turn.role, turn.text) for turn in memory.turns()] == [
        ("cursor", "user", "Hello."),
        ("cursor", "assistant", "Good day."),
    ]


def test_the_model_is_asked_to_say_what_was_left_out(send):
    context = send("beforeSubmitPrompt", prompt="Let's go off the record.")["additional_context"]
    assert "Pass this notice on" in context and "back on the record" in context


def test_a_command_stops_the_prompt_with_its_answer(send):
    output = send("beforeSubmitPrompt", prompt="/citemem-review", workspace_roots=[])
    assert output == {"continue": False, "user_message": "Nothing awaits review."}


def test_claude_codes_hooks_do_nothing_when_cursor_runs_them(send, home):
    assert send("UserPromptSubmit", "claude-code", prompt="Hello.", session_id="c1") == {}
    assert not home.exists()


def test_its_hooks_are_not_in_groups(cli):
    cli("connect", "cursor")
    settings = json.loads(main_file("cursor").read_text())
    assert settings["version"] == 1
    assert settings["hooks"]["beforeSubmitPrompt"][0]["command"].endswith("hook cursor")
