import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citemem.gate.statements.find import find_statements, is_lasting
from citemem.models import embedding

pytestmark = pytest.mark.no_database


def kept(text, **context):
    found = find_statements(text, **context)
    return [one.text for one in found if not one.doubtful and not one.dependent]


@pytest.fixture
def model():
    if embedding.default_embedder() is None:
        pytest.skip("the embedding model is not at hand")


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Remember that I park in bay 12.", ["I park in bay 12."]),
        ("My locker is number 214. Remember that.", ["My locker is number 214."]),
        ("Merk dir bitte, dass ich in Graz wohne.", ["ich in Graz wohne."]),
        ("Since I'm vegan, what can I order?", ["I'm vegan"]),
        ("Can you call me Ren from now on?", ["Call me Ren from now on"]),
        ("I live in Cork and work at Stripe.", ["I live in Cork", "I work at Stripe."]),
        ("I dislike virtual reality (VR) games.", ["I dislike virtual reality (VR) games."]),
        ("I have a son. He is allergic to nuts.", ["I have a son.", "My son is allergic to nuts."]),
        ("I moved from Lyon to Nantes.", ["I moved to Nantes."]),
    ],
)
def test_a_fact_is_cut_free_of_what_surrounds_it(text, facts):
    assert kept(text) == facts


@pytest.mark.parametrize(
    "text",
    [
        "Don't forget the semicolon.",
        "Do you remember that I live in Oslo?",
        "Question 3 about build caching in the monorepo and why it is slow?",
        "Just this once, answer in French.",
        "I'm a millionaire. Just kidding.",
        "Off the record, I'm diabetic.",
        "Imagine I'm a pilot. I live in Dubai.",
        "According to my horoscope I'm a natural leader.",
        "Build a timer page. Don't use any frameworks.",
        "Remember that my password is [redacted].",
        "I live in ████.",
    ],
)
def test_what_is_not_meant_to_last_is_left(text):
    assert kept(text) == []


def test_a_short_answer_takes_its_meaning_from_the_question():
    assert kept("Tartu.", previous="Which city do you live in?") == ["I live in Tartu"]
    assert kept("No.", previous="Are you a teacher?") == []
    assert kept("main.py", previous="Which file should I open?") == []


def test_a_role_play_lasts_until_it_is_ended_but_a_supposition_does_not():
    play = ["Pretend you're a waiter."]
    assert kept("I'm allergic to garlic.", earlier=play) == []
    assert kept("I'm allergic to garlic.", earlier=[*play, "OK, stop the game."]) != []
    assert kept("I'm allergic to garlic.", earlier=["Suppose x is 3."]) != []


def test_a_bare_correction_amends_what_was_just_said():
    assert kept("Sorry, I meant Trieste.", earlier=["I live in Turin."]) == ["I live in Trieste."]


def test_retractions_and_requests_to_forget_are_told_apart():
    found = find_statements("I no longer work at Acme. Forget the note about Hexmail.")
    assert [(one.action, one.text) for one in found] == [
        ("retract", "I no longer work at Acme."),
        ("forget", "Hexmail"),
    ]


def test_the_model_knows_a_lead_in_that_no_rule_names(model):
    assert kept("Someone on Reddit posted this\n\nI'm 19 and I live in Hull.") == []
    assert kept("Any dinner ideas?\n\nI live in Hull.") == ["I live in Hull."]


@pytest.mark.parametrize(
    "sentence",
    [
        "I keep my spices, tea and baking things in the hall cupboard.",
        "I store my photos and my tax records on an external drive.",
        "We spend our summers in Galicia with my parents and my two nieces every year.",
        "My laptop, which arrived in 2019, runs Fedora.",
        "I've got a bookshelf in my living room now that I've finished the renovation.",
    ],
)
def test_one_clause_of_flowing_prose_is_not_cut_into_fragments(model, sentence):
    lead = "Thanks, those are helpful suggestions and I will try a few of them over the weekend."
    assert kept(f"{lead} {sentence} What else would you suggest?") == [sentence]


def test_a_second_clause_is_a_fact_of_its_own(model):
    said = "I live in Ghent and my team uses Jira."
    assert kept(said) == ["I live in Ghent", "My team uses Jira."]


def test_a_question_that_ends_in_a_full_stop_is_cut_off(model):
    assert kept("I'm coeliac, which restaurants in Turin are safe.") == ["I'm coeliac"]


def test_without_the_model_an_unclear_case_is_doubtful(monkeypatch):
    monkeypatch.setattr(embedding, "default_embedder", lambda: None)
    assert [one.doubtful for one in find_statements("I find podcasts hard to follow.")] == [True]


def test_a_claim_in_the_third_person_can_last():
    assert is_lasting("Prefers metric units.")
    assert is_lasting("The user has two children.")
    assert not is_lasting("The user is tired right now.")


def test_a_fact_at_the_end_of_a_very_long_turn_is_found():
    assert kept("The fox ran over the hill. " * 2000 + "I live in Oslo.") == ["I live in Oslo."]


WORDS = """I my we live in Oslo not , . ? : " ( ) remember that forget actually now from to and but
    she it's always 请记住 \u200b - please""".split()  # noqa: SIM905


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*WORDS, "\n"]), max_size=14).map(" ".join))
def test_every_statement_has_words_and_a_place_in_its_turn(text):
    for one in find_statements(text, previous="Where do you live?"):
        assert 0 <= one.start < one.end <= len(text)
        assert one.text.strip()
