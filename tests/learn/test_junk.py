from talking import say, teach, texts

from citemem.actions.prune import candidates
from citemem.documents.sync import changing
from citemem.learn.dream import dream
from citemem.ledger.draft import Assertion
from citemem.ledger.ops import Citation
from citemem.models import entailment, multilingual
from citemem.transcript import turn_rows


def kept_by(ws, actor, said, fact=None):
    """Store words as an earlier judgement did, whatever today's would say."""
    turn, fact = say(ws, said), fact or said
    cited = Citation(turn.id, said.index(fact), said.index(fact) + len(fact))
    with changing(ws, actor, "an earlier run") as draft:
        turn_rows.set_dream_state(ws.db, [turn.id], "read")
        return draft.new_fact(Assertion(fact, "stated", ws.now(), evidence=(cited,)))


def test_prune_lists_what_todays_judgement_would_not_keep(ws, cli):
    order = kept_by(ws, "dream", "3000 characters max")
    piece = kept_by(ws, "dream", "The back of the sign I carved is the B version.", "I carved is")
    kept_by(ws, "dream", "I am allergic to peanuts.")
    kept_by(ws, "agent", "Avoid labels.")
    assert [(one.id, one.reason) for one in candidates(ws)] == [(order, "junk"), (piece, "junk")]
    change = cli("prune", "junk").output.split("citemem undo ")[1].split("`")[0]
    assert sorted(texts(ws)) == ["Avoid labels.", "I am allergic to peanuts."]
    cli("undo", change)
    assert len(texts(ws)) == 4


def test_without_the_model_nothing_is_called_junk(ws, monkeypatch):
    kept_by(ws, "dream", "I am allergic to peanuts.")
    monkeypatch.setattr(entailment, "entailment_model", lambda: None)
    assert candidates(ws) == []


def test_words_that_no_model_here_can_read_are_not_called_junk(ws, monkeypatch):
    kept_by(ws, "dream", "我对花生过敏，不能吃任何坚果。")
    kept_by(ws, "dream", "Ich bin Vegetarierin und wohne in Köln.")
    monkeypatch.setattr(multilingual, "encoder", lambda: None)
    assert candidates(ws) == []


def test_without_the_model_turns_wait_for_it(ws, monkeypatch):
    with monkeypatch.context() as offline:
        offline.setattr(entailment, "entailment_model", lambda: None)
        run = teach(ws, "I live in Oslo. Remember that my locker is 214.")
    assert (run.status, texts(ws)) == ("failed", ["My locker is 214."])
    assert "online" in run.error
    assert dream(ws).status == "done"
    assert sorted(texts(ws)) == ["I live in Oslo.", "My locker is 214."]
