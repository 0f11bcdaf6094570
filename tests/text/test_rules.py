import pytest

from citemem.errors import InputError
from citemem.text.rules import broken_rule, without_forbidden

pytestmark = pytest.mark.no_database
ALL = ["health", "money", "people"]


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("I'm allergic to peanuts.", "health"),
        ("Takes metformin.", "health"),
        ("I earn £52,000.", "money"),
        ("My mortgage ends in 2031.", "money"),
        ("My sister lives in Porto.", "people"),
        ("Dana works at Globex.", "people"),
    ],
)
def test_a_category_stops_its_own_facts_only(text, category):
    assert category in broken_rule(text, [category], [])
    assert broken_rule(text, [other for other in ALL if other != category], []) is None


@pytest.mark.parametrize("text", ["I live in Oslo.", "My dog is called Rex.", "Use metric units."])
def test_other_facts_pass(text):
    assert broken_rule(text, ALL, []) is None


def test_the_users_pattern_ignores_case():
    assert broken_rule("I work on PROJECT falcon.", [], [r"project \w+"])


@pytest.mark.parametrize(("categories", "patterns"), [(["religion"], []), ([], ["("])])
def test_a_bad_rule_is_an_error_and_not_ignored(categories, patterns):
    with pytest.raises(InputError):
        broken_rule("I live in Oslo.", categories, patterns)


@pytest.mark.parametrize(
    "text",
    [
        "The button is disabled in April.",
        "Run the diagnostics, then echo $1.",
        "Follow my steps.",
        "Log the lithium-ion battery level.",
    ],
)
def test_talk_about_code_is_not_blanked(text):
    assert without_forbidden(text, ALL, []) == text


def test_a_pattern_blanks_every_sentence_that_it_touches():
    text = "One. The Night.\nJar is late. Two."
    assert without_forbidden(text, [], [r"night\W+jar"]) == "One. [redacted].\n[redacted]. Two."
