import pytest
from hypothesis import given
from hypothesis import strategies as st

from citemem.erase.distinctive import build_sieve
from citemem.text.words import BLANK

pytestmark = pytest.mark.no_database


def sieve_for(fact):
    return build_sieve([fact], [], active=(), ended=(), talk=())[0]


@pytest.mark.parametrize(
    ("fact", "echo", "left"),
    [
        ("I'm allergic to peanuts.", "Got it, no PEANUT oil.", "Got it, no ██████ oil."),
        ("I hate my boss.", "You said you **hate** your boss.", "You said you **████** your ████."),
        ("My PIN is 4821.", "Try 4821, not 48213.", "Try ████, not 48213."),
        ("I live in Zürich.", "Zurich or Zu\u0308rich", "██████ or ███████"),
        ("I live in Zürich.", '{"city": "Z\\u00fcrich"}', '{"city": "███████████"}'),
        ("I take sertraline.", "https://x.test/sertraline50mg", "https://x.test/██████████50mg"),
        ("Я живу в Казани.", "В КАЗАНИ дождь.", "В ██████ дождь."),
        ("My phone is 07700 900123.", "Call 0770-090-0123.", "Call █████████████."),
        ("My passport is X4471902.", "That is X-447-1902.", "That is X-████████."),
        ("My aunt is Una.", "Say hi to Una.", "Say hi to ███."),
        ("我对花生过敏。", "你对花生过敏，明白了。", "你█████，明白了。"),
    ],
)
def test_an_echo_is_blanked(fact, echo, left):
    assert sieve_for(fact).blanked(echo) == left


@pytest.mark.parametrize(
    ("fact", "talk"),
    [
        ("I like to run in the morning.", "Would you like to run the tests?"),
        ("I live in Berlin.", "The site is live in production."),
        ("My sister Ann is 42.", "We are planning 42 new tests."),
        ("I moved to Oslo in 2019.", "It was released in 2019."),
        ("Ich wohne in Kassel.", "Ich habe eine Frage."),
        ("我对花生过敏。", "我对编程感兴趣。"),
        ("Ich wohne nicht in Kassel, weil es teuer ist.", "Ich gehe nicht, weil es laut ist."),
        ("Ζω στην Καλαμάτα.", "Πάω στην αγορά."),
        ("Je suis allergique aux noix.", "Je suis aux anges."),
        ("The launch is on 2026-03-04.", "20260304 is a build number."),
        ("I use C.", "I use C++."),
        ("Yes", "Yes, that works."),
    ],
)
def test_unrelated_talk_is_left(fact, talk):
    assert sieve_for(fact).blanked(talk) == talk


@given(st.text(max_size=40), st.text(max_size=40), st.text(max_size=40))
def test_blanking_keeps_the_length_and_leaves_no_copy(before, middle, after):
    fact = f"Quillfeather {middle} xylophone"
    text = f"{before} {fact} {after}"
    left = sieve_for(fact).blanked(text)
    assert len(left) == len(text)
    assert all(new in (old, BLANK) for old, new in zip(text, left, strict=True))
    assert "Quillfeather" not in left
    assert "xylophone" not in left
