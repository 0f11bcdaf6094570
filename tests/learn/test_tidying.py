import pytest
from talking import facts, say, teach, texts

from citemem.actions import prune
from citemem.actions.editing import remember
from citemem.actions.undo import undo
from citemem.errors import ConflictError
from citemem.learn import runs
from citemem.learn.background import run_due
from citemem.learn.dream import dream
from citemem.learn.schedule import is_due
from citemem.ledger.changes import list_changes


def test_dream_merges_a_duplicate_once_and_keeps_its_evidence(ws):
    teach(ws, "I live in Oslo.")
    remember(ws, "Lives in Oslo.")
    dream(ws)
    assert [(f.text, f.evidence[0].quote) for f in facts(ws)] == [
        ("Lives in Oslo.", "I live in Oslo.")
    ]
    undo(ws, list_changes(ws.db)[-1].id)
    dream(ws)
    assert len(facts(ws)) == 2


def test_prune_lists_with_costs_and_removes_only_what_is_chosen(ws, clock):
    remember(ws, "I live in Oslo.", level="vivid")
    twin = remember(ws, "Lives in Oslo.")
    stale = remember(ws, "The printer is on the second floor.", level="faint")
    done = remember(ws, "[x] Renew the passport")
    clock.advance(days=100)
    found = prune.candidates(ws)
    reasons = {twin.id: "duplicate", stale.id: "stale", done.id: "finished"}
    assert {item.id: item.reason for item in found} == reasons
    assert all(item.tokens > 0 for item in found)
    with pytest.raises(ConflictError):
        prune.prune(ws, [twin.id, 1])
    prune.prune(ws, [twin.id, done.id])
    assert texts(ws) == ["I live in Oslo.", stale.text]


def test_dream_can_be_due_every_so_many_hours(ws, clock, monkeypatch):
    monkeypatch.setenv("CITEMEM_DREAM_HOURS", "2")
    assert not is_due(ws)
    say(ws, "hello")
    assert run_due(ws).run.status == "done"
    say(ws, "hello again")
    clock.advance(minutes=119)
    assert run_due(ws).run is None
    clock.advance(minutes=2)
    assert is_due(ws)


def test_dream_can_be_due_every_so_many_turns(ws, monkeypatch):
    monkeypatch.setenv("CITEMEM_DREAM_SCHEDULE", "turns")
    monkeypatch.setenv("CITEMEM_DREAM_TURNS", "3")
    assert [say(ws, "hello") and is_due(ws) for _ in range(3)] == [False, False, True]


def test_dream_can_be_due_at_a_sessions_end(ws, clock, monkeypatch):
    monkeypatch.setenv("CITEMEM_DREAM_SCHEDULE", "session_end")
    monkeypatch.setenv("CITEMEM_DREAM_SESSIONS", "2")
    teach(ws, "hello")
    say(ws, "hello", session="one")
    clock.advance(hours=3)
    assert not is_due(ws, session_ended=True)
    say(ws, "hello", session="two")
    assert (is_due(ws), is_due(ws, session_ended=True)) == (False, True)


def test_an_idle_session_is_compacted_when_due_work_runs(ws, clock):
    say(ws, "Please explain how the billing service retries failed payments.")
    assert run_due(ws).summaries == 0
    clock.advance(minutes=16)
    assert run_due(ws).summaries == 1


def test_a_killed_run_does_not_put_the_next_off_for_hours(ws, clock, monkeypatch):
    monkeypatch.setenv("CITEMEM_DREAM_HOURS", "2")
    say(ws, "hello")
    runs.start_run(ws, "verbatim")
    assert not is_due(ws)
    clock.advance(minutes=11)
    assert run_due(ws).run.status == "done"
