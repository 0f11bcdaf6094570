"""Mistakes that people make with the library and the commands."""

import json
from pathlib import Path

import pytest

from citemem import CitememError, Memory


@pytest.mark.parametrize("name", ["home", "project", "profile"])
@pytest.mark.parametrize("value", [7, b"x", ["a"], "a\0b", "\ud800"], ids=ascii)
def test_memory_refuses_what_is_no_folder_or_name(name, value):
    with pytest.raises(CitememError, match=name):
        Memory(**{name: value})


def test_context_refuses_what_is_no_session(memory):
    with pytest.raises(CitememError, match="session"):
        memory.context("tea", session="\ud800")


def test_an_error_keeps_its_remedy_in_sight_when_the_input_is_huge(memory):
    with pytest.raises(CitememError, match="Use one of user") as raised:
        memory.record("chat", "the text, in the role's place " * 10_000, "user")
    assert len(str(raised.value)) < 1000


def test_json_may_stand_before_a_subcommand(cli):
    assert json.loads(cli("dream", "--json", "list").stdout) == []
    assert "not run" in cli("dream", "list").stdout


@pytest.mark.parametrize("group", ["review", "dream"])
@pytest.mark.parametrize("verb", ["apply", "discard"])
def test_a_decision_gives_the_change_that_undoes_it(cli, memory, monkeypatch, group, verb):
    monkeypatch.setenv("CITEMEM_DREAM_REVIEW_ALL", "true")
    memory.record("chat", "user", "I live in Oslo.")
    cli("dream")
    memory.undo(json.loads(cli(group, verb, 1, "--json").stdout)["id"])
    assert len(memory.facts("pending")) == 1


def test_a_model_without_its_provider_is_not_saved(cli):
    assert "PROVIDER:NAME" in cli("config", "set", "model", "gpt-4o", status=1).stderr
    assert json.loads(cli("config", "get", "model", "--json").stdout) == ""
    cli("config", "set", "dream.model", "none")


@pytest.mark.parametrize("verb", ["archive", "restore"])
def test_bytes_that_are_no_text_name_no_persona(cli, verb):
    assert "cannot name a persona" in cli("persona", verb, "\udcff", status=1).stderr


def test_restoring_a_missing_file_creates_no_profile(cli):
    cli("restore", "missing.gz", "--profile", "copy", status=1)
    assert "copy" not in cli("profile").stdout


def test_a_dash_is_not_taken_for_a_backups_name(cli):
    cli("export", "-", status=1)
    assert not Path("-").exists()


def test_importing_a_backup_points_to_restore(cli):
    cli("export", "backup.jsonl.gz")
    assert "citemem restore" in cli("import", "backup.jsonl.gz", status=1).stderr
