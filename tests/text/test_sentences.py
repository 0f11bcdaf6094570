import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citemem.text.sentences import sentences

pytestmark = pytest.mark.no_database


@pytest.mark.parametrize(
    "parts",
    [
        ["I see Dr. Okafor at 9.30 a.m. on Mondays.", "She is great!", "Why?"],
        ["hi.", "i live in oslo.", "whats up"],
        ["I use Node.js 22.1, e.g. for example.com.", "I moved to the U.S.", "It was far."],
        ["I like J. K. Rowling, Le Guin etc. a lot."],
        ["I write C.", "I like it."],
        ['He asked "why?" and left.'],
    ],
)
def test_stops_end_sentences_but_abbreviations_and_numbers_do_not(parts):
    text = " ".join(parts)
    assert [text[a:b] for a, b in sentences(text)] == parts


def test_chinese_needs_no_spaces():
    assert sentences("我住在上海。你呢？好") == [(0, 6), (6, 9), (9, 10)]


def test_list_items_are_sentences_without_their_marks():
    text = "About me:\r\n- vegan\r\n2. two cats\r\n"
    assert [text[a:b] for a, b in sentences(text)] == ["About me:", "vegan", "two cats"]


def test_hard_wrapped_lines_are_joined():
    text = "I have worked for many years as a translator of technical manuals and\nlegal papers."
    assert sentences(text) == [(0, len(text))]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("ab I.?!。\n \"'"))
def test_sentences_are_ordered_and_lose_no_letter(text):
    spans = sentences(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())
