import pytest
from talking import facts, say, teach, texts

from citemem.actions.editing import forget
from citemem.errors import InputError, NotFoundError
from citemem.learn.tool import agent_write, regate

RECORDED = {"session": "chat", "records_turns": True}


def test_with_no_turns_to_check_a_fact_is_reported(ws):
    assert agent_write(ws, "add", text="Lives in Oslo.").outcome == "saved"
    assert agent_write(ws, "add", text="lives in Oslo").outcome == "known"
    assert [fact.basis for fact in facts(ws)] == ["reported"]


def test_the_users_own_words_later_verify_a_report(ws):
    agent_write(ws, "add", text="Lives in Oslo.")
    teach(ws, "I live in Oslo.")
    assert [(fact.basis, len(fact.evidence)) for fact in facts(ws)] == [("stated", 1)]


def test_the_users_words_do_not_verify_a_report_that_says_more(ws):
    agent_write(ws, "add", text="Loves playing competitive chess.")
    teach(ws, "I love playing chess.")
    assert facts(ws)[0].basis == "reported"


def test_a_report_overrides_neither_the_users_word_nor_a_tombstone(ws):
    teach(ws, "I live in Oslo. I love chess.")
    forget(ws, 2)
    assert agent_write(ws, "add", text="Lives in Bergen.").reason == "stated"
    assert agent_write(ws, "add", text="I love chess.").reason == "tombstone"
    assert agent_write(ws, "remove", old="Oslo").outcome == "pending"
    assert texts(ws) == ["I live in Oslo."]


def test_an_agent_may_replace_and_remove_its_own_reports(ws):
    agent_write(ws, "add", text="The staging server is called atlas.", target="memory")
    agent_write(ws, "replace", old="atlas", text="Staging has moved to a new box.")
    assert texts(ws) == ["Staging has moved to a new box."]
    assert agent_write(ws, "remove", old="staging").outcome == "removed"
    assert facts(ws) == []


def test_replace_and_remove_need_a_unique_match(ws):
    teach(ws, "I love chess. I love hiking.")
    with pytest.raises(InputError, match="2 facts match"):
        agent_write(ws, "remove", old="love")
    with pytest.raises(NotFoundError):
        agent_write(ws, "replace", old="rowing", text="Loves sailing.")


def test_where_turns_are_recorded_they_decide(ws):
    say(ws, "I live in Oslo.")
    assert agent_write(ws, "add", text="Lives in Oslo.", **RECORDED).outcome == "saved"
    assert agent_write(ws, "add", text="Owns a boat.", **RECORDED).outcome == "pending"
    assert [fact.basis for fact in facts(ws)] == ["stated"]


def test_a_write_is_gated_again_when_its_turn_arrives(ws):
    verdict = agent_write(ws, "add", text="Lives in Oslo.", **RECORDED)
    say(ws, "I live in Oslo.")
    regate(ws)
    assert [(fact.id, fact.basis) for fact in facts(ws, None)] == [(verdict.fact, "stated")]
    assert facts(ws)[0].evidence[0].quote == "I live in Oslo."


def test_the_user_can_have_the_agent_forget(ws):
    teach(ws, "Remember that I am evaluating Hexmail.")
    say(ws, "Forget the note about Hexmail.")
    assert agent_write(ws, "remove", old="Hexmail", **RECORDED).outcome == "removed"


def test_a_collected_document_is_refused_from_the_users_file(ws):
    text = "# Findings\n\nThe first paper says one thing.\n\nThe second says another."
    assert agent_write(ws, "add", text=text, target="user").reason == "document"


@pytest.mark.parametrize("old", ["1", "#1"])
def test_removing_a_number_twice_spares_a_fact_that_holds_those_digits(old, ws):
    for text in ("Keeps bees.", "Supports the #1 team in the league.", "The port is 8443."):
        agent_write(ws, "add", text=text)
    agent_write(ws, "remove", old=old)
    with pytest.raises(NotFoundError):
        agent_write(ws, "remove", old=old)
    agent_write(ws, "remove", old="8443")
    assert texts(ws) == ["Supports the #1 team in the league."]


def test_a_session_is_found_by_name_whichever_host_recorded_it(ws):
    say(ws, "I live in Oslo.", host="my-app")
    assert agent_write(ws, "add", text="Lives in Oslo.", **RECORDED).outcome == "saved"
