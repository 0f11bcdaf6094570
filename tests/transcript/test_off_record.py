import json

import pytest
from talking import say, teach, texts

from citemem.actions.delete_all import freeze_and_delete_all
from citemem.actions.opening import OpenProfile
from citemem.documents.sync import sync
from citemem.learn.background import run_due
from citemem.learn.dream import dream
from citemem.learn.tool import agent_write
from citemem.recall.context import context
from citemem.recall.search import search
from citemem.transcript import spool
from citemem.transcript.off_record import HASHES, standing
from citemem.transcript.private_words import KEY_FILE, PrivateWords
from citemem.transcript.sessions import Session, open_session
from citemem.transcript.summaries import add_summary
from citemem.transcript.turns import Incoming, append, list_turns

EXCHANGES = {
    "this": ["Off the record, I take lithium.", "Lithium needs blood tests."],
    "tags": ["<private>I take lithium.</private>", "Lithium needs blood tests."],
    "next": ["Can I tell you something off the record?", "Yes.", "I take lithium.", "Lithium, OK."],
}


def stored(ws):
    return [turn.text for turn in list_turns(ws.db)]


def conversation(lines):
    return [(("user", "assistant")[index % 2], text) for index, text in enumerate(lines)]


def talk(ws, *lines):
    for role, text in conversation(lines):
        say(ws, text, role=role)


def on_disk(home):
    files = (file for file in home.rglob("*") if file.is_file())
    return [file.name for file in files if b"lithium" in file.read_bytes().lower()]


def saved(tmp_path, lines):
    turns = ({"role": role, "text": text, "session": "chat"} for role, text in conversation(lines))
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, turns)))
    return tmp_path / "chat.jsonl"


@pytest.fixture(autouse=True)
def words_alone(home, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")


@pytest.fixture
def rules(monkeypatch):
    monkeypatch.setenv("CITEMEM_RULES_NEVER_STORE", '["health"]')
    monkeypatch.setenv("CITEMEM_RULES_PATTERNS", '["project nightjar"]')


@pytest.mark.parametrize("way", ["record", "spool", "import"])
@pytest.mark.parametrize("private", EXCHANGES.values(), ids=EXCHANGES)
def test_a_private_exchange_never_reaches_the_disk(ws, memory, home, tmp_path, way, private):
    lines = ["Hello.", "Hi.", *private, "I keep bees.", "Lovely."]
    if way == "record":
        talk(ws, *lines)
    elif way == "import":
        assert memory.import_path(saved(tmp_path, lines)).turns_private == len(private)
    else:
        for role, text in conversation(lines):
            spool.keep(ws.folder, spool.Held(None, "chat", role, text, ws.clock().isoformat()))
        assert not on_disk(home)
        spool.drain(ws)
    assert stored(ws) == ["Hello.", "Hi.", "I keep bees.", "Lovely."]
    assert not on_disk(home)


def deliver(way, lines, ws, memory, tmp_path):
    if way == "record":
        talk(ws, *lines)
    elif way == "import":
        memory.import_path(saved(tmp_path, lines))
    else:
        for role, text in conversation(lines):
            spool.keep(ws.folder, spool.Held(None, "chat", role, text, ws.clock().isoformat()), ws)


@pytest.mark.parametrize("way", ["record", "spool", "import"])
@pytest.mark.parametrize("private", EXCHANGES.values(), ids=EXCHANGES)
def test_later_replies_lose_what_repeats_private_words(ws, memory, home, tmp_path, way, private):
    reply = "Take a hat. LITHIUM makes you thirsty. It also tires you.\nKeep a record of the route."
    lines = ["Hello.", "Hi.", *private, "Plan my hike.", reply]
    deliver(way, lines, ws, memory, tmp_path)
    assert not on_disk(home)
    spool.drain(ws)
    assert stored(ws)[-1] == "Take a hat. [redacted].\nKeep a record of the route."
    assert memory.import_path(saved(tmp_path, lines)).turns_added == 0
    say(ws, "grep lithium notes.txt", role="tool")
    say(ws, "<system-reminder>Takes lithium.</system-reminder>Go on.")
    assert not on_disk(home)
    assert say(ws, "Lithium is a metal.", role="assistant", session="other").text.startswith("Lith")


@pytest.mark.parametrize(
    ("private", "repeats", "other"),
    [
        ("Off the record, I lost my job.", "As your job is lost, wait.", "The cron job ran."),
        ("Ask <private>John</private> first.", "I wrote to John.", "I wrote first."),
        ("They offer <private>142,500</private>.", "Ask for $142500.", "Line 142 is long."),
        ("Merk dir das nicht: ich bin schwanger.", "Du bist schwanger.", "Das ist nicht gut."),
        ("不要记住这个：我有糖尿病。", "糖尿病要少吃糖。", "这个我可以做。"),
    ],
)
def test_everyday_words_count_only_together(ws, private, repeats, other):
    talk(ws, private, "OK.", "Go on.", f"{repeats}\n{other}")
    assert stored(ws)[-1] == f"[redacted].\n{other}"


@pytest.mark.parametrize("way", ["record", "import"])
def test_words_put_off_the_record_afterwards_are_not_stored_again(ws, memory, tmp_path, way):
    lines = [
        "I take lithium.",
        "OK.",
        "That was off the record.",
        "OK.",
        "Hm.",
        "And lithium?",
    ]
    deliver(way, lines, ws, memory, tmp_path)
    assert stored(ws)[-1] == "[redacted]."


def test_a_file_that_carries_a_conversation_on_follows_its_private_words(ws, memory, tmp_path):
    talk(ws, "Hello.", "Hi.", *EXCHANGES["this"])
    memory.import_path(saved(tmp_path, ["Plan my hike.", "Go north. Pack the lithium."]))
    assert stored(ws)[-1] == "Go north. [redacted]."


@pytest.mark.parametrize("way", ["record", "import"])
def test_words_that_are_also_on_the_record_do_not_cost_the_reply(ws, memory, tmp_path, way):
    lines = ["Why does the deploy script fail for Priya?", "It reads the wrong variable."]
    lines += [
        "Off the record, I broke the deploy script, as Priya knows. I have a hangover.",
        "OK.",
    ]
    kept = ["I fixed the deploy script.", "Water helps a hangover."]
    cut = ["You broke it.", "Priya will keep quiet.", "Your hangover will pass."]
    lines += ["Fix it. What helps a hangover?", "\n".join(kept + cut)]
    deliver(way, lines, ws, memory, tmp_path)
    assert stored(ws)[-1].splitlines() == kept + ["[redacted]."] * len(cut)


def test_words_that_were_withdrawn_are_not_on_the_record(ws):
    talk(ws, "I take lithium.", "OK.", "That was off the record.", "OK.")
    talk(ws, "Off the record, lithium tires me.", "OK.", "Go on.", "Lithium is a salt.")
    assert stored(ws)[-1] == "[redacted]."


def test_another_server_neither_loses_replies_nor_stores_echoes(one_database, ws, clock, tmp_path):
    talk(ws, *EXCHANGES["this"])
    with OpenProfile(tmp_path / "server", clock=clock) as other:
        talk(other, "Plan my hike.", "Go north. Pack the lithium.")
    assert stored(ws) == ["Plan my hike.", "Go north. [redacted]."]


def test_a_restart_neither_loses_replies_nor_stores_echoes(ws, home, clock, tmp_path, monkeypatch):
    talk(ws, *EXCHANGES["this"])
    for variable in ("XDG_RUNTIME_DIR", "TMPDIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    with OpenProfile(home, clock=clock) as later:
        talk(later, "Plan my hike.", "Go north. Pack the lithium.")
    assert stored(ws) == ["Plan my hike.", "Go north. [redacted]."]


@pytest.mark.sqlite_only
def test_the_database_alone_cannot_test_a_guess(ws, home):
    talk(ws, *EXCHANGES["this"])
    hashes = standing(ws, None, "chat").hashes
    assert PrivateWords(ws.config, "chat").digest("lithium") in hashes
    (home / KEY_FILE).unlink()
    assert PrivateWords(ws.config, "chat").digest("lithium") not in hashes


@pytest.mark.sqlite_only
def test_a_key_that_cannot_be_kept_does_not_let_private_words_in(ws, home):
    (home / KEY_FILE).mkdir()
    talk(ws, *EXCHANGES["this"], "Plan my hike.", "Go north. Pack the lithium.")
    assert stored(ws) == ["Plan my hike.", "Go north. [redacted]."]


def test_the_hashes_are_in_no_backup(ws, cli, tmp_path):
    talk(ws, *EXCHANGES["next"])
    cli("export", tmp_path / "backup.jsonl")
    backup, now = (tmp_path / "backup.jsonl").read_text(), standing(ws, None, "chat")
    assert now.hashes and now.digest
    assert not [each for each in (now.digest, *now.hashes) if each in backup]


def test_the_hashes_go_after_thirty_days_or_with_everything_else(ws, clock):
    talk(ws, *EXCHANGES["this"])
    clock.advance(days=29)
    say(ws, "Off the record, I take warfarin.", session="later")
    run_due(ws)
    assert len(ws.db.marks(HASHES)) == 2
    clock.advance(days=2)
    run_due(ws)
    assert len(ws.db.marks(HASHES)) == 1
    freeze_and_delete_all(ws)
    assert not ws.db.marks(HASHES)


def test_an_old_conversation_is_screened_and_leaves_no_hashes(ws, memory, tmp_path):
    lines = [*EXCHANGES["this"], "Plan my hike.", "Go north. Pack the lithium."]
    file = saved(tmp_path, lines)
    file.write_text(file.read_text().replace("}", ', "at": "2020-01-01T12:00:00Z"}'))
    memory.import_path(file)
    assert stored(ws)[-1] == "Go north. [redacted]."
    assert not ws.db.marks(HASHES)


def test_the_user_is_told_when_there_was_nothing_to_take_back(ws, notices):
    say(ws, "That was off the record.")
    assert "not stored" in notices[0]


def test_the_user_is_told_and_the_caller_gets_an_empty_turn(ws, notices):
    turn = say(ws, "Don't remember this: I take lithium.")
    assert (turn.id, turn.text) == (0, "")
    assert "not stored" in notices[0]


def test_the_rest_of_a_message_with_a_private_part_is_kept(ws):
    talk(ws, "I keep bees. <private>I take lithium.</private>", "Bees and lithium, noted.")
    assert stored(ws) == ["I keep bees. [redacted]"]


def test_a_session_stays_off_until_the_user_goes_back_on_and_others_go_on(ws):
    talk(ws, "Let's go off the record.", "OK.", "I take lithium.", "OK.", "900 mg.", "OK.")
    say(ws, "I row.", session="other")
    talk(ws, "Back on the record. I keep bees.", "Lovely.")
    assert stored(ws) == ["I row.", "Back on the record. I keep bees.", "Lovely."]


def test_a_reply_that_meets_a_locked_store_is_not_put_by(ws, home):
    say(ws, "Off the record, I take lithium.")
    reply = spool.Held(None, "chat", "assistant", "Lithium, OK.", ws.clock().isoformat())
    spool.keep(ws.folder, reply, ws)
    assert not on_disk(home)


@pytest.mark.parametrize("way", ["record", "import"])
def test_a_request_that_comes_afterwards_takes_the_last_exchange_back(ws, memory, tmp_path, way):
    lines = ["I keep bees.", "Nice.", "I live in Oslo.", "Oslo is lovely."]
    later = ["Oops, that was off the record.", "I won't mention Oslo."]
    memory.import_path(saved(tmp_path, lines))
    dream(ws)
    assert len(texts(ws)) == 2
    if way == "record":
        talk(ws, *later)
    else:
        memory.import_path(saved(tmp_path, lines + later))
    sync(ws)
    assert texts(ws) == ["I keep bees."]
    assert not [hit for hit in search(ws, "Oslo") if hit.source == "turn" and "Oslo" in hit.text]
    assert "Oslo" not in context(ws, "Do I live in Oslo?")
    memory.undo(memory.log()[-1].id)
    assert len(texts(ws)) == 2


def test_an_agent_cannot_save_what_was_off_the_record(ws, home):
    talk(ws, "I am a vegetarian.", "Noted.", "Off the record, I take lithium.")
    write = {"session": "chat", "records_turns": True}
    assert agent_write(ws, "add", text="Takes lithium.", **write).outcome == "refused"
    assert agent_write(ws, "add", text="Takes lithium.").outcome == "refused"
    assert agent_write(ws, "add", text="I am a vegetarian.", **write).outcome == "saved"
    assert not on_disk(home)


def test_the_user_is_told_when_only_the_reply_is_left_out(ws, notices):
    talk(ws, "I keep bees. <private>I take lithium.</private>", "Lithium is hard on bees.")
    assert stored(ws) == ["I keep bees. [redacted]"]
    assert "reply to this message is not stored" in notices[0]


def test_a_write_made_before_its_private_turn_is_recorded_is_erased(ws, home):
    write = {"session": "chat", "records_turns": True}
    agent_write(ws, "add", text="Owns a boat.", **write)
    talk(ws, "I like the sea.", "Noted.")
    assert agent_write(ws, "add", text="Takes lithium.", **write).outcome == "pending"
    talk(ws, "Off the record, I take lithium.", "Understood.")
    sync(ws)
    assert texts(ws, "pending") == ["Owns a boat."]
    assert not on_disk(home)


def test_sentences_that_break_a_rule_are_blanked_before_they_are_stored(rules, ws, home):
    teach(ws, "I take lithium. I live in Oslo. Project Nightjar ships in May.")
    say(ws, "Lithium needs care. Oslo is lovely.", role="assistant")
    add_summary(ws, "Takes lithium.", ws.clock(), project=None)
    spool.keep(ws.folder, spool.Held(None, "chat", "user", "More lithium?", ws.clock().isoformat()))
    assert stored(ws) == ["[redacted]. I live in Oslo. [redacted].", "[redacted]. Oslo is lovely."]
    assert texts(ws) == ["I live in Oslo."]
    assert not on_disk(home)


def test_a_new_rule_does_not_double_imported_turns(memory, tmp_path, cli):
    file = saved(tmp_path, ["I take lithium.", "OK."])
    memory.import_path(file)
    cli("config", "set", "rules.never_store", '["health"]')
    cli("import", file)
    assert len(memory.turns()) == 2


@pytest.mark.parametrize(
    ("said", "is_recalled"),
    [
        ("The kiln cracked.", True),
        ("Off the record, the kiln cracked.", False),
        ("<private>The kiln cracked.</private>", False),
        ("The kiln cracked in Project Nightjar.", False),
    ],
)
def test_private_words_that_were_stored_earlier_stay_out_of_prompts(ws, cli, said, is_recalled):
    with ws.writing():
        session = Session("old", None, None, None)
        reply = Incoming("assistant", "The kiln cracked? Project Nightjar can wait.")
        append(ws, open_session(ws.db, session)[0], session, [(Incoming("user", said), "a")])
        append(ws, open_session(ws.db, session)[0], session, [(reply, "b")])
    if "Nightjar" in said:
        cli("config", "set", "rules.patterns", '["project nightjar"]')
    assert ("kiln" in cli("context", "kiln cracked").stdout) == is_recalled
