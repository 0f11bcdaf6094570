"""Failures of a coding agent that serves as the model. tests/hosts/ runs the real programs."""

import json
import sys

import pytest

from citemem.errors import ModelContentError, ModelError
from citemem.models.language import open_model

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a stand-in for a program on PATH, and choose it as the model."""
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))

    def write(model, command, code):
        monkeypatch.setenv("CITEMEM_MODEL", model)
        (tmp_path / command).write_text(f"#!{sys.executable}\nimport json, os, sys, time\n{code}")
        (tmp_path / command).chmod(0o700)

    return write


def test_it_gets_the_prompt_on_standard_input_and_no_key(install, ws, monkeypatch):
    told = "json.dumps([sys.stdin.read(), sys.argv[-1], [*os.environ]])"
    result = f"dict(is_error=False, result={told}, usage=dict(input_tokens=7, output_tokens=3))"
    install("Claude-Code:haiku", "claude", f"print(json.dumps({result}))")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "billed")
    answer = open_model(ws, "dream").ask("Be brief.", "$(é)")
    prompt, choice, variables = json.loads(answer.text)
    assert (prompt, choice, *answer[1:]) == ("$(é)", "--model=haiku", 7, 3)
    assert [name for name in variables if "API_KEY" in name or "CITEMEM" in name] == [
        "CITEMEM_TEMPORARY"
    ]
    assert not (ws.home / "host-model").exists()


@pytest.mark.parametrize(
    ("model", "command", "code", "said"),
    [
        ("codex", "other", "", "not on PATH"),
        ("codex", "codex", "print(sys.stdin.read()); sys.exit(1)", "exit status 1"),
        ("gemini", "gemini", "print('{\"error\": {}}')", "signed in"),
        ("claude-code", "claude", "print('{\"is_error\": true}')", "signed in"),
    ],
)
def test_a_failure_names_its_remedy_and_not_the_prompt(model, command, code, said, install, ws):
    install(model, command, code)
    with pytest.raises(ModelError, match=said) as raised:
        open_model(ws, "dream").ask("", "I keep bees.")
    assert "bees" not in str(raised.value) and not isinstance(raised.value, ModelContentError)


def test_a_program_that_hangs_is_stopped(install, ws, monkeypatch):
    install("codex", "codex", "time.sleep(60)")
    monkeypatch.setenv("CITEMEM_LIMITS_TIMEOUT_SECONDS", "0.2")
    with pytest.raises(ModelError, match="timed out"):
        open_model(ws, "dream").ask("", "Hi")


def test_it_can_be_set_for_dream_but_not_for_chat(cli):
    cli("config", "set", "model", "codex")
    assert "chat.model" in cli("chat", status=1).output
    assert "not chat" in cli("config", "set", "chat.model", "gemini", status=1).output
