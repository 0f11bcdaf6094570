import pytest

from citemem.gate.statements.find import find_statements
from citemem.gate.statements.relate import keys, relate, replacement_text, similar, slot
from citemem.gate.statements.types import Relation, Slot, Statement

pytestmark = pytest.mark.no_database


def said(text):
    return next(iter(find_statements(text)), Statement(0, len(text), text))


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("The user lives in Oslo.", Slot("home", "oslo")),
        ("My brother lives in Porto.", Slot("brother's home", "porto")),
        ("Since May I work at Northwind as a lead.", Slot("employer", "northwind")),
        ("My favorite color is teal.", Slot("favourite color", "teal")),
        ("I don't live in Oslo.", None),
        ("I live in a small flat.", None),
        ("My job is exhausting.", None),
        ("I moved to Linux.", None),
    ],
)
def test_only_single_valued_things_fill_a_slot(text, filled):
    assert slot(text) == filled


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Lives in Oslo.", "I live in Oslo"),
        ("I love hiking.", "I really enjoy hiking!"),
        ("Prefers metric units.", "Always use metric units."),
        ("I have a peanut allergy.", "I'm allergic to peanuts."),
    ],
)
def test_a_paraphrase_is_the_same(old, new):
    assert relate(said(new), old) is Relation.SAME
    assert keys(new) & keys(old)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I live in Berlin.", "I live in Izmir."),
        ("I love coffee.", "I hate coffee."),
        ("I prefer tabs over spaces.", "I prefer spaces over tabs."),
        ("I use Vim.", "I switched from Vim to Helix."),
        ("Always answer in German.", "From now on, answer in Dutch."),
        ("I work at Acme as a tester.", "I left Acme."),
        ("I live in Perth.", "Forget where I live."),
    ],
)
def test_a_change_replaces(old, new):
    assert relate(said(new), old) is Relation.REPLACES


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I'm allergic to shellfish.", "I'm allergic to penicillin."),
        ("I live in Oslo.", "My brother lives in Porto."),
        ("I love tea.", "I love coffee."),
        ("I use Linux at home.", "I use Windows at work."),
        ("I live in Berlin.", "I no longer like Berlin."),
        ("I love Python.", "The Python script no longer works."),
        ("I have a dog.", "I left the dog at home."),
        ("We use Postgres for billing.", "Now add an index for billing in Postgres."),
    ],
)
def test_what_can_be_true_together_is_unrelated(old, new):
    assert relate(said(new), old) is Relation.UNRELATED


def test_a_bare_value_is_put_into_the_fact_that_it_corrects():
    statement = said("Correction: it's on Thursday, not Tuesday.")
    assert replacement_text(statement, "My lesson is on Tuesday.") == "My lesson is on Thursday."


def test_a_rewording_is_similar_and_another_matter_is_not():
    assert similar("I am evaluating Hexmail.", "Is evaluating Hexmail for the team.")
    assert not similar("I am allergic to nuts.", "I am allergic to penicillin.")
