import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citemem.gate.conflicts.entries import without
from citemem.gate.conflicts.nearness import nearest, statement_spans, words
from citemem.gate.conflicts.relations import Relation, ending, says, says_the_same

pytestmark = pytest.mark.no_database

CROWD = json.loads((Path(__file__).parents[3] / "benchmarks/cases/crowd.json").read_text("utf-8"))


def test_news_does_not_end_the_fact_nearest_to_it():
    pairs = [max(nearest(news, fact) for fact in CROWD["facts"]) for news in CROWD["news"]]
    assert [pair for pair in pairs if ending(*pair[1:], is_news=True) is Relation.ENDS] == []


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("I went to Rome last summer.", "I went to Lisbon last summer."),
        ("My hobby is knitting.", "My hobby is birdwatching."),
        ("One of my favourite books is Dune.", "One of my favourite books is Emma."),
        ("I love thrillers and war novels.", "I love romances and war novels."),
        ("Surfing is just me.", "I'm passionate about surfing and design."),
        ("I've been doing a welding course.", "I did an evening course in pottery recently."),
    ],
)
def test_with_no_word_of_change_a_taste_or_an_event_ends_nothing(new, old):
    assert ending(new, old, is_news=False) is not Relation.ENDS


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("I have three kids.", "I have two kids."),
        ("I was born in 1988.", "I was born in 1987."),
        ("I hate olives.", "I love olives."),
        ("I really dislike hiking.", "I enjoy hiking in the mountains."),
        ("I prefer spaces.", "I prefer tabs."),
        ("We decided on MySQL for the database.", "We decided on Postgres for the database."),
        ("My job is senior site reliability engineer.", "My job is nurse."),
        ("I don't drink coffee.", "I drink coffee every morning."),
    ],
)
def test_with_no_word_of_change_another_value_or_the_opposite_ends_a_fact(new, old):
    assert ending(new, old, is_news=False) is Relation.ENDS


@pytest.mark.parametrize(
    ("new", "old", "relation"),
    [
        ("I prefer MySQL.", "I prefer Postgres.", Relation.MAY_END),
        ("I like long, detailed answers.", "I like short answers.", Relation.MAY_END),
        ("I prefer TypeScript.", "I prefer Postgres.", None),
        ("I am allergic to Rasuvobaba.", "I am allergic to Bababababa.", None),
        ("I like blues.", "I like jazz.", None),
    ],
)
def test_review_asks_about_a_taste_only_if_the_new_one_is_its_rival(new, old, relation):
    assert ending(new, old, is_news=False) is relation


def test_most_real_changes_end_their_fact():
    found = [ending(new, old, is_news=True) for new, old in CROWD["changes"].items()]
    assert found.count(Relation.ENDS) >= 0.85 * len(found)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Lives in Oslo.", "I live in Oslo"),
        ("I have a peanut allergy.", "I'm allergic to peanuts."),
        ("Prefers metric units.", "Always use metric units."),
    ],
)
def test_a_rewording_says_the_same(one, other):
    assert says_the_same(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("I love playing chess.", "Loves playing competitive chess."),
        ("I don't drink coffee.", "I drink coffee."),
        ("My sister lives in Oslo.", "I live in Oslo."),
        ("I prefer tabs over spaces.", "I prefer spaces over tabs."),
        ("The port is 8081.", "The port is 8082."),
    ],
)
def test_what_differs_is_not_said(one, other):
    assert not says(one, other)


@given(
    st.lists(st.sampled_from(["Keeps bees", "Is 1.8 m tall", "Knows Dr. Roy", "Café owner"]),
             min_size=2, unique=True),
    st.sampled_from([". ", "; ", "\n", ".\n- "]),
    st.data(),
)  # fmt: skip
def test_taking_out_a_statement_keeps_each_of_the_others(parts, link, data):
    entry = link.join(parts)
    gone = data.draw(st.integers(0, len(parts) - 1))
    rest = without(entry, [statement_spans(entry)[gone]])
    assert not words(parts.pop(gone)) & words(rest)
    assert [rest[a:b].rstrip(".") for a, b in statement_spans(rest)] == parts
