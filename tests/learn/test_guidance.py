import pytest

from citemem.errors import InputError, LimitError, RefusedError
from citemem.learn.guidance import add_rule, guidance, guidance_path, init_guidance, save_guidance
from citemem.learn.prompting import prompt_file
from citemem.store.workspace import Workspace

DEFAULTS = prompt_file("dream")


def test_missing_or_empty_guidance_means_the_defaults(ws):
    assert guidance(ws) == DEFAULTS
    save_guidance(ws, "Keep little.")
    save_guidance(ws, " \n")
    assert guidance(ws) == DEFAULTS


@pytest.mark.sqlite_only
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_is_read_however_it_was_saved_and_init_keeps_it(ws, encoding):
    path = init_guidance(ws)
    assert path.read_text() == DEFAULTS
    path.write_bytes("\r\nKeep cafés.\r\nNo more.\r\n".encode(encoding))
    init_guidance(ws)
    assert guidance(ws) == "Keep cafés.\nNo more.\n"


def test_rules_join_the_defaults_once_each(ws):
    for rule in ("Skip meals.", "Skip\nsport.", "skip meals"):
        add_rule(ws, rule)
    assert guidance(ws) == DEFAULTS + "\n## My rules\n\n- Skip meals.\n- Skip sport.\n"


def test_a_profile_without_files_keeps_its_guidance_in_the_database(home):
    with Workspace(home, files=False) as ws:
        add_rule(ws, "Skip meals.")
        assert "Skip meals." in guidance(ws)
        assert guidance_path(ws) is None and not (ws.folder / "prompts").exists()


@pytest.mark.parametrize(
    ("rule", "error"),
    [(" ", InputError), ("word " * 5000, LimitError), ("Use ghp_" + "aB3x" * 9, RefusedError)],
    ids=["empty", "long", "secret"],
)
def test_a_bad_rule_changes_nothing(ws, rule, error):
    with pytest.raises(error):
        add_rule(ws, rule)
    assert guidance(ws) == DEFAULTS


def test_guidance_with_no_model_says_that_it_has_no_effect(cli, monkeypatch):
    assert "rules.never_store" in cli("dream", "prompt", "init").stderr
    monkeypatch.setenv("CITEMEM_MODEL", "openai:any")
    assert not cli("dream", "prompt", "init").stderr
