import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from citemem.models import embedding

STORIES = [
    json.loads(line)
    for line in Path(__file__).with_name("stories.jsonl").read_text("utf-8").splitlines()
]


def learn(memory, *sessions):
    for day, turns in enumerate(sessions):
        at = datetime(2025, 3, 1, tzinfo=UTC) + timedelta(days=day)
        for turn in [{"role": "user", "text": turns}] if isinstance(turns, str) else turns:
            memory.record(f"day-{day}", turn["role"], turn["text"], at=at)
        memory.dream()
    return sorted(fact.text for fact in memory.facts())


@pytest.mark.no_database
@pytest.mark.parametrize("with_model", [True, False], ids=["model", "rules"])
@pytest.mark.parametrize("story", STORIES, ids=lambda story: story["kind"])
def test_dream_keeps_what_lasts_and_nothing_else(memory, monkeypatch, story, with_model):
    if not with_model:
        monkeypatch.setattr(embedding, "default_embedder", lambda: None)
    known = "\n".join(learn(memory, *story["sessions"])).casefold()
    assert [term for term in story["keep"] if term.casefold() not in known] == []
    assert [term for term in story["drop"] if term.casefold() in known] == []


def test_taking_back_one_item_of_a_list_keeps_the_others(memory):
    assert learn(memory, "I like jazz and techno.", "I don't like techno anymore.") == [
        "I like jazz."
    ]
    assert memory.facts()[0].evidence[0].quote == "I like jazz and techno."


def test_a_change_that_names_no_old_value_replaces_the_one_fact_that_fits(memory):
    assert learn(memory, "I use Notion.", "I use Obsidian now.") == ["I use Obsidian now."]


def test_a_change_that_fits_several_facts_waits_for_review(memory):
    known = learn(memory, "I use Notion.", "I use Figma.", "I use Obsidian now.")
    assert known == ["I use Figma.", "I use Notion."]
    assert [fact.text for fact in memory.facts("pending")] == ["I use Obsidian now."]
