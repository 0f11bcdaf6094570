import pytest
from talking import facts, teach, texts

from citemem.actions import review
from citemem.actions.editing import correct, forget, remember, retellings_found
from citemem.actions.undo import undo
from citemem.recall.context import context


@pytest.fixture
def retold(ws):
    for text in (
        "I live in Berlin.",
        "The user is based in Berlin. Allergic to sesame.",
        "My sister lives in Berlin.",
    ):
        remember(ws, text)


def shown(ws):
    """Through both halves of a prompt."""
    return context(ws) + context(ws, "Is the user based in Berlin?", max_tokens=130)


def test_a_retelling_is_named_and_stays_out_of_prompts(ws, retold):
    change = forget(ws, 1)
    assert [fact.id for fact in retellings_found(ws, change)] == [2]
    assert "based in Berlin" not in shown(ws)
    assert "sesame" in shown(ws)
    assert "My sister lives in Berlin." in shown(ws)
    undo(ws, change.id)
    assert "based in Berlin" in shown(ws)


def test_review_forgets_a_retelling_and_keeps_the_rest_of_its_entry(ws, retold):
    correct(ws, 1, "I live in Rome.")
    review.apply(ws, [fact.id for fact in facts(ws, "pending")])
    assert texts(ws) == ["My sister lives in Berlin.", "I live in Rome.", "Allergic to sesame."]


def test_a_retelling_that_the_user_keeps_is_shown_again(ws, retold):
    forget(ws, 1)
    review.discard(ws, [fact.id for fact in facts(ws, "pending")])
    assert "based in Berlin" in shown(ws)


def test_a_correction_that_only_adds_holds_nothing_back(ws, retold):
    correct(ws, 1, "I live in Berlin, near the zoo.")
    assert facts(ws, "pending") == []


def test_asking_to_forget_reaches_every_wording(ws, retold):
    teach(ws, "Forget that I live in Berlin.")
    assert texts(ws) == ["My sister lives in Berlin.", "Allergic to sesame."]


def test_the_command_names_them(cli):
    cli("remember", "I am vegetarian.")
    cli("remember", "The user is a vegetarian.")
    assert "The user is a vegetarian." in cli("forget", 1).output
    assert "vegetarian" not in cli("context").output
