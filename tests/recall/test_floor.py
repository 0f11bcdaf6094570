"""Recall must not fall below a floor on the project's own cases.

The cases are model-written. They catch a regression, and say nothing of recall on real text.
"""

import json
from pathlib import Path

import pytest

from citemem.recall.context import context
from citemem.recall.index import prepare_for_hooks
from citemem.recall.search import search
from citemem.store.workspace import Workspace

CASES = Path(__file__).parents[2] / "benchmarks" / "cases" / "recall.jsonl"


@pytest.mark.parametrize(
    ("either_mode", "first", "in_five"),
    [("default", 29, 36), ("none", 12, 15)],
    indirect=["either_mode"],
)
def test_questions_find_the_turns_that_answer_them(ws, say, either_mode, first, in_five):
    cases = [json.loads(line) for line in CASES.read_text().splitlines()]
    for case in cases:
        say(case["said"])
        say(case["distractor"])
    ranks = []
    for case in cases:
        found = [hit.text for hit in search(ws, case["asked"], limit=5)]
        ranks += [found.index(case["said"])] if case["said"] in found else []
    assert ranks.count(0) >= first
    assert len(ranks) >= in_five


@pytest.mark.parametrize(("name", "floor"), [("recall", 28), ("recall-coding", 12)])
def test_a_hook_gives_the_turns_that_bear_on_a_prompt(home, ws, say, model, name, floor):
    cases = [json.loads(line) for line in CASES.with_stem(name).read_text().splitlines()]
    for case in cases:
        for text in filter(None, (case["said"], case.get("distractor"))):
            say(text)
    prepare_for_hooks(ws)
    with Workspace(home, light=True) as hook:
        given = sum(case["said"] in context(hook, case["asked"]) for case in cases)
    assert given >= floor
