import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted_model import proposing

from citemem.errors import ModelContentError
from citemem.gate.proposal import Proposal, Quote
from citemem.learn.guidance import add_rule
from citemem.learn.model_proposer import ModelProposer
from citemem.learn.model_reply import read_proposals
from citemem.learn.prompting import framed, pieces
from citemem.learn.proposer import Exchange
from citemem.learn.second_opinion import second_opinion
from citemem.ledger.replay import FactRow
from citemem.models.language import open_model
from citemem.records import Turn
from citemem.text.words import count_tokens

TEA = Proposal("Likes tea", (Quote(7, "I like tea"),), target="user", kind="preference")
ONE = '{"text": "Likes tea", "quotes": [{"turn": 7, "text": "I like tea"}], "kind": "Preference", "target": "USER"}'  # noqa: E501


@pytest.fixture
def propose(ws, scripted):
    def run(text="I like tea", previous=None, known=()):
        before = previous and Turn(6, "s", "assistant", previous, None)
        batch = [Exchange(Turn(7, "s", "user", text, ws.clock()), before)]
        return ModelProposer(ws, open_model(ws, "dream")).propose(batch, known)

    return run


def shown(request):
    return [json.loads(line) for line in request.prompt.splitlines() if line.startswith("{")]


def fact(number, text):
    blank = FactRow._make([None] * len(FactRow._fields))
    return blank._replace(id=number, text=text, topic="Notes", kind="fact")


def test_operations_become_proposals_once_each(propose, scripted):
    ended = Proposal("No coffee", (Quote(7, "tea"),), "retract", replaces=(3,))
    scripted.then(proposing(TEA, ended, TEA))
    assert propose() == ([TEA, ended], proposing(TEA, ended, TEA), 100, 20)


@pytest.mark.no_database
@pytest.mark.parametrize(
    "reply",
    [
        f'Here [as asked]:\n```json\n{{"operations": [{ONE}]}}\n```\nAnything else?',
        f"[{ONE}]",
        f"Each is a {{quotes, text}} pair:\n{ONE}",
        f'{{"operations": []}} and also\n{ONE}',
        ONE.replace("7", '"#7"'),
        ONE.replace('[{"turn": 7, "text": "I like tea"}]', '"I like tea"'),
    ],
)
def test_a_weak_models_spelling_of_the_reply_is_read(reply):
    assert read_proposals(reply, {7: "Well, I like tea."}) == [TEA]


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, I can't help with that.",
        f'{{"operations": [{ONE}, {{"text": "Lik',
        f'{ONE}\n{{"text": "Lik',
        '{"error": "no"}',
        "{}",
        '{"operations": "none"}',
        '{"operations": [{"text": "x", "action": "erase"}]}',
        '{"operations": [{"text": ["x"]}]}',
        '{"a":' * 5000,
    ],
    ids=lambda reply: reply[-20:],
)
def test_an_invalid_reply_fails_whole_and_is_kept_for_the_trace(propose, scripted, reply):
    scripted.then(reply)
    with pytest.raises(ModelContentError) as raised:
        propose()
    assert raised.value.reply == reply


@pytest.mark.no_database
@pytest.mark.parametrize(("text", "target"), [("Likes tea", None), ("Likes terse replies", "soul")])
def test_only_what_concerns_the_voice_is_filed_under_it(text, target):
    reply = ONE.replace("USER", "soul").replace("Likes tea", text)
    assert read_proposals(reply, {7: "I like tea"})[0].target == target


def test_notes_are_marked_and_a_mood_needs_its_setting(propose, scripted, monkeypatch):
    scripted.always(proposing(*(TEA._replace(kind=kind) for kind in ("question", "skill", "mood"))))
    kinds = [(each.kind, each.note) for each in propose().proposals]
    assert kinds == [("open_loop", True), ("skill", False)]
    assert "mood" not in json.dumps(scripted.requests[0].body)
    monkeypatch.setenv("CITEMEM_DREAM_MOOD", "on")
    assert propose().proposals[-1][4:5] == ("mood",)
    assert "mood" in scripted.requests[1].system


def test_the_model_sees_the_question_the_date_and_the_users_rules(ws, propose, scripted):
    add_rule(ws, "Never note my meals.")
    scripted.then(proposing())
    assert propose("Yes", previous="Are you vegan?").proposals == []
    assert shown(scripted.requests[0]) == [
        {"role": "assistant", "text": "Are you vegan?"},
        {"turn": 7, "role": "user", "date": "2026-06-01", "text": "Yes"},
    ]
    assert "Never note my meals." in scripted.requests[0].system


def test_machine_text_costs_no_call(propose, scripted):
    assert propose("<system-reminder>I live in Oslo.</system-reminder>").proposals == []
    assert scripted.requests == []


def test_the_known_facts_that_matter_are_sent_within_a_budget(propose, scripted):
    known = [fact(1, "Drinks green tea")] + [fact(n, f"Owns book {n}") for n in range(2, 3000)]
    scripted.then(proposing())
    propose("I gave up tea", known=known)
    assert shown(scripted.requests[0])[0] == {"id": 1, "text": "Drinks green tea"}
    assert count_tokens(scripted.requests[0].prompt) < 1000


def test_a_long_turn_is_read_whole_in_several_calls(propose, scripted):
    text = "The build log goes on and on. " * 1700 + "I like tea"
    scripted.always(lambda asked: proposing(*[TEA] * ("I like tea" in asked.prompt)))
    assert propose(text).proposals == [TEA]
    assert len(scripted.requests) > 4
    assert (
        "".join(line.get("text", "") for each in scripted.requests for line in shown(each)) == text
    )


def test_a_turn_that_no_run_could_finish_fails_before_any_call(propose, scripted, monkeypatch):
    monkeypatch.setenv("CITEMEM_LIMITS_RUN_CALLS", "2")
    with pytest.raises(ModelContentError, match="run_calls"):
        propose("word " * 20000)
    assert scripted.requests == []


@pytest.mark.no_database
@given(st.text('a字<|>"\\\n\r\x0b\x1c\u2028\u2029\x85{}'))
def test_text_cannot_leave_its_frame(text):
    line = framed(text=text)
    assert line.splitlines() == [line] and "<" not in line
    assert json.loads(line) == {"text": text}


@pytest.mark.no_database
@given(st.text("ab. \n字", max_size=300), st.integers(3, 40))
def test_pieces_fit_and_lose_nothing(text, budget):
    cut = pieces(text, budget)
    assert "".join(cut) == text
    assert all(count_tokens(piece) <= budget for piece in cut)


def test_the_judge_gives_its_opinion_or_fails(ws, scripted):
    model, turns = open_model(ws, "dream"), [{"role": "user", "text": "I like tea"}]
    scripted.then('{"supported": true}', '```json\n{"supported": "false"}\n```', "No.", "Hmm")
    assert [second_opinion(model, "Likes tea", turns) for _ in range(3)] == [True, False, False]
    assert shown(scripted.requests[0]) == [*turns, {"claim": "Likes tea"}]
    with pytest.raises(ModelContentError):
        second_opinion(model, "Likes tea", turns)
