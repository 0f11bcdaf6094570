import pytest
from hypothesis import given
from hypothesis import strategies as st

from citemem.recall.entries import PASSAGE, passages
from citemem.recall.excerpts import excerpt
from citemem.text.terms import index_terms, located_terms, terms

pytestmark = pytest.mark.no_database


@pytest.mark.parametrize(
    ("asked", "written"),
    [
        ("painting", "She paints."),
        ("buy", "We bought it"),
        ("cafe zurich", "Café in ZÜRICH"),
        ("café", "cafe\u0301"),
        ("strasse lodz", "Straße, Łódź"),
        ("Mira", "Mira’s"),
        ("O'Brien", "Brien"),
        ("parse header", "parseHTTPHeader()"),
        ("parse_http_header", "parseHTTPHeader"),
        ("github", "GitHub"),
        ("東京", "私は東京に住んでいます"),
        ("猫", "我的猫叫小白"),
        ("서울", "저는 서울에서 살아요"),
        ("pnpm", "我们用pnpm管理"),
        ("ｐｎｐｍ", "pnpm"),
        ("हिन्दी", "मुझे हिन्दी पसंद है"),
    ],
)
def test_spellings_of_one_word_share_their_terms(asked, written):
    assert terms(asked)
    assert set(terms(asked)) <= set(terms(written))


def test_stop_words_and_marks_give_no_terms():
    assert terms('What is it? I don\'t... 🎉 "*" (AND) █████') == []


@given(st.text())
def test_a_term_is_one_token_to_any_database_and_has_a_place(text):
    found = terms(text)
    assert all(term and term.split() == [term] for term in found)
    assert all(c.isalnum() for term in found for c in term if c.isascii())
    assert {term for term, _ in located_terms(text)} == {*found, *index_terms(text)}


@given(st.lists(st.sampled_from(["word ", "end. ", "\n\n", "字" * 90, "x" * 700]), max_size=60))
def test_passages_cover_the_text_exactly(pieces):
    text = "".join(pieces)
    spans = list(passages(text))
    assert "".join(text[start:stop] for start, stop in spans) == text
    assert all(0 < stop - start <= PASSAGE for start, stop in spans)


def test_an_excerpt_shows_where_the_words_are():
    text = "filler " * 70 + "the\nred kites nested" + " filler" * 60
    shown, spans = excerpt(text, (0, len(text)), terms("kite nest"))
    assert [shown[start:stop] for start, stop in spans] == ["kites", "nested"]
    assert shown.startswith("…filler") and shown.endswith("filler…")
