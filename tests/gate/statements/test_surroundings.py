import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citemem.gate.statements.surroundings import Surroundings
from citemem.models import embedding
from citemem.text.sentences import sentences

pytestmark = pytest.mark.no_database


@pytest.fixture(autouse=True, scope="module")
def _model():
    if embedding.default_embedder() is None:
        pytest.skip("needs the default embedding model")


def tags(text, words):
    start = text.index(words)
    return Surroundings(text, sentences(text)).tags(start, start + len(words))


def test_an_aside_lasts_and_the_request_around_it_does_not():
    text = "Suggest a route for Sunday, I have a bad knee, and keep it short."
    assert tags(text, "I have a bad knee").lasting > 0.5 > tags(text, "Suggest a route").lasting


def test_the_same_words_are_handed_over_only_after_a_lead_that_says_so():
    words = "I run a bakery in Graz."
    assert tags(f"Translate this into Danish: {words}", words).handed_over > 0.5
    assert tags(f"Some background first: {words}", words).handed_over < 0.5


def test_nothing_is_tagged_in_another_script_or_without_the_model(monkeypatch):
    assert tags("Я живу в Казани.", "живу") is None
    monkeypatch.setattr(embedding, "default_embedder", lambda: None)
    assert tags("I keep bees.", "bees") is None


@settings(max_examples=10, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(["I keep bees.", "Why?", "\n", "so it goes,"]), min_size=1),
    st.integers(1, 12),
)
def test_every_word_is_tagged_however_the_turn_falls_into_windows(parts, repeats):
    text = " ".join(["Hello.", *parts[:10] * repeats])
    tagged = Surroundings(text, sentences(text)).words(0, len(text))
    assert [start for start, _ in tagged] == [word.start() for word in re.finditer(r"\w+", text)]
