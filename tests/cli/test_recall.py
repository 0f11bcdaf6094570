import json
from datetime import UTC, datetime

import pytest


@pytest.fixture(autouse=True)
def stored(memory, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")
    at = datetime(2026, 3, 4, 18, tzinfo=UTC)
    memory.record("studio", "user", "The kiln \x1b[31mcracked.", speaker="Ana", at=at)
    memory.remember("I teach pottery.")


def test_search_shows_source_date_and_speaker_as_plain_text(cli):
    assert cli("search", "the", "kiln").stdout.splitlines() == [
        "turn 2026-03-04 18:00 UTC · Ana · studio",
        r"  The kiln \x1b[31mcracked.",
    ]


def test_a_date_alone_takes_in_its_whole_day(cli):
    def found(*options):
        return json.loads(cli("search", "kiln", "--json", *options).stdout)

    assert found("--since", "2026-03-04", "--until", "2026-03-04")[0]["speaker"] == "Ana"
    assert found("--until", "2026-03-03") == []
    assert "Cannot read the time" in cli("search", "kiln", "--since", "soon", status=1).stderr


def test_context_prints_the_block(cli):
    block = cli("context", "kiln").stdout
    assert "I teach pottery." in block and "2026-03-04, Ana said: The kiln" in block
    assert json.loads(cli("context", "kiln", "--json").stdout)["text"] == block.rstrip("\n")


def test_reindex_fails_if_the_chosen_model_is_not_there(cli, monkeypatch, tmp_path):
    assert cli("reindex", "--all").stdout == "2 entries can be found by words.\n"
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", str(tmp_path))
    assert "tokenizer.json" in cli("reindex", status=1).stderr
