"""Each Python example, run against a scripted model."""

import json
import runpy
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from hosts.wire import REPLY
from residue import holders

EXAMPLES = Path(__file__).parents[2] / "examples"
ALLERGY = "I'm allergic to peanuts."

pytestmark = pytest.mark.filterwarnings("ignore:There is no current event loop")


@pytest.fixture(autouse=True)
def scripted(model, monkeypatch):
    import agents

    monkeypatch.setenv("OPENAI_BASE_URL", f"{model.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    agents.set_tracing_disabled(True)
    model.call = ("_memory", {"action": "add", "text": ALLERGY})


def run(name):
    runpy.run_path(str(EXAMPLES / name))


def test_the_plain_loop_saves_what_the_user_said(model, memory, capsys):
    run("plain_loop.py")
    assert REPLY in capsys.readouterr().out
    assert "Saved as #1" in model.take()
    assert [fact.basis for fact in memory.facts()] == ["stated"]


@pytest.mark.parametrize("name", ["with_pydantic_ai.py", "with_openai_agents.py"])
def test_a_framework_carries_a_fact_into_the_next_session(name, model, memory):
    run(name)
    assert f"{ALLERGY} [#1]" in json.dumps(model.requests[-1])
    assert [fact.basis for fact in memory.facts()] == ["stated"]
    turns = memory.turns()
    assert [turn.text for turn in turns] == [ALLERGY, REPLY, "What can I cook tonight?", REPLY]
    assert len({turn.session for turn in turns}) == 2


@pytest.mark.parametrize("name", ["with_pydantic_ai.py", "with_openai_agents.py"])
def test_a_framework_runs_without_memory_when_it_is_off(name, model, home, monkeypatch):
    monkeypatch.setenv("CITEMEM_MEMORY", "0")
    run(name)
    assert "Memory is off" in model.take()
    assert not home.exists()


def test_the_chat_back_end_keeps_a_memory_for_each_user(model, home, monkeypatch):
    monkeypatch.delenv("CITEMEM_DREAM_ENABLED")
    model.call = None
    app = runpy.run_path(str(EXAMPLES / "chat_backend.py"))["app"]
    ada, bob = {"x-user": "auth0|Ada"}, {"x-user": "auth0|ada"}
    question = {"conversation": "2", "text": "What can I cook tonight?"}
    with TestClient(app) as client:
        first = client.post("/chat", headers=ada, json={"conversation": "1", "text": ALLERGY})
        assert first.json() == {"reply": REPLY, "learned": [ALLERGY]}
        client.post("/chat", headers=ada, json=question)
        assert ALLERGY in model.requests[-1]["instructions"]
        assert client.post("/chat", headers=bob, json=question).json()["learned"] == []
        assert "peanuts" not in json.dumps(model.requests[-1])
        assert client.get("/memories", headers=ada).json()[0]["because"] == [ALLERGY]
        assert client.delete("/memories/1", headers=bob).status_code == 404
        assert client.delete("/account", headers=ada).status_code == 204
    assert holders(home, "peanuts") == []


@pytest.mark.sqlite_only
def test_a_damaged_store_does_not_stop_the_agent(home, capsys, caplog):
    (home / "profiles/default").mkdir(parents=True)
    (home / "profiles/default/memory.db").write_bytes(b"not a database" * 100)
    run("with_pydantic_ai.py")
    assert REPLY in capsys.readouterr().out
    assert "damaged" in caplog.text
