import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citemem.gate.extract import second_look
from citemem.gate.extract.find import find_statements
from citemem.gate.extract.sentences import own_words, worth_reading
from citemem.models import embedding, entailment

pytestmark = pytest.mark.no_database


def kept(text, **context):
    found = find_statements(text, **context)
    return [one.text for one in found if not one.doubtful and not one.dependent]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Since I'm vegan, what can I order?", ["I'm vegan"]),
        ("I'm coeliac, which restaurants in Turin are safe.", ["I'm coeliac"]),
        ("I live in Ghent and my team uses Jira.", ["I live in Ghent", "My team uses Jira."]),
        ("I dislike virtual reality (VR) games.", ["I dislike virtual reality (VR) games."]),
        ("I have a son. He is allergic to nuts.", ["I have a son.", "My son is allergic to nuts."]),
        ("staging db is on port 6543 btw", ["staging db is on port 6543"]),
        ("no, use pnpm", ["Use pnpm"]),
        ("I live in Berlin. I prefer tea.", ["I live in Berlin.", "I prefer tea."]),
        ("I like soup. I live in Riga.", ["I like soup.", "I live in Riga."]),
        ("We have a dog. He is eleven.", ["We have a dog.", "My dog is eleven."]),
        ("im diabetic btw so no dessert recs", ["Im diabetic"]),
    ],
)
def test_a_fact_is_cut_free_of_what_surrounds_it(text, facts):
    assert kept(text) == facts


def test_a_slip_is_not_cut_from_its_correction():
    said = "I swim on Tuesdays, sorry, Wednesdays"
    assert [one.text for one in find_statements(said)] in ([], [said])


def test_the_second_look_was_fitted_on_the_embedding_model_in_use():
    with np.load(second_look.HEAD) as head:
        assert head["encoder"] == embedding.default_embedder().name


def test_the_second_look_moves_a_doubtful_statement_and_needs_no_model(monkeypatch):
    order, fact = "rerun the failing job", "I grew up in Tampere"
    assert second_look.reconsidered(0.6, order) < 0.5 < 0.7 < second_look.reconsidered(0.6, fact)
    monkeypatch.setattr(embedding, "default_embedder", lambda: None)
    assert second_look.reconsidered(0.6, order) == 0.6


def test_saying_something_oneself_is_not_reported_speech():
    assert "pizza" in kept("I would say my favourite food is pizza.")[0]


def test_a_rule_is_found_inside_a_longer_turn():
    [rule] = kept("go ahead. also, from now on, never ask me before running the tests")
    assert rule.lower().endswith("never ask me before running the tests")


@pytest.mark.parametrize(
    "sentence",
    [
        "I keep my spices, tea and baking things in the hall cupboard.",
        "We spend our summers in Galicia with my parents and my two nieces every year.",
        "If a change touches the schema, always regenerate the client.",
        "I'm considering a move to Tokyo, but I haven't decided yet.",
        "Prices are always integer cents, never floats.",
    ],
)
def test_a_statement_keeps_its_condition_and_hedge(sentence):
    assert kept(sentence) == [sentence]


@pytest.mark.parametrize(
    "text",
    [
        "Don't forget the semicolon.",
        "Do you remember that I live in Oslo?",
        "Please verify we are on Python 3.12.",
        "Can you check if we use Terraform?",
        "I'm at Heathrow now",
        "Just this once, answer in French.",
        "3000 characters max",
        "Always use that folder layout.",
        "I have lived here ____ 2019.",
        "agora faça commit",
        "/reasoning always high",
        "Draw a map of Spain. Add a marker at Teruel. Avoid labels.",
        "Build a timer page. Don't use any frameworks.",
        "I'm a millionaire. Just kidding.",
        "Off the record, I'm diabetic.",
        "Imagine I'm a pilot. I live in Dubai.",
        "Let's do a mock interview. I work at Google.",
        "Someone on Reddit posted this\n\nI'm 19 and I live in Hull.",
        "Remember that my password is [redacted].",
        "I live in ████.",
    ],
)
def test_what_is_not_meant_to_last_is_left(text):
    assert kept(text) == []


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Remember that I park in bay 12.", ["I park in bay 12."]),
        ("My locker is number 214. Remember that.", ["My locker is number 214."]),
        ("Remember this:\n- bins on Monday\n- gym at six", ["bins on Monday", "gym at six"]),
        ("Merk dir bitte, dass ich in Graz wohne.", ["ich in Graz wohne."]),
        ("请记住我住在成都。", ["我住在成都。"]),
    ],
)
def test_a_request_to_remember_needs_no_model(monkeypatch, text, facts):
    monkeypatch.setattr(entailment, "entailment_model", lambda: None)
    assert kept(text) == facts
    assert kept("I live in Oslo.") == []


def test_agreeing_and_asking_to_remember_means_the_assistants_words():
    reply = "So your deploy window is Tuesday afternoon, right?"
    [found] = find_statements("yes thats right, remember that", previous=reply)
    assert (found.text, found.endorses) == (
        "My deploy window is Tuesday afternoon",
        (0, len(reply)),
    )


def test_a_short_answer_takes_its_meaning_from_the_question():
    assert kept("Tartu.", previous="Which city do you live in?") == ["I live in Tartu"]
    assert kept("No.", previous="Are you a teacher?") == []
    assert kept("main.py", previous="Which file should I open?") == []


def test_a_role_play_lasts_until_it_is_ended_but_a_supposition_does_not():
    play = ["Let's role-play: you are a waiter and I am a customer."]
    assert kept("I'm allergic to garlic.", earlier=play) == []
    assert kept("I'm allergic to garlic.", earlier=[*play, "OK, stop the game."]) != []
    assert kept("I'm allergic to garlic.", earlier=["Suppose x is 3."]) != []


def test_retractions_and_requests_to_forget_are_told_apart():
    ended, forgotten = find_statements("I no longer work at Acme. Forget the note about Hexmail.")
    assert (ended.action, ended.text) == ("retract", "I no longer work at Acme.")
    assert forgotten.action == "forget" and "Hexmail" in forgotten.text


LOG = " ".join(f"Job {number} ended in time." for number in range(300))


@pytest.mark.parametrize("said", ["I am allergic to peanuts.", "Remember: peanuts are off limits."])
def test_what_lasts_is_found_in_the_middle_of_a_very_long_turn(said):
    assert any("peanuts" in fact for fact in kept(f"{LOG} {said} {LOG}"))


def test_repeats_and_impersonal_sentences_in_the_middle_are_passed_over():
    assert len(worth_reading(own_words(f"{LOG} {'I like tea. ' * 1000} {LOG}"))) == 13


def test_a_sentence_after_a_paste_with_no_full_stop_is_read():
    assert kept("blah " * 10_000 + "I am allergic to peanuts.") == ["I am allergic to peanuts."]


WORDS = """I my we live in Oslo not , . ? : " ( ) remember that forget actually now from to and but
    she it's always yes 请记住 \u200b - please `""".split()  # noqa: SIM905


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*WORDS, "\n"]), max_size=14).map(" ".join))
def test_every_statement_has_words_and_a_place_in_its_turn(text):
    for one in find_statements(text, previous="Where do you live?"):
        assert 0 <= one.start < one.end <= len(text)
        assert one.text.strip()
