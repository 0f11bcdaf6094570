"""What a prompt is given of earlier conversations, by `context` and by a hook."""

import subprocess
import sys

import pytest

from citemem.actions.dream import dream
from citemem.actions.editing import correct, forget
from citemem.actions.erasure import erase
from citemem.ledger.ops import Citation
from citemem.recall import lexicon
from citemem.recall.context import assemble
from citemem.recall.index import catch_up, check, prepare_for_hooks
from citemem.recall.search import search
from citemem.recall.state import read_state, save_state
from citemem.store.workspace import Workspace


@pytest.fixture
def hook(home):
    def hook(prompt):
        with Workspace(home, light=True) as light:
            return assemble(light, prompt, session="now", standing=False).text

    return hook


@pytest.fixture
def cite(note):
    """Make a fact of a part of a turn."""

    def cite(turn, part, **traits):
        start = turn.text.index(part)
        evidence = [Citation(turn.id, start, start + len(part))]
        return note(part, "stated", evidence=evidence, **traits)

    return cite


@pytest.mark.parametrize(
    ("reason", "recalled"),
    [("doubtful", True), ("conflict", True), ("tombstone", False), ("scripted", False)],
)
def test_words_stay_recallable_while_a_proposal_waits(say, cite, hook, reason, recalled):
    said = "The gasket for the espresso machine turned out to be 58 mm."
    cite(say(said), said, pending=reason)
    assert (f"the user said: {said}" in hook("What size is the gasket?")) == recalled


def test_only_the_sentence_that_was_taken_back_is_cut(ws, say, cite, hook, words_only):
    turn = say("The kiln cracked. I live in Berlin. The glaze ran too.", "one")
    say("Hello to the capital where you are! Patch the kiln with mortar.", "one", "assistant")
    forget(ws, cite(turn, "live in Berlin"))
    given = hook("kiln cracked")
    assert "The kiln cracked. … The glaze ran too." in given and "mortar" in given
    assert "Berlin" not in given and "capital" not in given
    assert hook("Berlin") == ""
    hits = search(ws, "kiln cracked", for_prompt=True)
    assert "glaze" in hits[0].text and not any("Berlin" in hit.text for hit in hits)


def test_a_retelling_is_cut_unless_it_was_said_afterwards(ws, say, cite, hook, clock, words_only):
    fact = cite(say("I live in Berlin."), "I live in Berlin.")
    say("Berlin is my home.")
    correct(ws, fact, "I live in Izmir.")
    clock.advance(days=1)
    say("The conference is in Berlin.")
    assert "conference" in hook("Berlin") and "home" not in hook("Berlin")


def test_a_question_comes_with_its_answer(say, chatter, hook):
    say("Why is the invoice job so slow?", "old")
    say("Let me look at the plan.", "old", "assistant")
    say("Seq Scan on lines", "old", "tool")
    say("An index on customer_id was missing.", "old", "assistant")
    say("Thanks. Now rename the logo.", "old")
    say("Renamed it to mark.svg.", "old", "assistant")
    lines = hook("invoice job slow again").splitlines()
    asked = next(place for place, line in enumerate(lines) if "so slow?" in line)
    assert "customer_id was missing" in lines[asked + 1]


@pytest.mark.parametrize(
    ("ending", "then", "given"),
    [
        ("", "No, it is 9443.", False),
        (" Anything else?", "No, that's wrong.", False),
        ("", "That didn’t work", False),
        (" Shall I open it?", "No, leave it.", True),
        ("", "No worries. What is wrong with the logo?", True),
    ],
)
def test_an_answer_that_the_user_rejected_is_not_given(say, chatter, hook, ending, then, given):
    say("Which port does the staging gateway listen on?", "old")
    say(f"It listens on 8080, behind nginx.{ending}", "old", "assistant")
    say(then, "old")
    block = hook("staging gateway port")
    assert "Which port" in block and ("8080" in block) == given


def test_an_answer_does_not_bring_back_what_was_forgotten(ws, say, cite, chatter, hook):
    turn = say("I am allergic to peanuts. Which snack suits a long hike?", "old")
    say("Given the allergy, take dried mango.", "old", "assistant")
    forget(ws, cite(turn, "I am allergic to peanuts."))
    block = hook("snack for a long hike")
    assert "Which snack" in block and "the assistant said" not in block


@pytest.mark.parametrize("how", ["forget", "correct", "erase"])
def test_advice_goes_with_what_it_rests_on(ws, say, cite, chatter, hook, either_mode, how):
    allergy = "I am allergic to peanuts."
    turns = [say(f"{allergy} What should I pack for the hike?", "old")]
    say("Skip anything with nuts.", "old", "assistant")
    turns += [say(f"{allergy} Why is the invoice job so slow?", "older")]
    say("Got it. You need an index on customer_id.", "older", "assistant")
    for fact in [cite(turn, allergy) for turn in turns][: 1 if how == "erase" else 2]:
        if how == "erase":
            erase(ws, fact=fact)
        else:
            forget(ws, fact) if how == "forget" else correct(ws, fact, f"I eat {fact} things.")
    prepare_for_hooks(ws)
    hike, invoice = hook("What to pack for the hike?"), hook("invoice job slow again")
    assert "What should I pack" in hike and "nuts" not in hike
    assert "so slow?" in invoice and "customer_id" in invoice and "peanuts" not in invoice


def test_advice_that_only_addresses_the_user_stays(ws, say, cite, chatter, hook, model):
    name = "My name is Dana."
    fact = cite(say(f"{name} What is the best way to descale a kettle?", "old"), name)
    say("Hello Dana. Boil vinegar and water. Rinse your kettle twice.", "old", "assistant")
    forget(ws, fact)
    prepare_for_hooks(ws)
    block = hook("How to descale the kettle?")
    assert "vinegar" in block and "Rinse your kettle" in block and "Dana" not in block


def test_a_later_reply_loses_what_is_close_in_meaning(ws, say, cite, chatter, hook, model):
    fact = cite(say("I am allergic to peanuts.", "old"), "I am allergic to peanuts.")
    say("What should I pack for the hike?", "old")
    say("Skip anything with nuts. Bring a map and a raincoat.", "old", "assistant")
    forget(ws, fact)
    prepare_for_hooks(ws)
    block = hook("What to pack for the hike?")
    assert "raincoat" in block and "nuts" not in block


def test_facts_take_no_places_from_passages(say, note, hook):
    for number in range(10):
        note(f"Kiln {number} is for porcelain.")
        say(f"Kiln {number} cracked.")
    assert hook("kiln").count("cracked") == 10


def test_after_dream_a_hook_recalls_by_meaning(ws, say, chatter, hook, model):
    say("The puppy chewed through a charger, so which one fits this laptop?")
    assert hook("What did the dog bite?") == ""
    dream(ws)
    assert "puppy" in hook("What did the dog bite?")
    assert hook("Rebase this branch and squash the commits") == ""


@pytest.mark.sqlite_only
def test_meaning_needs_neither_numpy_nor_a_model(ws, say, model):
    say("The puppy chewed through a charger.")
    prepare_for_hooks(ws)
    program = """if True:
        import sys
        from citemem.recall.context import context
        from citemem.store.workspace import Workspace
        assert "puppy" in context(Workspace(light=True), "What did the dog bite?")
        assert not {"numpy", "onnxruntime", "tokenizers"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("content", [b"", b"cut short"])
def test_a_damaged_lexicon_leaves_the_words(ws, say, hook, model, monkeypatch, tmp_path, content):
    say("The kiln cracked.")
    catch_up(ws)
    (tmp_path / "table").write_bytes(content)
    monkeypatch.setattr(lexicon, "lexicon_path", lambda state: tmp_path / "table")
    assert "cracked" in hook("kiln")


def test_an_index_of_the_last_format_is_read_until_it_is_rebuilt(ws, say, hook, words_only):
    say("The kiln cracked.")
    catch_up(ws)
    with ws.db.transaction():
        save_state(ws, read_state(ws)._replace(format=1))
    assert "cracked" in hook("kiln")


@pytest.mark.parametrize("typed", ["C++", "c#", "C", "🎉", "🇵🇹", "👍", "notepad++"])
def test_symbols_are_found_as_typed(ws, say, either_mode, typed):
    said = ["I write C.", "C# at night", "On C++17", "Shipped 🎉", "In 🇵🇹", "Ok 👍🏽", "Notepad++"]
    for text in [*said, "A notepad", "In 🇵🇱"]:
        say(text)
    (first,) = search(ws, typed, limit=1)
    wanted = "I write C." if typed == "C" else next(s for s in said if typed.lower() in s.lower())
    assert first.text == wanted and first.highlights


def test_a_routine_order_recalls_nothing(ws, say, hook, either_mode):
    for number in range(25):
        say(f"Run the tests for step {number}.")
    say("The login test is flaky at midnight.")
    prepare_for_hooks(ws)
    assert hook("now run the tests") == ""
    assert "midnight" in hook("fix the flaky login test")


def test_a_fact_is_found_and_shown_with_its_heading(ws, note, words_only):
    note("Has a nut allergy.", topic="Schwester")
    assert [hit.text for hit in search(ws, "Schwester")] == ["Has a nut allergy."]
    assert search(ws, "allergy", for_prompt=True)[0].text == "Schwester: Has a nut allergy."
    assert check(ws) == []
