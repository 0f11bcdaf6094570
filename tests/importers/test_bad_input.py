import json
import os
import re
import zipfile

import pytest
from import_samples import ANSWER, EXCHANGE, QUESTION, SAMPLES, chatgpt, claude_ai, plain

from citemem.errors import FrozenError, InputError, LimitError, NotFoundError
from citemem.importers import json_stream, walk
from citemem.importers.run import import_path
from citemem.transcript.turns import list_turns


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"role": "user", "text": "cut', "not valid JSON"),
        (b"[1, 2]", "expected a JSON object"),
        (b'{"role": "wizard", "text": "a"}', "role must be"),
        (b'{"role": "user"}', "no `text`"),
        (b'{"role": "user", "text": 5}', "neither text nor"),
        (b'{"role": "user", "text": "a", "at": "soon"}', "cannot read the time"),
        (b'{"role": "user", "text": "Z\xfcrich"}', "not UTF-8"),
        pytest.param(b'{"a":' * 201 + b"1" + b"}" * 201, "200 levels", id="deep"),
        pytest.param(b'{"role": "user", "text": "%s"}' % (b"a" * 1_100_000), "1 MB", id="long"),
    ],
)
def test_a_broken_record_is_reported_by_line_and_the_rest_is_imported(line, cause, ws, save):
    first, last = (json.dumps(record).encode() for record in plain("one", "two"))
    path = save("a.jsonl", b"\r\n".join([first, b"", line, last]))
    (problem,) = import_path(ws, path).problems
    assert (problem.file, problem.line) == (str(path), 3)
    assert cause in problem.message
    assert [turn.text for turn in list_turns(ws.db)] == ["one", "two"]


@pytest.mark.sqlite_only
@pytest.mark.parametrize("host", SAMPLES)
@pytest.mark.parametrize(
    ("name", "mangled"),
    [("user", " User"), ("user", "usr"), ("assistant", "asistant"), ("text", "txt")],
)
def test_a_mangled_role_or_type_drops_no_turn_silently(host, name, mangled, ws, save):
    lines = "\n".join(map(json.dumps, SAMPLES[host]))
    lines = re.sub(f'((?:role|type)": )"{name}"', rf'\1"{mangled}"', lines)
    report = import_path(ws, save("a.jsonl", lines))
    is_whole = [turn.text for turn in list_turns(ws.db)] == [QUESTION, ANSWER]
    assert is_whole or (report.problems and mangled != " User")


@pytest.mark.sqlite_only
@pytest.mark.parametrize("host", ["plain", "claude-code"])
@pytest.mark.parametrize("bad", [{"type": "txt", "text": "a"}, {"type": "text", "txt": "a"}])
def test_a_mangled_block_is_reported_and_the_one_beside_it_is_kept(host, bad, ws, save):
    record = {"role": "user", "content": [bad, {"type": "text", "text": QUESTION}]}
    record = record if host == "plain" else {"type": "user", "message": record}
    (problem,) = import_path(ws, save("a.jsonl", json.dumps(record))).problems
    assert problem.line == 1 and "block of the message was left out" in problem.message
    assert [turn.text for turn in list_turns(ws.db)] == [QUESTION]


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    "bad",
    [
        {"content_type": "audio_transcription", "txt": "a"},
        {"content_type": "text", "text": ["a"]},
        {"type": "txt", "text": "a"},
        {"txt": "a"},
        ["a"],
        2026,
    ],
)
def test_a_mangled_part_of_chatgpts_is_reported_and_the_one_beside_it_is_kept(bad, ws, save):
    export = chatgpt()
    export["mapping"]["question"]["message"]["content"]["parts"].insert(0, bad)
    (problem,) = import_path(ws, save("conversations.json", json.dumps([export]))).problems
    assert "message question: a block of the message was left out" in problem.message
    assert [turn.text for turn in list_turns(ws.db)] == [QUESTION, ANSWER]


@pytest.mark.sqlite_only
def test_a_message_of_chatgpts_that_has_lost_its_parts_is_reported(ws, save):
    export = chatgpt()
    content = export["mapping"]["question"]["message"]["content"]
    content["prts"] = content.pop("parts")
    (problem,) = import_path(ws, save("conversations.json", json.dumps([export]))).problems
    assert "no `parts`" in problem.message


@pytest.mark.sqlite_only
@pytest.mark.parametrize("host", ["chatgpt", "claude-ai"])
def test_messages_that_a_broken_link_cuts_off_are_reported(host, ws, save):
    if host == "chatgpt":
        export = chatgpt()
        export["mapping"]["answer"]["parent"] = "lost"
    else:
        export = claude_ai()
        answer = export["chat_messages"][-1]
        export["chat_messages"].append(answer | {"uuid": "d", "parent_message_uuid": "lost"})
    (problem,) = import_path(ws, save("conversations.json", json.dumps([export]))).problems
    assert "the messages before it were left out" in problem.message
    assert [turn.text for turn in list_turns(ws.db)] == [ANSWER]


@pytest.mark.sqlite_only
def test_a_zip_with_backslashes_has_its_folders(ws, tmp_path):
    files = {"agent\\USER.md": "- Keeps bees.", "agent\\memory\\ida.md": "- Has asthma."}
    report = import_path(ws, zipped(tmp_path / "agent.zip", files))
    assert [(fact.target, fact.text) for fact in report.facts_added] == [
        ("user", "Keeps bees."),
        ("memory", "Has asthma."),
    ]


def test_a_broken_conversation_costs_only_itself(ws, save):
    text = json.dumps([chatgpt("a"), chatgpt("b"), chatgpt("c")], indent=1)
    line = text[: text.index('"id": "b"')].count("\n") + 1
    report = import_path(ws, save("conversations.json", text.replace('"id": "b"', '"id": "b')))
    assert [problem.line for problem in report.problems] in ([line], [line + 1])
    assert {turn.session for turn in list_turns(ws.db)} == {"a", "c"}


def test_an_export_cut_short_keeps_its_whole_conversations(ws, save):
    report = import_path(ws, save("a.json", json.dumps([chatgpt("a"), chatgpt("b")])[:-40]))
    assert (report.turns_added, report.problem_count) == (2, 1)
    assert "cut short" in report.problems[0].message


def test_a_record_past_the_limit_is_passed_over(ws, save, monkeypatch):
    monkeypatch.setattr(json_stream, "MAX_RECORD_BYTES", 1000)
    report = import_path(ws, save("a.jsonl", plain("one", "x" * 200_000, "two")))
    assert (report.turns_added, report.problems[0].line) == (2, 2)


@pytest.mark.parametrize(
    "content", ["Dear diary", '{"name": "shop"}', "[" * 500_000, "PK\x03\x04"], ids=len
)
def test_an_unknown_format_is_an_error_that_names_the_file(content, ws, save):
    with pytest.raises(InputError, match=r"thing\.json"):
        import_path(ws, save("thing.json", content))


def test_a_missing_path_and_a_pipe_are_clear_errors(ws, tmp_path):
    with pytest.raises(NotFoundError, match="no file or folder"):
        import_path(ws, tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not a regular file"):
        import_path(ws, tmp_path / "pipe")


def test_a_damaged_database_is_a_clear_error(ws, save):
    with pytest.raises(InputError, match="cannot read the file"):
        import_path(ws, save("state.db", b"SQLite format 3\x00" + b"\xff" * 5000))


def test_an_exports_zip_is_read_without_unpacking_it(ws, tmp_path, said):
    files = {
        "../conversations.json": json.dumps([chatgpt()]),
        "user.json": '{"id": 1}',
        "a.png": "",
    }
    path = zipped(tmp_path / "work" / "export.zip", files)
    assert said(path) == EXCHANGE
    assert [skip.file for skip in import_path(ws, path).skipped] == [f"{path}/user.json"]
    assert not list(tmp_path.rglob("conversations.json"))


def test_an_archive_past_the_limit_is_refused_unread(ws, tmp_path, monkeypatch):
    monkeypatch.setattr(walk, "MAX_UNPACKED_BYTES", 5000)
    files = {"a.json": json.dumps([chatgpt()]), "b.json": " " * 5000}
    with pytest.raises(LimitError, match="4 GB"):
        import_path(ws, zipped(tmp_path / "export.zip", files))
    assert list_turns(ws.db) == []


def test_a_broken_file_in_a_folder_is_a_problem_and_a_foreign_one_is_not(ws, save):
    save("broken.jsonl", "{oops")
    save("settings.json", '{"theme": "dark"}')
    report = import_path(ws, save("good.jsonl", plain("hi")).parent)
    assert (report.turns_added, report.problem_count, len(report.skipped)) == (1, 1, 1)


def test_secrets_are_redacted_on_the_way_in(save, said):
    path = save("a.jsonl", plain("My password is hunter2-Xq9."))
    assert said(path) == [("user", "My password is [redacted].")]


def test_a_frozen_profile_takes_no_import(ws, save):
    ws.db.run("UPDATE profiles SET frozen = 1 WHERE profile = :p")
    with pytest.raises(FrozenError):
        import_path(ws, save("a.jsonl", plain("hi")))
