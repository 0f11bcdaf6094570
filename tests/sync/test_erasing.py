"""An erasure reaches the folder and every computer, and nothing brings its words back."""

import pytest

from citemem.actions import editing, erasure, sync
from citemem.actions.delete_all import freeze_and_delete_all
from citemem.documents.sync import changing
from citemem.erase.clues import make_clues, open_clues
from citemem.errors import ConflictError
from citemem.gate.conflicts.subjects import subject_marks
from citemem.gate.findings import as_finding
from citemem.ledger.facts import find_facts
from citemem.sync.notices import notices
from citemem.transcript.summaries import add_summary

pytestmark = pytest.mark.sqlite_only

SECRET = "My cat is called Zyxwinkle."


def assert_gone(network, *words):
    network.settle()
    for computer in network.computers:
        assert computer.holds(*words) == [], computer.name


def test_a_clue_opens_only_with_its_words():
    made = make_clues([("Jo Zyxwinkle", "name"), ("4111 1111", "card"), ("王小明", "han")])
    assert "yxwinkle" not in str(made) + str([bytes.fromhex(c[3]) for c in made["clues"]])
    assert open_clues(made, ["Jo Zyxwinkl", "4111 1112", "王小"]) == []
    texts = ["Ask JO-ZYXWINKLE's vet.", "It is 41111111.", "我叫王小明。"]
    assert open_clues(made, texts) == ["name", "card", "han"]


def test_the_mark_of_an_erased_subject_reaches_every_computer(network, pair):
    desk, _ = pair
    fact = desk.remember("I live in Lille.")
    network.settle()
    desk.fetch().carried(erasure.erase, fact=fact.id)
    network.settle()
    for computer in (*pair, network.add("new")):
        [erased] = find_facts(computer.ws.db, status="erased")
        assert [erased.slot] == list(subject_marks("I live in Ghent."))


def test_it_cleans_the_folder_at_once_and_names_who_has_not_confirmed(network, pair):
    desk, laptop = pair
    laptop.learn(laptop.say(SECRET, session="about Zyxwinkle"))
    laptop.remember("I keep bees.", metadata={"pet": "Zyxwinkle", "app": "chat"})
    laptop.edit(lambda text: text + "- I swim on Fridays.\n")
    laptop.sync()
    report = desk.fetch().carried(erasure.erase, matching="Zyxwinkle")
    assert desk.holds("Zyxwinkle") == []
    assert (report.unconfirmed, report.nothing_left) == (("laptop",), False)
    assert "the computer laptop, until it has synced" in report.unreached
    assert_gone(network, "Zyxwinkle")
    assert sync.state(desk.ws).unconfirmed == ()
    new = network.add("new")
    network.settle()
    assert new.texts() == laptop.texts() == ["I keep bees.", "I swim on Fridays."]
    laptop.assert_sound()


@pytest.mark.parametrize("hears_first", [True, False])
def test_a_computer_that_was_offline_for_a_month_brings_nothing_back(network, pair, hears_first):
    desk, laptop = pair
    turn = desk.say(SECRET)
    fact = desk.learn(turn)
    network.settle()
    desk.carried(erasure.erase, fact=fact)
    network.wait(days=30)
    laptop.say("How is Zyxwinkle today?", session="later", role="assistant")
    laptop.edit(lambda text: text.replace("called", "named") + "- I swim on Fridays.\n")
    add_summary(laptop.ws, "Their pet's name came up.", laptop.now(), session_id=1, turns=(1, 1))
    if not hears_first:
        laptop.sync()
        desk.fetch().sync()
        assert desk.holds("Zyxwinkle", "name came up") == []
        assert desk.texts() == ["I swim on Fridays."]
    assert_gone(network, "Zyxwinkle", "name came up")
    assert desk.said()[-1] == "How is █████████ today?"
    laptop.say(SECRET, session="imported again", at=turn.at)
    assert laptop.holds("Zyxwinkle") == []


@pytest.mark.parametrize("hears_first", [True, False])
def test_a_name_goes_where_an_offline_computer_had_it_only_as_a_speaker(network, pair, hears_first):
    desk, laptop = pair
    desk.say(SECRET)
    desk.carried(erasure.erase, matching="Zyxwinkle")
    laptop.say("Hello.", speaker="Zyxwinkle", session="later")
    if hears_first:
        laptop.fetch()
    laptop.sync()
    desk.fetch().sync()
    assert desk.holds("Zyxwinkle") == []
    assert_gone(network, "Zyxwinkle")


def test_a_finding_goes_with_the_reply_that_said_it(network, pair):
    desk, laptop = pair
    text = "The build breaks when the cache is cold."
    desk.say(text, role="assistant")
    with changing(desk.ws, "agent", "memory tool") as draft:
        draft.new_fact(as_finding(desk.ws, text, ()).assertion._replace(session=1))
    network.settle()
    laptop.carried(erasure.erase, fact=laptop.number(text))
    assert_gone(network, "cache is cold")


def test_what_is_said_again_afterwards_stays(network, pair):
    desk, laptop = pair
    laptop.remember(SECRET)
    laptop.sync()
    desk.carried(erasure.erase, fact=desk.remember(SECRET).id)
    desk.remember(SECRET)
    desk.say(SECRET)
    network.settle()
    assert (laptop.texts(), laptop.said()) == ([SECRET], [SECRET])
    assert laptop.texts("erased") == ["", ""]
    assert desk.notices == laptop.notices == []


def test_a_session_goes_with_what_was_learned_from_it_elsewhere(network, pair):
    desk, laptop = pair
    turn = desk.say("We talked of my divorce.", session="private")
    desk.say("Keep this.")
    network.settle()
    desk.learn(turn, "The user's marriage has ended.")
    desk.sync()
    laptop.carried(erasure.erase, session="private")
    assert_gone(network, "divorce", "marriage")
    assert laptop.said()[-1] == "Keep this."


def test_a_computer_that_joins_later_keeps_what_it_heard_since(network):
    desk, new = network.add("desk"), network.add("new", join=False)
    new.say("Before: Zyxwinkle.")
    desk.say(SECRET)
    desk.carried(erasure.erase, matching="Zyxwinkle")
    new.say("After: Zyxwinkle.")
    new.fetch().join()
    network.settle()
    assert desk.said()[1:] == ["Before: █████████.", "After: Zyxwinkle."]


def test_an_erasure_from_before_joining_holds_against_an_older_copy(network):
    desk = network.add("desk", join=False)
    fact = desk.learn(desk.say(SECRET))
    desk.edit(lambda text: text + "- I swim on Fridays.\n")
    old = network.copy(desk, "old")
    erasure.erase(desk.ws, fact=fact)
    old.join(), desk.join()
    assert_gone(network, "Zyxwinkle")


def test_with_the_folder_away_the_report_says_so_and_the_next_sync_cleans_it(network, pair):
    desk, _ = pair
    fact = desk.remember(SECRET)
    network.settle()
    away = desk.folder.rename(desk.folder.with_name("away"))
    report = erasure.erase(desk.ws, fact=fact.id)
    assert "is not there" in report.unreached[0]
    assert report.unconfirmed == ("laptop",)
    away.rename(desk.folder)
    assert_gone(network, "Zyxwinkle")


def test_the_clues_go_once_they_are_old_and_confirmed(network, pair):
    desk, laptop = pair
    desk.carried(erasure.erase, fact=desk.remember(SECRET).id)
    network.wait(days=100)
    desk.sync()
    assert notices(desk.ws.db)[0].extra["words"]
    network.settle()
    assert not notices(laptop.ws.db)[0].extra["words"]
    assert [path for path in laptop.holds('"salt"') if path.endswith(".erasure")] == []


def test_deleting_everything_takes_what_that_computer_had(network, pair):
    desk, laptop = pair
    laptop.learn(laptop.say(SECRET, session="Zyxwinkle talk"))
    editing.remember(laptop.ws, "Answer briefly.", target="soul")
    network.settle()
    laptop.say("The desk never had this.", session="new")
    desk.carried(freeze_and_delete_all)
    assert desk.holds("Zyxwinkle") == []
    assert_gone(network, "Zyxwinkle")
    assert (laptop.texts(), desk.said()) == (["Answer briefly."], ["The desk never had this."])
    laptop.assert_sound()


def test_a_computer_that_was_emptied_after_leaving_cannot_empty_the_others(network, pair):
    desk, laptop = pair
    desk.remember("I keep bees.")
    network.settle()
    sync.leave(laptop.ws)
    freeze_and_delete_all(laptop.ws)
    with pytest.raises(ConflictError, match="profile delete"):
        laptop.join()
