import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest

from citemem import Memory
from citemem.actions import background
from citemem.hosts.delivery import deliveries
from citemem.learn.tool import agent_write
from citemem.store.workspace import Workspace
from citemem.transcript import spool
from citemem.transcript.doctor_token import new_token

TABS = "I always use tabs for indentation."
KEY = "sk-ant-api03-" + "Zq7xK2mP9vL4" * 6
HOSTS = ["claude-code", "codex", "gemini"]


def said(memory):
    return [(turn.role, turn.text) for turn in memory.turns()]


def faults(home):
    return (home / "hooks.log").read_text()


@contextmanager
def locked(home):
    with closing(sqlite3.connect(home / "profiles/default/memory.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        yield


@pytest.mark.parametrize("host", HOSTS)
def test_both_sides_are_recorded_under_the_hosts_own_session(host, hook, memory):
    hook.prompt(TABS, host=host, session="abc")
    assert hook.reply("Noted.", host=host, session="abc") == ""
    assert hook.output == {}
    turns = [(turn.host, turn.session, turn.role, turn.text) for turn in memory.turns()]
    assert turns == [(host, "abc", "user", TABS), (host, "abc", "assistant", "Noted.")]


def test_a_missing_or_repeated_reply_adds_no_turn(hook, memory):
    hook.prompt("Go on.")
    for reply in (None, "", "Done.", "Done."):
        hook.reply(reply)
    hook.prompt("Go on.")
    hook.reply("Done.")
    assert said(memory) == [("user", "Go on."), ("assistant", "Done.")] * 2


def test_what_no_person_typed_is_not_the_users_word(hook, memory):
    hook.prompt(TABS, agent_id="helper")
    hook.prompt(TABS, source="loop_wakeup")
    hook.prompt(TABS, host="hermes", read_only=True)
    hook.send("PreToolUse")
    assert said(memory) == [("system", TABS)]


def test_standing_memory_comes_at_the_start_and_after_compaction_only(hook, memory):
    memory.remember(TABS)
    memory.search("tabs")
    assert TABS in hook.start()
    assert hook.prompt("Tabs for indentation?") == ""
    assert TABS in hook.start(source="compact")


def test_a_session_whose_start_was_missed_gets_memory_with_its_first_prompt(hook, memory):
    memory.remember(TABS)
    assert TABS in hook.prompt("Hello.")
    assert hook.prompt("Hello again.") == ""


def test_gemini_is_told_again_once_its_saved_chat_shows_a_compaction(hook, memory, tmp_path):
    memory.remember(TABS)
    chat = tmp_path / "chat.jsonl"
    chat.write_text("{}\n")
    where = {"host": "gemini", "transcript_path": str(chat)}
    hook.start(**where)
    assert hook.prompt("Hello.", **where) == ""
    chat.write_text('{}\n{"text": "<state_snapshot>…"}\n')
    assert TABS in hook.prompt("Hello.", **where)
    assert hook.prompt("Hello.", **where) == ""


def test_relevant_recall_is_added_once(hook, memory):
    memory.record("old", "user", "The staging cluster runs on port 8443 behind nginx.")
    memory.search("staging")
    hook.start()
    assert "8443" in hook.prompt("Which port does the staging cluster use?")
    assert hook.prompt("Which port does the staging cluster use?") == ""
    assert hook.prompt("Write a haiku.") == ""


def test_an_edit_and_a_correction_reach_a_running_session(hook, memory):
    old = memory.remember("I live in Berlin.")
    hook.start()
    memory.correct(old.id, "I live in Izmir.")
    with memory.path("USER.md").open("a") as file:
        file.write("- I keep bees.\n")
    told = hook.prompt("Hello.")
    assert "I keep bees." in told and "Izmir" in told
    assert "no longer to be used: #1" in told and "Berlin" not in told
    assert hook.prompt("Hello.") == ""


def test_the_block_fits_the_hosts_cap_and_counts_the_rest(hook, memory):
    lines = "".join(f"- Service number {n} listens on port {9000 + n}.\n" for n in range(400))
    memory.path("MEMORY.md").write_text(lines)
    memory.facts()
    told = hook.start()
    assert len(told) < 10_000
    assert "more facts were left out" in told


@pytest.mark.parametrize("host", HOSTS)
def test_injected_memory_that_comes_back_is_not_learned_again(host, hook, memory, monkeypatch):
    monkeypatch.delenv("CITEMEM_DREAM_ENABLED")
    memory.record("old", "user", TABS)
    memory.dream()
    block = hook.start(host=host)
    if host == "gemini":
        block = f"<hook_context>{block.replace('<', '&lt;').replace('>', '&gt;')}</hook_context>"
    hook.prompt(f"{block}\n\nWrite a haiku.", host=host)
    memory.dream()
    assert said(memory)[1:] == [("user", "Write a haiku.")]
    assert [len(fact.evidence) for fact in memory.facts()] == [1]


def test_waiting_reviews_are_mentioned_at_the_start_but_not_shown(hook, ws):
    agent_write(ws, "add", text="The user lives in London.", session="x", records_turns=True)
    told = hook.start()
    assert "1 proposed memory awaits review" in told and "London" not in told
    assert "citemem review" in hook.output["systemMessage"]


def test_a_frozen_profile_stores_nothing_and_says_so(hook, memory):
    memory.remember(TABS)
    memory.freeze()
    told = hook.prompt("I keep bees.")
    assert "frozen" in told and TABS not in told
    assert said(memory) == []
    memory.unfreeze()
    assert TABS in hook.prompt("Hello.")


def test_a_repair_reaches_a_running_session_only_after_the_freeze(hook, memory):
    old = memory.remember("I live in Berlin.")
    hook.start()
    memory.freeze()
    memory.correct(old.id, "I live in Izmir.")
    assert "Izmir" not in hook.prompt("Hello.")
    memory.unfreeze()
    assert "Izmir" in hook.prompt("Hello.")


def test_the_doctor_token_freezes_and_is_not_stored(hook, ws, memory):
    assert "frozen" in hook.prompt(new_token(ws))
    assert ws.frozen and said(memory) == []


@pytest.mark.sqlite_only
def test_the_doctor_token_outlasts_a_locked_store(hook, ws, home):
    token = new_token(ws)
    with locked(home):
        hook.prompt(token)
    assert token not in spool.waiting(ws.folder)[0].read_text()
    hook.prompt("Hello.")
    assert ws.frozen


@pytest.mark.sqlite_only
def test_a_turn_that_meets_a_locked_store_is_kept_for_later(hook, memory, home):
    memory.remember(TABS)
    with locked(home):
        assert TABS in hook.prompt(f"My key is {KEY} for now.")
        hook.reply("Noted.")
    files = spool.waiting(home / "profiles/default")
    assert len(files) == 2 and KEY not in files[0].read_text()
    assert "locked" in faults(home) and "My key" not in faults(home)

    hook.prompt("Thanks.")

    assert [text[:6] for _, text in said(memory)] == ["My key", "Noted.", "Thanks"]
    assert len({turn.project for turn in memory.turns()}) == 1
    assert spool.waiting(home / "profiles/default") == []


@pytest.mark.sqlite_only
def test_a_hook_waits_for_a_lock_only_once(hook, memory, home, monkeypatch):
    begun = []
    connect = sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(begun.append)
        return connection

    memory.remember(TABS)
    with locked(home):
        hook.prompt("One.")
        monkeypatch.setattr(sqlite3, "connect", traced)
        hook.prompt("Tabs, again?")
    assert 1 <= begun.count("BEGIN IMMEDIATE") <= 2


@pytest.mark.sqlite_only
def test_a_damaged_store_is_left_alone_and_the_fault_is_told(hook, home):
    store = home / "profiles/default/memory.db"
    store.parent.mkdir(parents=True)
    store.write_bytes(b"not a database" * 100)
    assert hook.prompt(TABS) == ""
    assert "damaged" in faults(home) and "damaged" in hook.output["systemMessage"]
    assert store.read_bytes() == b"not a database" * 100
    assert len(spool.waiting(store.parent)) == 1


@pytest.mark.sqlite_only
def test_a_missing_store_is_started_and_that_is_logged(hook, home):
    hook.prompt(TABS)
    assert "no store" in faults(home)


@pytest.mark.parametrize(
    "data",
    [b"", b"[]", b"{", b"\xff\xfe\xfd", b"{}", b"[" * 100_000]
    + [
        json.dumps({"hook_event_name": "UserPromptSubmit"} | fields).encode()
        for fields in ({"prompt": "Hi"}, {"session_id": "s", "prompt": 7}, {"session_id": []})
    ],
    ids=lambda data: repr(data[-20:]),
)
def test_an_unreadable_event_is_logged(data, hook, home):
    assert "hookSpecificOutput" not in hook.raw(data, "codex")
    assert json.loads(faults(home))["host"] == "codex"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_event_may_come_in_another_encoding(encoding, hook, memory):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Grüße"}
    hook.raw(json.dumps(event, ensure_ascii=False).encode(encoding), "codex")
    assert said(memory) == [("user", "Grüße")]


def test_a_turn_past_the_limit_is_refused_aloud(hook, memory):
    hook.prompt("word " * 220_000)
    assert "1 MB" in hook.output["systemMessage"]
    assert said(memory) == []


def test_an_unexpected_error_loses_no_turn_and_logs_no_text(hook, memory, home, monkeypatch):
    def fail(ws, event):
        raise ValueError(event.text)

    monkeypatch.setattr("citemem.actions.briefing.brief", fail)
    hook.prompt(TABS)
    assert said(memory) == [("user", TABS)]
    assert "ValueError" in faults(home) and "tabs" not in faults(home)


@pytest.mark.no_database
@pytest.mark.parametrize("argv", [[], ["vim"], ["codex", "--no-memroy"], ["codex", "--profile"]])
def test_the_command_exits_with_0_on_a_usage_error(argv, home):
    event = b'{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Hi"}'
    command = [sys.executable, "-m", "citemem", "hook", *argv]
    done = subprocess.run(command, input=event, capture_output=True)
    assert done.returncode == 0 and b"Traceback" not in done.stderr
    assert faults(home) and not (home / "profiles").exists()


def test_a_profile_before_the_command_is_used_and_brings_no_status_2(cli, home):
    event = '{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Hi"}'
    for argv in ([], ["vim"], ["codex", "--no-memroy"], ["codex"]):
        cli("--profile", "work", "hook", *argv, input=event)
    with Memory(home, profile="work") as memory:
        assert said(memory) == [("user", "Hi")]


def test_a_home_that_cannot_be_made_is_reported(hook, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CITEMEM_HOME", str(tmp_path / "file" / "home"))
    hook.prompt(TABS)
    assert "CITEMEM_HOME" in hook.output["systemMessage"]


@pytest.mark.sqlite_only
def test_dream_starts_by_itself_when_due(hook, memory, monkeypatch):
    monkeypatch.delenv("CITEMEM_DREAM_ENABLED")
    monkeypatch.delenv("CITEMEM_DREAM_BACKGROUND")
    started = []
    popen = subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1]
    )
    hook.prompt(TABS)
    assert started == []
    hook.reply("Noted.")
    if os.name == "posix":
        assert os.getsid(started[0].pid) != os.getsid(0)
        assert os.getpriority(os.PRIO_PROCESS, started[0].pid) >= 10
    while started[0].poll() is None:
        time.sleep(0.05)
    assert [fact.text for fact in memory.facts()] == [TABS]
    hook.send("SessionEnd")
    assert len(started) == 1


@pytest.mark.sqlite_only
def test_a_large_edit_is_left_to_the_background(hook, memory, monkeypatch):
    monkeypatch.delenv("CITEMEM_DREAM_BACKGROUND")
    started = []
    monkeypatch.setattr(background, "_start_detached", lambda ws, *words: started.append(words))
    file = memory.path("MEMORY.md")
    file.write_text(f"- {TABS}\n")
    assert TABS in hook.prompt("Hello.") and started == []
    shelves = (f"- Shelf {n} holds {'jars and ' * 20}lids.\n" for n in range(100))
    file.write_text(pasted := file.read_text() + "".join(shelves))
    assert "Shelf" not in hook.prompt("Hello.")
    assert "large edit" in hook.output["systemMessage"]
    assert started == [("dream", "--if-due")] and file.read_text() == pasted
    assert len(memory.facts()) == 101
    assert "Shelf" in hook.prompt("Hello.") and len(started) == 1


def test_claude_code_stays_in_its_project_when_its_shell_moves(hook, memory, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", os.getcwd())
    hook.prompt("One.")
    hook.prompt("Two.", cwd=os.path.abspath("src"))
    assert len({turn.project for turn in memory.turns()}) == 1


def test_status_tells_delivering_from_merely_connected(hook, ws, cli, memory):
    for host in ("codex", "gemini"):
        cli("connect", host)
    memory.record("s", "user", "Imported.", host="codex")
    hook.prompt("Hello.", host="gemini")
    hook.raw(b"{", "claude-code")
    claude, codex, gemini = deliveries(ws)
    assert not claude.connected and "JSON" in claude.summary
    assert codex.connected and "no turn has come" in codex.summary
    assert gemini.connected and gemini.last_turn and not gemini.last_fault


@pytest.mark.sqlite_only
def test_an_encrypted_profile_leaves_no_plain_text_when_locked(hook, cli, home, monkeypatch):
    pytest.importorskip("sqlcipher3")
    cli("remember", "I keep bees.")
    monkeypatch.setenv("CITEMEM_KEY", cli("profile", "encrypt", "--print-key").stdout)
    with Workspace(home) as other, other.writing():
        hook.prompt(TABS)
    assert not any(b"tabs" in file.read_bytes() for file in home.rglob("*") if file.is_file())
    hook.reply("Noted.")
    with Memory(home) as memory:
        assert said(memory) == [("user", TABS), ("assistant", "Noted.")]
