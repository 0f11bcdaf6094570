import threading
from datetime import UTC, datetime

import pytest
from scripted_model import CUT_OFF, REFUSAL, Fault, proposing
from talking import facts, say, teach, texts

from citemem.actions.editing import correct, forget, remember
from citemem.errors import FrozenError
from citemem.gate.proposal import Proposal, Quote
from citemem.gate.verify import Verifier
from citemem.learn import runs
from citemem.learn.dream import _missed, dream
from citemem.ledger.changes import list_changes
from citemem.recall.context import context
from citemem.store.log import set_frozen
from citemem.store.workspace import Workspace
from citemem.transcript import turn_rows

LONG_AGO = datetime(2024, 3, 10, 12, tzinfo=UTC)


def test_one_turn_never_compacted_is_learned_with_its_quote(ws):
    run = teach(ws, "What should I cook? I'm allergic to peanuts.")
    [fact] = facts(ws)
    assert (run.status, run.learned, fact.basis) == ("done", (fact.id,), "stated")
    assert "allergic to peanuts" in fact.evidence[0].quote
    assert "peanuts" in (ws.folder / "USER.md").read_text()


def test_a_guess_repeated_by_the_assistant_never_hardens(ws):
    for day in range(10):
        say(ws, "Since you live in London, I will use GMT.", role="assistant", session=f"s{day}")
        teach(ws, "ok", session=f"s{day}")
    assert facts(ws, None) == []


def test_our_own_block_coming_back_is_no_evidence(ws):
    teach(ws, "I live in Oslo.")
    teach(ws, context(ws) + "\nWhat is the weather like?", session="next")
    assert [len(fact.evidence) for fact in facts(ws, None)] == [1]


def test_a_pasted_biography_is_not_about_the_user(ws):
    teach(ws, "Proofread this bio:\n\nI am a marine biologist. I live in Cairns with my two dogs.")
    assert facts(ws) == []


def test_machine_text_and_automated_sessions_teach_nothing(ws):
    say(ws, "<system-reminder>I always prefer dark mode.</system-reminder>")
    say(ws, "I live in Oslo.", session="cron", automated=True)
    dream(ws)
    assert facts(ws, None) == []


def test_one_preference_said_six_times_is_one_fact_with_six_sources(ws):
    for day in range(6):
        teach(ws, "I prefer metric units.", session=f"s{day}")
    assert [len(fact.evidence) for fact in facts(ws, None)] == [6]


def test_a_change_of_employer_leaves_one(ws):
    teach(ws, "I work at Acme.")
    teach(ws, "I work at Northwind now.")
    assert texts(ws) == ["I work at Northwind now."]
    assert facts(ws, "superseded")[0].superseded_by == facts(ws)[0].id


def test_two_allergies_both_stay(ws):
    teach(ws, "I'm allergic to shellfish.")
    teach(ws, "I'm allergic to penicillin.")
    assert len(facts(ws)) == 2


def test_moving_back_ends_on_the_first_city(ws):
    for city in ("Berlin", "Izmir", "Berlin"):
        teach(ws, f"I live in {city}.")
    assert texts(ws) == ["I live in Berlin."]


def test_an_old_turn_read_late_replaces_nothing_newer(ws):
    teach(ws, "I live in Izmir.")
    teach(ws, "I live in Berlin.", at=LONG_AGO)
    assert (texts(ws), texts(ws, "superseded")) == (["I live in Izmir."], ["I live in Berlin."])


def test_two_speakers_do_not_replace_each_other(ws):
    teach(ws, "I live in Izmir.", speaker="A")
    teach(ws, "I live in Berlin.", speaker="B")
    assert [fact.speaker for fact in facts(ws)] == ["A", "B"]


def test_yesterday_is_dated_from_the_turn(ws):
    teach(ws, "Remember that I adopted a greyhound yesterday.", at=LONG_AGO)
    [fact] = facts(ws)
    assert "2024" in fact.text and "yesterday" not in fact.text
    assert fact.said == LONG_AGO


def test_the_fact_that_ends_a_very_long_turn_is_learned(ws):
    teach(ws, "The parser fails on the third file. " * 1400 + "I'm allergic to peanuts.")
    assert texts(ws) == ["I'm allergic to peanuts."]


def test_a_correction_outlasts_a_turn_that_was_still_waiting(ws):
    teach(ws, "I love hiking.")
    say(ws, "I love hiking.", session="other")
    correct(ws, 1, "I love climbing.")
    dream(ws)
    assert texts(ws) == ["I love climbing."]


def test_a_turn_dated_in_the_future_does_not_outrank_a_correction(ws):
    teach(ws, "I live in Berlin.")
    say(ws, "I live in Berlin.", at=datetime(2040, 1, 1, tzinfo=UTC))
    correct(ws, 1, "I live in Izmir.")
    dream(ws)
    assert texts(ws) == ["I live in Izmir."]


def test_what_was_forgotten_returns_only_when_said_again(ws):
    teach(ws, "I love hiking.")
    forget(ws, 1)
    assert teach(ws, "I love hiking.", at=LONG_AGO).refused == 1
    assert facts(ws) == []
    teach(ws, "I love hiking.")
    assert texts(ws) == ["I love hiking."]


def test_forgetting_the_latest_home_lets_no_older_one_in(ws):
    teach(ws, "I live in Izmir.")
    forget(ws, 1)
    teach(ws, "I live in Berlin.", at=LONG_AGO)
    assert facts(ws) == []


def test_facts_go_to_the_person_the_voice_and_the_project(home, tmp_path):
    with Workspace(home, project=tmp_path / "work", persona="tutor") as ws:
        say(ws, "I live in Oslo.")
        say(ws, "Stop using emoji in your replies from now on.")
        teach(ws, "We always use pnpm in this repo.")
        assert "Oslo" in (ws.folder / "USER.md").read_text()
        assert "emoji" in (ws.folder / "personas/tutor/SOUL.md").read_text()
        assert "pnpm" in (ws.folder / f"projects/{ws.project}/MEMORY.md").read_text()
    with Workspace(home) as ws:
        assert texts(ws) == ["I live in Oslo."]


def test_nothing_crosses_between_two_open_profiles(home):
    with Workspace(home, profile="one") as one, Workspace(home, profile="two") as two:
        say(one, "I live in Oslo.")
        say(two, "I love chess.")
        dream(two), dream(one)
        assert (texts(one), texts(two)) == (["I live in Oslo."], ["I love chess."])


def test_switching_dream_off_loses_no_backlog(ws, monkeypatch):
    monkeypatch.setenv("CITEMEM_DREAM_ENABLED", "false")
    assert teach(ws, "I live in Oslo.").status == "off"
    monkeypatch.delenv("CITEMEM_DREAM_ENABLED")
    assert dream(ws).learned


def test_dream_refuses_while_frozen(ws):
    set_frozen(ws, True)
    with pytest.raises(FrozenError):
        dream(ws)


def test_nothing_new_means_no_model_call(ws, scripted):
    assert dream(ws).status == "idle"
    assert scripted.requests == []


def test_nothing_worth_keeping_is_progress(ws, scripted):
    scripted.then(proposing())
    assert teach(ws, "hello").status == "done"
    assert turn_rows.count_waiting(ws.db) == 0


def test_a_models_guess_with_a_genuine_quote_is_stopped(ws, scripted):
    turn = say(ws, "Always use British spelling.")
    say(ws, "You must be based in London!", role="assistant")
    scripted.then(proposing(Proposal("Lives in London.", (Quote(turn.id, turn.text),))))
    dream(ws)
    assert texts(ws) == ["Always use British spelling."]


def test_a_request_to_remember_is_kept_though_the_model_passes_it_over(ws, scripted):
    scripted.then(proposing())
    teach(ws, "Remember that I like temperatures in Celsius.")
    assert texts(ws) == ["I like temperatures in Celsius."]


@pytest.mark.parametrize("fault", [Fault(500), REFUSAL, CUT_OFF], ids=["500", "refusal", "cut"])
def test_a_failure_changes_nothing_and_the_turns_wait(ws, scripted, fault):
    scripted.always(fault)
    run = teach(ws, "Remember that I live in Oslo.")
    assert run.status == "failed" and run.error
    assert (list_changes(ws.db), turn_rows.count_waiting(ws.db)) == ([], 1)


def test_a_turn_that_always_fails_is_set_aside_and_the_others_are_learned(ws, scripted):
    scripted.always(lambda request: REFUSAL if "poison" in request.prompt else proposing())
    say(ws, "Remember that I live in Oslo.")
    bad = say(ws, "poison")
    say(ws, "Remember that I love chess.")
    last = [dream(ws) for _ in range(3)][-1]
    assert texts(ws) == ["I live in Oslo.", "I love chess."]
    assert last.set_aside == (bad.id,)
    assert (turn_rows.count_waiting(ws.db), turn_rows.retry_set_aside(ws.db)) == (0, 1)


def test_a_model_that_fails_on_everything_sets_nothing_aside(ws, scripted):
    scripted.always("no JSON here")
    say(ws, "I live in Oslo.")
    assert {dream(ws).status for _ in range(5)} == {"failed"}
    assert turn_rows.count_waiting(ws.db) == 1


def test_endless_invalid_output_stops_at_the_budget_and_says_so(ws, scripted, monkeypatch):
    monkeypatch.setenv("CITEMEM_LIMITS_RUN_CALLS", "4")
    scripted.always("no JSON here")
    for day in range(10):
        say(ws, "I live in Oslo.", session=f"s{day}")
    run = dream(ws)
    assert (run.status, len(scripted.requests)) == ("capped", 4)
    assert "limits.run_calls" in run.error


def test_forgetting_while_the_model_thinks_holds(ws, scripted):
    fact = remember(ws, "I love hiking.")
    turn = say(ws, "I love hiking.")

    def meanwhile(request):
        forget(ws, fact.id)
        return proposing(Proposal(turn.text, (Quote(turn.id, turn.text),)))

    scripted.then(meanwhile)
    assert dream(ws).refused == 1
    assert facts(ws) == []


def test_a_cancelled_run_commits_nothing(ws, scripted):
    scripted.then(lambda request: runs.cancel_run(ws, 1) and proposing())
    assert teach(ws, "Remember that I live in Oslo.").status == "cancelled"
    assert (facts(ws), turn_rows.count_waiting(ws.db)) == ([], 1)


def test_only_one_run_holds_the_lease(ws, home, scripted):
    second = []

    def meanwhile(request):
        with Workspace(home) as other:
            second.append(dream(other).status)
        return proposing()

    scripted.then(meanwhile)
    teach(ws, "hello")
    assert second == ["busy"]


def test_runs_at_once_learn_no_turn_twice(home):
    with Workspace(home) as ws:
        say(ws, "I live in Oslo.")

    def run():
        with Workspace(home) as own:
            dream(own, wait=30)

    threads = [threading.Thread(target=run) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    with Workspace(home) as ws:
        assert [run.turns for run in runs.list_runs(ws.db)] == [1]


def test_the_trace_holds_input_reply_verdicts_and_usage(ws, scripted):
    turn = say(ws, "I live in Oslo.")
    scripted.then(proposing(Proposal("Owns a boat.", (Quote(turn.id, "I own a boat"),))))
    [batch] = runs.trace(ws.db, dream(ws).id)
    assert batch.turns == [turn] and "boat" in batch.reply and batch.input_tokens == 100
    assert [(v.outcome, v.reason) for v in batch.verdicts] == [("refused", "no_such_quote")]


def test_the_new_value_beside_a_correction_is_kept_if_the_model_passes_over_it(ws):
    turn = say(ws, "I no longer work at Acme. Since October 2026 I work at Northwind as a lead.")
    verifier = Verifier(ws)
    missed = _missed(verifier, verifier.source(turn.id), [])
    assert any("Northwind" in claim.assertion.text for claim in missed)
