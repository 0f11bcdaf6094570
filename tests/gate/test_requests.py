"""Requests to remember, forget or correct that lean on the conversation."""

import pytest
from talking import facts, say, teach, texts

from citemem.actions.check_facts import check_facts
from citemem.documents.sync import changing
from citemem.gate.extract.find import find_statements
from citemem.learn.tool import agent_write
from citemem.ledger.facts import fact_row

pytestmark = pytest.mark.no_database


def kept(text, previous=None):
    return [one.text for one in find_statements(text, previous=previous) if not one.doubtful]


@pytest.mark.parametrize(
    "words",
    ["ok remember that", "perfect remember this", "you're right, remember that", "Remember that."],
)
def test_any_agreement_saves_the_assistants_words(words):
    assert kept(words, "So you are allergic to sesame.") == ["I am allergic to sesame."]


@pytest.mark.parametrize("words", ["spot on, remember that", "thats a fine idea. Remember that."])
def test_a_remark_on_the_reply_is_no_fact(words):
    assert kept(words, "So you are allergic to sesame.") == []


@pytest.mark.parametrize("reply", ["Okay, good to know.", "That sounds like a handy place for it."])
def test_the_assistants_small_talk_is_not_saved(reply):
    assert kept("please remember that", reply) == []


def test_what_the_assistant_promised_is_not_told_of_the_user():
    reply = "I'll always run the linter before I commit your changes."
    assert kept("great, remember that", reply) == [
        "you'll always run the linter before you commit my changes."
    ]


@pytest.mark.parametrize(
    "text", ["Remember this:\n```\nmake deploy\n```", "```\nmake deploy\n```\nremember that"]
)
def test_a_request_about_a_paste_does_not_save_the_assistants_words(text):
    assert find_statements(text, previous="So you are allergic to sesame.") == []


def test_a_request_can_be_taken_back_as_a_joke():
    assert kept("Remember that I own a yacht. Just kidding!") == []


def test_a_closing_number_stays_with_its_word():
    assert kept("I keep my bike in shed 14") == ["I keep my bike in shed 14"]


def test_the_tool_saves_what_the_user_agreed_to(ws):
    reply = say(ws, "So you are allergic to sesame, right?", role="assistant")
    agreement = say(ws, "yes thats right, remember that")
    verdict = agent_write(
        ws, "add", text="Is allergic to sesame.", session="chat", records_turns=True
    )
    assert (verdict.outcome, verdict.reason) == ("saved", "stated")
    assert [cited.turn for cited in facts(ws)[0].evidence] == [reply.id, agreement.id]


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ("So you are allergic to sesame, right?", "yes thats right, remember that"),
        ("Which city do you live in?", "Tartu."),
    ],
)
def test_forget_that_takes_back_what_a_reply_meant(ws, prompt, reply):
    say(ws, prompt, role="assistant")
    teach(ws, reply)
    assert len(texts(ws)) == 1
    say(ws, "Noted.", role="assistant")
    teach(ws, "please forget that")
    assert texts(ws) == []


def test_a_bare_correction_that_names_the_old_value_reaches_review(ws):
    teach(ws, "I am allergic to sesame.")
    teach(ws, "Actually it's walnuts, not sesame")
    [proposal] = facts(ws, "pending")
    assert "walnuts" in proposal.text
    assert proposal.replaces == (facts(ws)[0].id,)


def test_why_does_not_pass_the_assistants_words_off_as_the_users(ws, cli):
    say(ws, "So you are allergic to sesame, right?", role="assistant")
    teach(ws, "yes thats right, remember that")
    assert [cited.speaker for cited in facts(ws)[0].evidence] == ["assistant", None]
    assert "The assistant said this, and you asked to keep it." in cli("why", 1).output


def test_the_doctor_accepts_agreed_and_amended_facts_until_they_are_garbled(ws):
    say(ws, "So you are allergic to sesame, right?", role="assistant")
    teach(ws, "yes thats right, remember that")
    teach(ws, "My weekly review is on Monday at 9:00.")
    teach(ws, "Replace my old weekly review time with Friday at 16:00")
    assert texts(ws) == ["I am allergic to sesame", "My weekly review is on Friday at 16:00."]
    assert check_facts(ws).unsupported == ()
    with changing(ws, "dream", "garbling") as draft:
        for fact in facts(ws):
            draft.act("reword", fact_row(ws.db, fact.id), text=f"{fact.text} in Lima")
    assert len(check_facts(ws).unsupported) == 2
