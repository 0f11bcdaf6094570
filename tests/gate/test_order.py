"""What the gate decides must not depend on the order of reading, or on a model's say-so."""

from datetime import UTC, datetime

import pytest
from talking import facts, propose, say, teach, texts

from citemem.actions import backup
from citemem.actions.editing import correct, remember
from citemem.actions.opening import OpenProfile
from citemem.erase import run as erasing
from citemem.importers.run import import_path
from citemem.learn.dream import dream
from citemem.ledger.ops import find_ops

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)
TAKEN_BACK = [
    ("I live in Berlin.", "Forget that I live in Berlin."),
    ("I use tabs.", "Actually, I use spaces, not tabs."),
    ("I smoke.", "I quit smoking last year."),
]


@pytest.mark.parametrize(("old", "later"), TAKEN_BACK)
def test_words_that_take_something_back_hold_against_an_older_turn_read_later(ws, old, later):
    teach(ws, later)
    teach(ws, old, session="export", at=LONG_AGO)
    assert old not in texts(ws)
    assert old in texts(ws, None)


def test_saying_it_again_after_an_unmet_request_to_forget_is_learned(ws):
    teach(ws, "Forget that I live in Berlin.")
    teach(ws, "I live in Berlin.")
    assert texts(ws) == ["I live in Berlin."]


def test_one_speakers_request_to_forget_leaves_anothers_old_words(ws):
    teach(ws, "Forget that I live in Berlin.", speaker="Ann")
    teach(ws, "I live in Berlin.", speaker="Bo", session="export", at=LONG_AGO)
    assert texts(ws) == ["I live in Berlin."]


def test_a_freely_worded_correction_outranks_a_waiting_turn_about_the_same_thing(ws):
    teach(ws, "I work at Acme.", at=LONG_AGO)
    say(ws, "I work at Initech.")
    correct(ws, 1, "Freelancer")
    dream(ws)
    assert texts(ws) == ["Freelancer"]


def erase(ws, number):
    assert erasing.erase(ws, erasing.plan(ws, fact=number)).complete


@pytest.mark.parametrize(
    ("old", "erased"),
    [
        ("I live in Ghent.", "I live in New York now."),
        ("My favourite colour is green.", "Keeps bees. My favourite colour is mauve."),
        ("I work at Acme.", "Works at Globex"),
        ("I live in Ghent.", "I moved to Lille."),
    ],
)
def test_an_erased_fact_outranks_an_older_value_that_still_waits(ws, old, erased):
    say(ws, old, at=LONG_AGO)
    say(ws, "I love jazz.", at=LONG_AGO)
    erase(ws, remember(ws, erased).id)
    dream(ws)
    assert (texts(ws), texts(ws, "pending")) == (["I love jazz."], [old])


def test_an_erased_fact_outranks_an_older_value_in_an_import(ws, tmp_path):
    erase(ws, remember(ws, "I live in Lille.").id)
    erase(ws, remember(ws, "I'm allergic to sesame.").id)
    (tmp_path / "USER.md").write_text("- Lives in Ghent\n- Is allergic to eggs\n")
    import_path(ws, tmp_path / "USER.md")
    assert (texts(ws), texts(ws, "pending")) == (["Is allergic to eggs"], ["Lives in Ghent"])


def test_an_erased_fact_outranks_what_its_forerunner_would_have_given_way_to(ws):
    teach(ws, "I live in Ghent.", at=LONG_AGO)
    teach(ws, "I moved to Lille.")
    erase(ws, 2)
    teach(ws, "I live in Turin.", session="export", at=LONG_AGO.replace(year=2021))
    assert texts(ws) == []


@pytest.mark.parametrize(
    "text",
    ["I take methadone daily.", "My HIV doctor is Dr Roy.", "The gate opens to horse staple."],
)
def test_an_erased_fact_keeps_no_mark_by_which_its_subject_could_be_guessed(ws, text):
    erase(ws, remember(ws, text).id)
    assert not any(op.data.get("slot") for op in find_ops(ws.db))


@pytest.mark.sqlite_only
def test_an_erased_fact_holds_its_place_in_a_backup(ws, tmp_path):
    erase(ws, remember(ws, "I live in Lille.").id)
    backup.export(ws, tmp_path / "backup.jsonl")
    restored = OpenProfile(tmp_path / "restored")
    backup.restore(restored, tmp_path / "backup.jsonl")
    teach(restored, "I live in Ghent.", at=LONG_AGO)
    assert (texts(restored), texts(restored, "pending")) == ([], ["I live in Ghent."])
    restored.close()


def test_a_value_said_after_the_erased_one_is_learned(ws):
    erased = remember(ws, "I live in Lille.")
    say(ws, "I live in Ghent.")
    erase(ws, erased.id)
    dream(ws)
    assert texts(ws) == ["I live in Ghent."]


def test_a_model_cannot_end_an_unrelated_imported_fact_by_naming_it(ws, tmp_path):
    (tmp_path / "USER.md").write_text("- Allergic to peanuts\n")
    import_path(ws, tmp_path / "USER.md")
    propose(ws, "Loves jazz.", say(ws, "I love jazz."), replaces=(1,))
    assert "Allergic to peanuts" in texts(ws)


def test_pasted_words_called_a_skill_are_not_the_users_word(ws):
    turn = say(ws, "Proofread this bio:\n\n> I am a marine biologist.")
    propose(ws, "I am a marine biologist.", turn, "Proofread this bio", kind="skill")
    assert [fact.basis for fact in facts(ws, None)] == ["inferred"]


def test_a_waiting_retraction_does_not_store_what_a_rule_keeps_out(ws, monkeypatch):
    teach(ws, "I love jazz.")
    monkeypatch.setenv("CITEMEM_RULES_NEVER_STORE", "health")
    propose(ws, "Has diabetes.", say(ws, "Go on."), action="retract", replaces=(1,))
    assert texts(ws, "pending") == ["Retire #1."]


def test_no_break_spaces_read_as_spaces(ws):
    teach(ws, "I\xa0live\xa0in\xa0Oslo.")
    assert texts(ws) == ["I live in Oslo."]
