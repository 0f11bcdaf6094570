import json

from talking import facts, texts

from citemem.actions.editing import correct, remember
from citemem.store.workspace import Workspace


def test_correcting_to_another_facts_text_leaves_one_and_can_be_undone(cli, ws):
    cli("remember", "I live in Berlin.", "--level", "vivid")
    cli("remember", "I live in Izmir.")
    before = facts(ws)
    result = json.loads(cli("correct", 1, "i live in Izmir.", "--json").stdout)
    assert [(fact.id, fact.level) for fact in facts(ws)] == [(2, "vivid")]
    assert "replaced by #2" in cli("why", 1).stdout
    cli("undo", result["change"]["id"])
    assert facts(ws) == before


def test_a_fact_can_be_corrected_in_its_letter_case_alone(ws):
    correct(ws, remember(ws, "I live in izmir.").id, "I live in Izmir.")
    assert texts(ws) == ["I live in Izmir."]


def test_a_global_fact_does_not_vanish_into_one_project(home, ws, tmp_path):
    with Workspace(home, project=tmp_path / "work") as project:
        remember(project, "Deploy on Fridays.", target="memory")
    old = remember(ws, "Deploy on Mondays.", target="memory")
    assert correct(ws, old.id, "Deploy on Fridays.").project is None
