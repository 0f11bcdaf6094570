"""Ending a fact takes proof, and ends no more than the proof reaches."""

from datetime import UTC, datetime

import pytest
from talking import facts, propose, say, teach, texts

from citemem.actions import review
from citemem.actions.editing import remember
from citemem.actions.undo import undo
from citemem.gate.conflicts.entries import ended_parts, without
from citemem.importers.run import import_path
from citemem.learn.tool import agent_write
from citemem.ledger.changes import list_changes
from citemem.models import entailment

ENTRY = "The NAS is called attic. Backups run on Sunday at 02:00. The printer is upstairs."


def imported(ws, tmp_path, *entries):
    (tmp_path / "USER.md").write_text("".join(f"- {entry}\n" for entry in entries))
    import_path(ws, tmp_path / "USER.md")


@pytest.mark.parametrize(
    ("old", "new", "stored"),
    [
        ("I live in Berlin.", "I live in Izmir.", "I live in Izmir."),
        ("I use Vim.", "I switched from Vim to Helix.", "I switched to Helix."),
        ("Always use uv, not pip.", "We switched from uv to poetry.", "We switched to poetry."),
        (
            "My weekly review is on Monday at 9:00.",
            "Replace my old weekly review time with Friday at 16:00.",
            "My weekly review is on Friday at 16:00.",
        ),
        ("I live in Turin.", "Sorry, I meant Trieste.", "I live in Trieste."),
        ("I work at Initech.", "Update: I'm at Globex now", "I'm at Globex now"),
        (
            "My phone number is 0171 555 0199.",
            "My phone number is 0160 555 0123.",
            "My phone number is 0160 555 0123.",
        ),
    ],
)
def test_a_change_takes_the_old_facts_place_without_its_value(ws, old, new, stored):
    teach(ws, old)
    teach(ws, new)
    assert (texts(ws), texts(ws, "superseded")) == ([stored], [old])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I use the same laptop for everything.", "My bad, I am using a 5 volt adapter."),
        ("I'm allergic to shellfish.", "I'm allergic to penicillin."),
        ("I live in Oslo.", "My brother moved to Porto."),
        ("I use Linux at home.", "I use Windows at work now."),
        ("I play the cello.", "I've started playing the piano."),
    ],
)
def test_what_can_be_true_together_ends_nothing(ws, old, new):
    teach(ws, f"Remember: {old}")
    teach(ws, new)
    assert old in texts(ws)
    assert not [fact for fact in facts(ws, "pending") if fact.replaces]


def test_a_bare_amendment_reaches_no_further_back_than_the_last_turn(ws):
    teach(ws, "I live in Turin.")
    teach(ws, "What is the weather in Trento?")
    teach(ws, "Sorry, I meant Trieste.")
    assert texts(ws, None) == ["I live in Turin."]


def test_news_of_a_colleague_ends_the_old_assignment(ws):
    teach(ws, "My colleague Dana works on the billing team.")
    teach(ws, "Dana has been reassigned to the search team.")
    assert not any("billing" in text for text in texts(ws))


def test_a_fragment_never_replaces_its_sentence(ws):
    whole = "Prices are always integer cents, never floats."
    agent_write(ws, "add", text=whole)
    teach(ws, "Correction: never floats.")
    assert whole in texts(ws)


@pytest.mark.parametrize(
    ("entry", "news", "rest"),
    [
        (
            "Lives in Ghent. Allergic to sesame. Has two daughters.",
            "I moved to Lille.",
            "Allergic to sesame. Has two daughters.",
        ),
        ("Lives in Ghent; allergic to sesame", "I moved to Lille.", "Allergic to sesame"),
        ("I live in Cork and work at Stripe.", "I moved to Galway.", "I work at Stripe."),
        ("I like jazz and techno.", "I don't like techno anymore.", "I like jazz."),
        (
            "Lives in Ghent, keeps bees, has two sons",
            "I moved to Lille.",
            "Keeps bees, has two sons",
        ),
        ("Allergic to soy and eggs.", "I'm no longer allergic to soy.", "Allergic to eggs."),
        (
            "The API is on port 8000 and requires a token.",
            "The API is on port 9000 now.",
            "The API requires a token.",
        ),
        ("Has asthma. Keeps bees.", "Forget that I have asthma.", "Keeps bees."),
    ],
)
def test_changing_one_statement_of_an_entry_keeps_the_others(ws, tmp_path, entry, news, rest):
    imported(ws, tmp_path, entry)
    teach(ws, news)
    assert rest in texts(ws)
    assert entry not in texts(ws)
    undo(ws, list_changes(ws.db)[-1].id)
    assert texts(ws) == [entry]


@pytest.mark.no_database
@pytest.mark.parametrize(
    ("entry", "news", "rest"),
    [
        (
            "My dad lives in Leeds and has a bad knee",
            "My dad moved to Hull",
            "My dad has a bad knee",
        ),
        ("My aunts live in Pula and keep goats", "My aunts moved to Rijeka", "My aunts keep goats"),
        ("I live in Graz and have two cats", "I moved to Linz", "I have two cats"),
        (
            "The worker runs on Heroku and is restarted by cron",
            "The worker now runs on Fly",
            "The worker is restarted by cron",
        ),
        (
            "Our sales reports go out on Monday and need two approvals",
            "Our sales reports now go out on Friday",
            "Our sales reports need two approvals",
        ),
        ("My team uses Jira and sticky notes", "My team dropped Jira", "My team uses sticky notes"),
        ("I like cats and dogs a lot", "I don't like cats anymore", "I like dogs a lot"),
        ("I have a cat and a dog", "I no longer have a cat", "I have a dog"),
        ("I live in Cork and coach rugby", "I moved to Galway", "I coach rugby"),
        ("I drink tea and oat milk", "I don't drink tea any more", "I drink oat milk"),
        ("I play tennis and swim", "I quit tennis", "I swim"),
    ],
)
def test_what_stays_of_a_sentence_keeps_its_subject(entry, news, rest):
    assert without(entry, ended_parts(news, entry)) == rest


def test_a_bare_whereabouts_waits_for_review_and_ends_nothing(ws):
    teach(ws, "I live in Oslo.")
    teach(ws, "I'm in Bergen now.")
    teach(ws, "Just landed. I'm at Stansted now.")
    assert texts(ws) == ["I live in Oslo."]
    review.apply(ws, [facts(ws, "pending")[0].id])
    assert texts(ws) == ["I'm in Bergen now."]


def test_the_others_are_kept_through_review_too(ws):
    remember(ws, "I live in Ghent. I am allergic to sesame.")
    teach(ws, "I live in Lille.")
    review.apply(ws, [fact.id for fact in facts(ws, "pending")])
    assert sorted(texts(ws)) == ["I am allergic to sesame.", "I live in Lille."]


def test_an_import_loses_only_the_statement_that_is_out_of_date(ws, tmp_path):
    teach(ws, "I live in Lille.")
    imported(ws, tmp_path, "Lives in Ghent. Allergic to sesame.")
    assert texts(ws) == ["I live in Lille.", "Allergic to sesame."]


def test_the_entries_of_one_import_stand_together(ws, tmp_path):
    entries = ["The staging server is on port 8081.", "The metrics server is on port 9090."]
    imported(ws, tmp_path, *entries)
    assert texts(ws) == entries


@pytest.mark.parametrize("old", ["Sunday at 02:00", "#1"])
def test_an_agent_replaces_one_statement(ws, old):
    agent_write(ws, "add", text=ENTRY, target="memory")
    agent_write(ws, "replace", old=old, text="Backups run on Monday at 03:00.")
    rest = "The NAS is called attic. The printer is upstairs."
    assert texts(ws) == ["Backups run on Monday at 03:00.", rest]


def test_a_bare_value_from_an_agent_is_put_into_its_statement(ws):
    agent_write(ws, "add", text=ENTRY, target="memory")
    agent_write(ws, "replace", old="Sunday at 02:00", text="Monday at 03:00")
    assert texts(ws)[0] == "Backups run on Monday at 03:00."


def test_an_agent_that_rewrites_a_whole_entry_leaves_no_copy(ws):
    agent_write(ws, "add", text=ENTRY, target="memory")
    agent_write(ws, "replace", old="Sunday", text=ENTRY.replace("Sunday", "Monday"))
    assert texts(ws) == [ENTRY.replace("Sunday", "Monday")]


def test_an_agent_removes_the_statement_that_it_quotes_or_the_entry_that_it_numbers(ws):
    agent_write(ws, "add", text=ENTRY, target="memory")
    assert "#2" in agent_write(ws, "remove", old="printer").message
    assert texts(ws) == ["The NAS is called attic. Backups run on Sunday at 02:00."]
    agent_write(ws, "remove", old="#2")
    assert texts(ws) == []


def test_when_unsure_both_stay_and_review_asks(ws):
    teach(ws, "I love jazz.")
    turn = say(ws, "I love opera.")
    propose(ws, turn.text, turn, replaces=(1,))
    assert texts(ws) == ["I love jazz.", "I love opera."]
    [asked] = facts(ws, "pending")
    assert (asked.reason, asked.replaces) == ("conflict", (1,))
    review.apply(ws, [asked.id])
    assert texts(ws) == ["I love opera."]


def test_without_the_model_nothing_ends_on_a_guess(ws, monkeypatch):
    monkeypatch.setattr(entailment, "entailment_model", lambda: None)
    agent_write(ws, "add", text="Lives in Oslo.")
    agent_write(ws, "add", text="Lives in Bergen.")
    assert texts(ws) == ["Lives in Oslo.", "Lives in Bergen."]


def test_an_older_turn_read_later_is_history(ws):
    teach(ws, "I moved to Lille.")
    teach(ws, "I live in Ghent.", session="export", at=datetime(2020, 1, 1, tzinfo=UTC))
    assert (texts(ws), texts(ws, "superseded")) == (["I moved to Lille."], ["I live in Ghent."])
