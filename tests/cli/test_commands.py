import json

import pytest
from scripted_model import Fault


@pytest.fixture
def chat(tmp_path):
    file = tmp_path / "chat.jsonl"
    turn = {"role": "user", "text": "Hello! I live in Oslo.", "at": "2026-01-05T10:00:00Z"}
    file.write_text(json.dumps(turn | {"session": "monday"}) + "\n")
    return file


def data(result):
    return json.loads(result.stdout)


def test_learn_shows_what_was_learned_and_why_shows_its_source(cli, chat):
    assert "“I live in Oslo.”" in cli("learn", chat).output
    shown = cli("why", "#1").output
    assert all(part in shown for part in ("I live in Oslo.", "2026-01-05 10:00 UTC", "monday"))
    assert data(cli("why", 1, "--json"))["evidence"][0]["quote"] == "I live in Oslo."
    assert "Nothing new" in cli("learn", chat).output


def test_learn_does_the_rest_after_a_broken_record_and_exits_non_zero(cli, chat):
    chat.write_text(chat.read_text() + "{broken\n")
    assert "chat.jsonl" in cli("learn", chat, status=1).stderr
    assert len(data(cli("list", "--json"))) == 1


def test_a_failing_model_exits_non_zero_and_status_tells(cli, chat, scripted):
    scripted.always(Fault(500))
    assert "1 turn still waiting" in cli("learn", chat, status=1).stderr
    state = data(cli("status", "--json"))
    assert (state["waiting"], state["last_run"]["status"]) == (1, "failed")
    assert data(cli("dream", "--model", "none", "--json", status=1))["run"]["learned"] == [1]


def test_status_counts_reviews_and_sizes_files(cli, chat):
    cli("remember", "I live in Bergen.")
    chat.write_text(json.dumps({"role": "user", "text": "I live in Oslo.", "at": "2099-01-01"}))
    cli("learn", chat)
    shown = cli("status").output
    assert "1 for review" in shown and "USER.md" in shown


def test_review_shows_diff_source_and_reason_and_takes_an_answer(cli, chat, monkeypatch):
    monkeypatch.setenv("CITEMEM_DREAM_REVIEW_ALL", "1")
    cli("learn", chat)
    listed = cli("review").output
    assert all(part in listed for part in ("+- I live in Oslo.", "monday", "held for review"))
    cli("review", input="e\nI live near Oslo.\n")
    assert [fact["text"] for fact in data(cli("list", "--json"))] == ["I live near Oslo."]


def test_a_run_can_be_listed_traced_applied_and_archived(cli, chat, monkeypatch):
    monkeypatch.setenv("CITEMEM_DREAM_REVIEW_ALL", "1")
    cli("learn", chat)
    assert "1 for review" in cli("dream", "list").output
    assert "pending: I live in Oslo." in cli("dream", "trace", 1).output
    assert "Applied 1 proposal" in cli("dream", "apply", 1).output
    assert "not running" in cli("dream", "cancel", 1, status=1).output
    cli("dream", "archive", 1)
    assert data(cli("dream", "list", "--json")) == []


def test_compact_summarises_on_demand_and_keeps_the_turns(cli, chat, memory):
    memory.record("now", "user", "Please explain how the billing service retries payments.")
    assert [summary["session"] for summary in data(cli("compact", "--json"))] == ["now"]
    assert "billing" in memory.path("history.jsonl").read_text()
    assert len(memory.turns()) == 1


def test_stored_text_cannot_drive_the_terminal(cli):
    cli("remember", "I like [red]tea[/red] \x1b[2J\x07")
    shown = cli("list").output
    assert "[red]tea[/red] \\x1b[2J\\x07" in shown and "\x1b" not in shown


def test_an_error_is_a_message_with_a_remedy(cli):
    assert "There is no fact #9. `citemem list`" in cli("why", 9, status=1).output
    assert "Did you mean dream.hours" in cli("config", "set", "dream.hour", 1, status=1).output


def test_the_profile_flag_stands_before_or_after_the_command(cli):
    cli("--profile", "work", "remember", "I like tea.")
    assert "tea" in cli("list", "--profile", "work").output
    assert data(cli("list", "--json")) == []
    cli("profile", "use", "work")
    assert "tea" in cli("list").output


def test_a_persona_can_be_created_used_and_archived(cli):
    cli("persona", "create", "tutor")
    cli("persona", "use", "tutor")
    assert data(cli("remember", "Be patient.", "--target", "soul", "--json"))["persona"] == "tutor"
    cli("persona", "archive", "tutor")
    assert data(cli("list", "--json")) == []
    assert data(cli("persona", "--json")) == [{"name": "tutor", "archived": True, "current": False}]


def test_settings_are_saved_for_the_home_or_for_one_profile(cli):
    cli("config", "set", "dream.hours", "6")
    cli("config", "set", "dream.hours", "1", "--profile", "work")
    assert data(cli("config", "get", "dream.hours", "--json")) == 6
    assert data(cli("config", "--profile", "work", "--json"))["dream.hours"]["source"] == "profile"


def test_a_password_in_an_address_is_not_shown(cli):
    cli("config", "set", "base_url", "https://me:hunter2@models.example/v1")
    assert "hunter2" not in cli("config").output


def test_dream_prompt_shows_the_guidance_in_force(cli, home):
    default = cli("dream", "prompt").output
    assert data(cli("dream", "prompt", "--json"))["default"]
    cli("dream", "prompt", "init")
    assert cli("dream", "prompt").output == default
    assert not data(cli("dream", "prompt", "--json"))["default"]
