import json
import sqlite3
import zlib
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citemem import Memory
from citemem.config import check_name
from citemem.store import keys
from citemem.store.senders import own_profile
from citemem.store.settings import save_profile_setting
from citemem.text.labels import sender_name

BEES, HENS = "I keep bees.", "I keep hens."


def sent_by(user, room="", platform="telegram"):
    return {"host": "hermes", "cwd": "", "platform": platform, "sender": user, "room": room}


def call(hook, about, tool, **arguments):
    return hook.send("ToolCall", tool=tool, arguments=arguments, **about)


def test_a_sender_neither_reads_nor_writes_another_persons_memory(hook, memory):
    memory.remember(BEES)
    bob = sent_by("2")
    assert hook.start(**bob) + hook.prompt(HENS, **bob) == ""
    assert call(hook, bob, "memory", action="add", text=HENS).startswith("Saved as #1")
    assert "bees" not in call(hook, bob, "search", query="keep bees")
    assert "hens" in hook.start(**bob)
    assert hook.start(**sent_by("3")) == hook.start(**sent_by("2", platform="discord")) == ""
    assert (memory.turns(), [fact.text for fact in memory.facts()]) == ([], [BEES])


def test_a_claimed_sender_is_the_owner_in_private_until_released(hook, memory, cli):
    memory.remember(BEES)
    hook.prompt("Hello.", **sent_by("1"))
    assert [each["sender"] for each in json.loads(cli("sender", "--json").output)] == ["telegram:1"]

    assert own_profile("default", "telegram:1") in cli("sender", "claim", " Telegram:1").output
    assert "(you)" in cli("sender").output
    assert "bees" in hook.start(**sent_by("1"))
    assert hook.start(**sent_by("1", room="-100")) == ""

    cli("sender", "release", "telegram:1")
    assert hook.start(**sent_by("1")) == ""
    assert "not named as you" in cli("sender", "release", "telegram:1", status=1).output
    assert "not a sender" in cli("sender", "claim", "4711", status=1).output


def test_a_sender_with_no_id_gets_no_memory_and_the_owner_is_told(hook, memory, cli):
    memory.remember(BEES)
    unknown = sent_by("", platform="api_server")
    assert hook.prompt("Do I keep bees?", **unknown) == ""
    assert "Memory is off" in call(hook, unknown, "context")
    assert "citemem sender claim api_server:" in cli("status").output
    cli("sender", "claim", "api_server:")
    assert "bees" in hook.prompt("Do I keep bees?", **unknown)


def test_the_owners_rules_and_off_switch_hold_for_senders(hook, ws, cli):
    save_profile_setting(ws, "rules.patterns", ["hens"])
    hook.prompt(HENS, **sent_by("2"))
    assert call(hook, sent_by("2"), "memory", action="add", text=HENS).startswith("Refused")
    save_profile_setting(ws, "memory.enabled", False)
    assert "Memory is off" in call(hook, sent_by("2"), "context")
    hook.prompt(BEES, **sent_by("3"))
    assert "telegram:3" not in cli("sender").output


@pytest.mark.sqlite_only
def test_senders_to_an_encrypted_profile_are_encrypted(hook, cli, home, tmp_path):
    cli("profile", "create", "vault")
    cli("profile", "encrypt", "--profile", "vault", "--key-file", tmp_path / "key")
    hook.prompt(HENS, "--profile", "vault", **sent_by("2"))
    name = own_profile("vault", "telegram:2")
    assert keys.is_encrypted(home / "profiles" / name)
    assert not [file for file in home.rglob("*") if file.is_file() and b"hens" in file.read_bytes()]
    with Memory(profile=name) as theirs:
        assert [turn.text for turn in theirs.turns()] == [HENS]


def test_a_turn_that_the_host_calls_temporary_writes_nothing(hook, home):
    about = sent_by("2") | {"temporary": True}
    assert hook.prompt(HENS, **about) == ""
    assert "Memory is off" in call(hook, about, "memory", action="add", text=HENS)
    assert not home.exists()


def nanobot_chats(file, chats):
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("CREATE TABLE messages (session_key, position, record)")
        for key, text in chats.items():
            record = json.dumps({"role": "user", "content": text}).encode()
            db.execute("INSERT INTO messages VALUES (?, 0, ?)", (key, zlib.compress(record)))
    return file


def test_an_import_leaves_out_the_chats_of_other_senders(memory, cli, tmp_path):
    chats = {"telegram:1": BEES, "telegram:2": HENS, "slack:D1": "Hi.", "subagent:7": "Look."}
    file = nanobot_chats(tmp_path / "sessions.sqlite3", chats)
    assert "citemem sender claim telegram:1" in cli("import", file).output
    assert [turn.text for turn in memory.turns()] == ["Hi."]
    cli("sender", "claim", "telegram:1")
    cli("import", file)
    assert [turn.text for turn in memory.turns()] == ["Hi.", BEES]


_PARTS = st.tuples(*[st.text("aA/:%2F é", max_size=3)] * 2)


@pytest.mark.no_database
@given(_PARTS, _PARTS)
def test_two_senders_never_share_a_profile(first, second):
    names = [own_profile("default", sender_name("irc", *parts)) for parts in (first, second)]
    assert (check_name("profile", names[0]).lower() == names[1].lower()) == (first == second)
