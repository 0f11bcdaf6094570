import pytest
from scripted_model import Fault, Reply
from talking import facts, teach, texts

from citemem.actions.editing import remember
from citemem.erase.run import erase, plan
from citemem.errors import FrozenError, InputError, ModelError
from citemem.hosts.chat.commands import Commands
from citemem.hosts.chat.conversation import Conversation
from citemem.store.log import set_frozen
from citemem.transcript.turns import list_turns


@pytest.fixture
def chat(ws, scripted, monkeypatch):
    monkeypatch.setenv("CITEMEM_DREAM_ENABLED", "true")
    monkeypatch.setenv("CITEMEM_DREAM_MODEL", "none")
    monkeypatch.setenv("CITEMEM_COMPACTION_MODEL", "none")
    scripted.always("Noted.")
    return Conversation(ws.config, ws, memory=True)


@pytest.fixture
def type_(chat):
    return Commands(chat).handle


def ask(chat, text):
    pieces, notes = [], []
    chat.reply(text, pieces.append, notes.append)
    return "".join(pieces), notes


def test_both_sides_are_recorded_and_the_model_sees_memory(chat, ws, scripted):
    remember(ws, "I like green tea.")
    assert ask(chat, "What should I drink?")[0] == "Noted."
    assert [turn.text for turn in list_turns(ws.db)] == ["What should I drink?", "Noted."]
    assert "I like green tea." in scripted.requests[0].system


def test_the_models_memory_tool_is_gated_against_the_turn(chat, ws, scripted):
    calls = [("memory", {"action": "add", "text": t}) for t in ("Lives in Oslo.", "Owns a boat.")]
    scripted.then(Reply(calls=tuple(calls)), "Lovely city.")
    reply, notes = ask(chat, "I live in Oslo.")
    assert reply == "Lovely city."
    assert notes[0].startswith("Saved") and notes[1].startswith("Pending")
    assert facts(ws)[0].evidence[0].quote == "I live in Oslo."


def test_words_before_and_after_a_tool_call_do_not_run_together(chat, ws, scripted):
    scripted.then(Reply("Let me look.", calls=(("search", {"query": "bees"}),)), "Nothing.")
    ask(chat, "Do I keep bees?")
    assert list_turns(ws.db)[-1].text == "Let me look.\nNothing."


def test_after_compaction_a_summary_stands_in_for_the_turns(chat, type_, scripted):
    ask(chat, "Explain how the billing service retries failed payments.")
    type_("/flush")
    ask(chat, "Go on.")
    assert len(scripted.requests[-1].body["messages"]) == 4
    type_("/compact")
    ask(chat, "And then?")
    assert len(scripted.requests[-1].body["messages"]) == 2
    assert "billing service" in scripted.requests[-1].system


def test_what_is_erased_meanwhile_is_not_sent_again(chat, type_, ws, scripted):
    ask(chat, "I live in Tromsø.")
    type_("/dream")
    erase(ws, plan(ws, fact=1))
    ask(chat, "Hello?")
    assert "Tromsø" not in str(scripted.requests[-1].body)


def test_the_chat_stops_when_memory_is_frozen(chat, ws, scripted):
    set_frozen(ws, True)
    with pytest.raises(FrozenError):
        ask(chat, "Hello")
    assert scripted.requests == []


def test_a_provider_error_is_explained_and_the_chat_goes_on(chat, scripted):
    scripted.then(Fault(400))
    with pytest.raises(ModelError):
        ask(chat, "Hello")
    assert ask(chat, "Hello again")[0] == "Noted."


def test_a_model_that_takes_no_tools_still_gets_the_memory(chat, ws, scripted):
    remember(ws, "I like green tea.")
    scripted.then(Fault(400, "small:latest does not support tools"))
    reply, (note,) = ask(chat, "Hello")
    assert reply == "Noted." and "does not take tools" in note
    assert ask(chat, "Hello again") == ("Noted.", [])
    assert ["tools" in sent.body for sent in scripted.requests] == [True, False, False]
    for sent in scripted.requests[1:]:
        assert "I like green tea." in sent.system and "`memory` tool" not in sent.system
    assert [turn.text for turn in list_turns(ws.db)] == ["Hello", "Noted.", "Hello again", "Noted."]


def test_a_rejection_after_a_tool_call_does_not_start_the_reply_again(chat, scripted):
    scripted.then(Reply(calls=(("search", {"query": "bees"}),)), Fault(400, "Bad tool result."))
    with pytest.raises(ModelError, match="rejected"):
        ask(chat, "Do I keep bees?")
    assert len(scripted.requests) == 2


def test_remember_reviews_before_it_saves(type_, ws):
    assert "+- I like tea." in type_("/remember I like tea.").diff
    assert (type_("").text, texts(ws)) == ("Not saved.", [])
    assert type_("/remember").question
    type_("I like coffee.")
    assert (type_("y").text, texts(ws)) == ("Saved as #1.", ["I like coffee."])


def test_dream_restore_undoes_only_that_change(type_, ws):
    first = teach(ws, "I live in Oslo.").changes[0]
    teach(ws, "I love chess.")
    assert "+- I love chess." in type_("/dream-log").diff
    assert first in type_("/dream-restore").text
    type_(f"/dream-restore {first}")
    assert texts(ws) == ["I love chess."]


def test_a_rule_can_be_added_to_dreams_guidance(type_):
    type_("/dream-prompt add Never keep recipes.")
    assert "Never keep recipes." in type_("/dream-prompt").text


def test_memory_can_be_switched_off_and_on_in_the_chat(chat, type_, ws, scripted):
    remember(ws, "I like green tea.")
    type_("/memory off")
    ask(chat, "Off the books.")
    assert "green tea" not in scripted.requests[-1].system
    assert "tools" not in scripted.requests[-1].body
    type_("/memory on")
    ask(chat, "Back again.")
    assert [turn.text for turn in list_turns(ws.db)] == ["Back again.", "Noted."]


def test_a_chat_that_began_without_memory_offers_no_memory_commands(ws, scripted):
    commands = Commands(Conversation(ws.config, ws, memory=False))
    assert "/memory" not in commands.handle("/help").text
    with pytest.raises(InputError, match="began without memory"):
        commands.handle("/memory on")


def test_a_path_is_no_command(type_):
    assert type_("/etc/hosts is what?") is None


def test_a_temporary_chat_writes_no_byte(cli, home, scripted):
    scripted.always("Noted.")
    assert "Noted." in cli("chat", "--temporary", input="I live in Oslo.\n").output
    assert not home.exists()


def test_with_no_model_the_chat_says_how_to_set_one(cli):
    assert "citemem config set model" in cli("chat", status=1).output


def test_a_setting_that_switches_memory_off_holds_in_a_running_chat(chat, ws, cli):
    chat.reply("First.", print, print)
    cli("config", "set", "memory.enabled", "false")
    chat.reply("Second.", print, print)

    assert [turn.text for turn in list_turns(ws.db)] == ["First.", "Noted."]
