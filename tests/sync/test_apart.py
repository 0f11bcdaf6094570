"""Dream weighs the facts that two computers learned before they had synced."""

import pytest
from sync.network import Network

from citemem.actions import editing, review, undo
from citemem.learn import apart
from citemem.learn.dream import dream
from citemem.ledger.changes import list_changes

pytestmark = pytest.mark.sqlite_only

LYON, PORTO, BEES = "I live in Lyon.", "I moved to Porto.", "I keep bees."


@pytest.fixture
def network(tmp_path):
    """Unlike the other tests of syncing, these need the models."""
    made = Network(tmp_path / "computers")
    yield made
    made.close()


def tell(computer, *texts):
    for text in texts:
        computer.say(text, session=computer.name)
    dream(computer.ws)
    computer.network.wait(days=60)


def changes(computer, cause="facts from two computers"):
    return [change for change in list_changes(computer.ws.db) if change.cause == cause]


@pytest.mark.parametrize("dreamers", [[0], [1], [0, 1]])
def test_the_later_fact_stands_whoever_dreams_and_one_undo_brings_back_the_other(
    network, pair, dreamers
):
    desk, laptop = pair
    tell(desk, LYON, BEES)
    tell(laptop, PORTO)
    network.settle()
    for each in dreamers:
        dream(pair[each].ws)
    network.settle()
    assert (desk.texts(), desk.texts("superseded")) == ([BEES, PORTO], [LYON])
    assert "was said later" in pair[dreamers[0]].notices[-1]
    undo.undo(desk.ws, changes(desk)[-1].id)
    for _ in range(2):
        network.settle()
        for computer in pair:
            dream(computer.ws)
    assert (laptop.texts(), laptop.texts("pending")) == ([BEES, LYON, PORTO], [])
    laptop.assert_sound()


def test_news_that_replaced_a_fact_at_home_ends_no_lesser_match_elsewhere(network, pair):
    desk, laptop = pair
    tell(desk, "I drive a Volvo.")
    network.settle()
    tell(desk, "I ride a Brompton.")
    tell(laptop, "I drive a Fiat now.")
    network.settle()
    dream(desk.ws)
    assert desk.texts() == ["I drive a Fiat now.", "I ride a Brompton."]
    assert desk.texts("pending") == []


def test_undoing_the_later_fact_brings_back_the_earlier(network, pair):
    desk, laptop = pair
    tell(desk, LYON)
    tell(laptop, PORTO)
    network.settle()
    dream(desk.ws)
    undo.undo(desk.ws, changes(desk, "dream 1")[-1].id)
    assert desk.texts() == [LYON]
    undo.redo(desk.ws)
    assert desk.texts() == [PORTO]


@pytest.mark.parametrize("how", ["pinned", "written"])
def test_what_only_a_person_may_end_is_asked_about_once(network, pair, how):
    desk, laptop = pair
    editing.set_level(desk.ws, desk.remember(LYON).id, "seared" if how == "pinned" else "normal")
    tell(laptop, PORTO) if how == "pinned" else laptop.remember(PORTO)
    network.settle()
    for computer in pair:
        dream(computer.ws)
    network.settle()
    (request,) = review.pending(laptop.ws)
    assert (request.reason, request.replaces) == ("apart", (laptop.number(LYON),))
    review.apply(laptop.ws, [request.id])
    network.settle()
    assert (desk.texts(), desk.texts("pending")) == ([PORTO], [])


def test_a_question_that_was_answered_is_not_asked_by_the_other_computer(network, pair):
    desk, laptop = pair
    desk.remember(LYON)
    laptop.remember(PORTO)
    network.wait(days=1)
    laptop.remember("I live in Porto.")
    network.settle()
    dream(desk.ws)
    review.discard(desk.ws, [review.pending(desk.ws)[0].id])
    network.settle()
    dream(laptop.ws)
    assert (laptop.texts(), laptop.texts("pending")) == ([LYON, "I live in Porto.", PORTO], [])


def test_facts_that_one_computer_had_together_are_not_weighed_again(network, pair, monkeypatch):
    desk, laptop = pair
    desk.remember(LYON)
    network.settle()
    laptop.remember(PORTO)
    network.add("new")
    network.settle()
    monkeypatch.setattr(apart, "Neighbours", None)
    for computer in network.computers:
        dream(computer.ws)
        assert (computer.texts(), computer.texts("pending")) == ([LYON, PORTO], [])
        assert not apart.has_arrivals(computer.ws.db)
