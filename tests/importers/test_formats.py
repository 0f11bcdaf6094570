import json
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime

import import_samples as samples
import pytest
from import_samples import ANSWER, EXCHANGE, QUESTION, SAMPLES

from citemem.errors import InputError
from citemem.importers.run import import_content, import_path
from citemem.store import projects
from citemem.transcript.turns import list_turns, record


@pytest.mark.parametrize("host", SAMPLES)
def test_only_what_was_said_is_imported_and_only_once(host, ws, save, said):
    path = save("export.jsonl", SAMPLES[host])
    assert said(path) == EXCHANGE
    assert said(path) == EXCHANGE
    first = list_turns(ws.db)[0]
    assert (first.host, first.session) == (host, "s-1")
    assert first.at == datetime(2026, 3, 1, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini"])
def test_a_turn_that_came_by_hook_is_not_doubled(host, ws, save, said):
    record(ws, "s-1", "user", QUESTION, host=host)
    assert said(save("export.jsonl", SAMPLES[host])) == EXCHANGE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("top", [samples.chatgpt(), [samples.chatgpt()]], ids=["object", "list"])
def test_an_export_reads_alike_however_it_was_saved(top, indent, encoding, save, said):
    text = json.dumps(top, indent=indent).replace("\n", "\r\n")
    assert said(save("conversations.json", text.encode(encoding))) == EXCHANGE


def test_a_chatgpt_tree_that_loops_is_reported_and_the_rest_is_read(ws, save):
    looped = samples.chatgpt("looped")
    looped["mapping"]["root"]["parent"] = "answer"
    report = import_path(ws, save("conversations.json", json.dumps([looped, samples.chatgpt()])))
    assert "conversation looped: its messages form a loop" in str(report.problems[0])
    assert report.turns_added == 2


def test_codex_keeps_a_message_that_was_really_sent_twice(save, said):
    lines = samples.codex()
    assert said(save("rollout.jsonl", lines + lines[4:])) == EXCHANGE * 2


def test_codex_rollouts_from_before_the_envelope_are_read(save, said):
    header = {"id": "s-1", "timestamp": samples.AT, "instructions": None}
    items = [line["payload"] for line in samples.codex() if line["type"] == "response_item"]
    assert said(save("rollout.jsonl", [header, {"record_type": "state"}, *items])) == EXCHANGE


def test_the_working_directory_gives_the_project(ws, save, tmp_path):
    import_path(ws, save("a.jsonl", samples.claude_code(str(tmp_path / "work"))))
    assert list_turns(ws.db)[0].project == projects.locate(tmp_path / "work").by_path


def test_another_systems_directory_is_not_taken_for_the_current_project(ws, save, tmp_path):
    (tmp_path / "work/.git").mkdir()
    (tmp_path / "work/.git/HEAD").touch()
    import_path(ws, save("a.jsonl", samples.claude_code("C:\\code\\shop")))
    assert list_turns(ws.db)[0].project.startswith("shop-")


def test_nanobots_naive_times_are_local(ws, save, monkeypatch):
    lines = [
        {"_type": "metadata"},
        {"role": "user", "content": "Hi", "timestamp": "2026-03-01T09:30"},
    ]
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "XXX-8")
        time.tzset()
        import_path(ws, save("telegram_7.jsonl", lines))
    time.tzset()
    (turn,) = list_turns(ws.db)
    assert (turn.session, turn.at) == ("telegram:7", datetime(2026, 3, 1, 1, 30, tzinfo=UTC))


def test_nanobots_own_sessions_teach_nothing(ws, save):
    save("dream.jsonl", samples.nanobot("dream:1"))
    import_path(ws, save("cron.jsonl", samples.nanobot("cron:1")).parent)
    assert {turn.session for turn in list_turns(ws.db)} == {"cron:1"}
    assert not ws.db.all("SELECT id FROM turns WHERE profile = :p AND dream = 'waiting'")


def test_nanobots_database_is_read_and_a_broken_row_is_named(ws, save):
    path = save("sessions.sqlite3", b"")
    rows = [*map(json.dumps, samples.nanobot()), "{broken"]
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE messages (session_key, position, record)")
        database.executemany("INSERT INTO messages VALUES ('cli:a', ?, ?)", enumerate(rows))
    report = import_path(ws, path)
    assert [(turn.role, turn.text) for turn in list_turns(ws.db)] == EXCHANGE
    assert "session cli:a, position 9: not valid JSON" in str(report.problems[0])


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_database_that_was_sent_is_never_saved(ws, save, monkeypatch, journal):
    path = save("sessions.sqlite3", b"")
    rows = map(json.dumps, samples.nanobot())
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"PRAGMA journal_mode = {journal}")
        database.execute("CREATE TABLE messages (session_key, position, record)")
        database.executemany("INSERT INTO messages VALUES ('cli:a', ?, ?)", enumerate(rows))
    monkeypatch.setattr("tempfile.tempdir", str(path.parent / "missing"))
    with pytest.raises(InputError, match=r"cut\.db"):
        import_content(ws, "cut.db", path.read_bytes()[:200])
    import_content(ws, path.name, path.read_bytes())
    assert [(turn.role, turn.text) for turn in list_turns(ws.db)] == EXCHANGE


@pytest.mark.parametrize("in_use", [False, True])
def test_hermes_database_is_read_without_touching_its_folder(in_use, save, said):
    path = save("state.db", b"")
    blocks = "\x00json:" + json.dumps([{"type": "text", "text": QUESTION}])
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE sessions (id, source);"
            "INSERT INTO sessions VALUES ('s', 'cli');"
            "CREATE TABLE messages (session_id, role, content, timestamp, active, compacted)"
        )
        database.executemany(
            "INSERT INTO messages VALUES ('s', ?, ?, 1772357400, ?, ?)",
            [
                ("user", "I was rewound.", 0, 0),
                ("user", blocks, 0, 1),
                ("user", "[CONTEXT COMPACTION] I am a summary.", 1, 0),
                ("user", blocks, 1, 0),
                ("tool", "I am a file.", 1, 0),
                ("assistant", ANSWER, 1, 0),
            ],
        )
        if not in_use:
            database.close()
        before = {file: file.stat().st_mtime_ns for file in path.parent.iterdir()}
        assert said(path) == EXCHANGE
        assert {file: file.stat().st_mtime_ns for file in path.parent.iterdir()} == before


def stopped(host):
    """A host's sample, and then half a reply that the user stopped."""
    half, lines = "And the server is now on", SAMPLES[host]
    if host == "claude-code":
        reply = lines[-1] | {"uuid": "x", "message": {"role": "assistant", "content": half}}
        return [*lines, reply, lines[7] | {"uuid": "y"}]
    if host == "codex":
        events = [{"type": "agent_message", "message": half}, {"type": "turn_aborted"}]
        return lines + [{"type": "event_msg", "payload": event} for event in events]
    if host == "gemini":
        reply = {"id": "x", "type": "gemini", "content": half}
        return [*lines, reply, {"id": "y", "type": "info", "content": "Request cancelled."}]
    if host == "hermes":
        return [*lines, {"role": "assistant", "content": half}]
    message = {"role": "assistant", "content": half, "stopReason": "aborted"}
    return [*lines, {"type": "message", "id": "x", "message": message}]


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini", "hermes", "openclaw"])
def test_a_reply_that_was_stopped_is_left_out_and_counted(host, ws, save):
    assert import_path(ws, save("a.jsonl", stopped(host))).turns_cut_off == 1
    assert [(turn.role, turn.text) for turn in list_turns(ws.db)] == EXCHANGE


def test_chatgpts_marks_go_and_the_names_in_them_stay(save, said):
    export = samples.chatgpt()
    name = '\ue200entity\ue202["style","tabs",0]\ue201'
    marked = f"\ue203Done, with {name}.\ue204 \ue200cite\ue202turn0search1\ue201【4:0†source】"
    export["mapping"]["answer"]["message"]["content"]["parts"] = [marked]
    assert said(save("conversations.json", [export])) == EXCHANGE


@pytest.mark.parametrize("is_bare", [True, False])
def test_a_gemini_checkpoint_is_read_without_the_files_that_it_names(is_bare, save, said):
    def turn(role, *texts):
        return {"role": role, "parts": [{"text": text} for text in texts]}

    history = [
        turn("user", "This is the Gemini CLI. We are setting up the context for our chat."),
        turn("model", "Got it. Thanks for the context!"),
        turn("user", QUESTION, "\n--- Content from referenced files ---", "I am a file."),
        {"role": "user", "parts": [{"functionResponse": {"name": "ls"}}]},
        turn("model", ANSWER),
    ]
    content = json.dumps(history if is_bare else {"history": history}, indent=2)
    assert said(save("checkpoint-tabs.json", content)) == EXCHANGE
    assert said(save("checkpoint-tabs.json", content)) == EXCHANGE


def test_of_openclaws_several_senders_none_is_taken_for_the_owner(ws, save):
    index = {"agent:main:main": {"sessionId": "s-1", "origin": {"provider": "telegram"}}}
    save("sessions.json", json.dumps(index))
    path = save("s-1.jsonl.reset.2026-03-02", samples.openclaw("1") + samples.openclaw("2")[1:])
    report = import_path(ws, path.parent)
    assert list_turns(ws.db) == []
    assert "sender claim telegram:2" in report.refused[1].message
