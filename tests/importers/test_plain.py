import json
from datetime import UTC, datetime

import pytest
from import_samples import plain

from citemem.errors import InputError
from citemem.importers import conversation
from citemem.importers.run import import_path
from citemem.text.dates.stamps import read_time
from citemem.transcript.turns import list_turns, record


def test_every_field_is_kept(ws, save):
    line = {"Role": "Human", "content": "Hi", "session": 7, "speaker": "Ada", "ref": 0}
    import_path(ws, save("a.jsonl", [line | {"at": "2026-03-01T10:30+01:00"}]))
    (turn,) = list_turns(ws.db)
    assert (turn.role, turn.session, turn.speaker, turn.ref) == ("user", "7", "Ada", "0")
    assert turn.at == datetime(2026, 3, 1, 9, 30, tzinfo=UTC)


def test_a_named_session_aligns_with_recorded_turns(ws, save, said):
    record(ws, "s", "user", "yes")
    assert len(said(save("a.jsonl", plain("yes", "yes", session="s")))) == 2


@pytest.mark.parametrize("room", [1, 700, 10**6])
def test_interleaved_sessions_keep_their_repeats(room, ws, save, said, monkeypatch):
    monkeypatch.setattr(conversation, "_GATHERED_BYTES", room)
    path = save("a.jsonl", [plain("yes", session=name)[0] for name in "abcab"])
    assert said(path) == said(path)
    assert [turn.session for turn in list_turns(ws.db)] == list("aabbc")


def test_an_unnamed_file_may_grow_and_move(ws, save, said):
    said(save("chat.jsonl", plain("hi", "yes")))
    assert len(said(save("old/renamed.jsonl", plain("hi", "yes", "yes")))) == 3
    assert len({turn.session for turn in list_turns(ws.db)}) == 1


def test_two_files_of_one_name_and_one_greeting_stay_apart(ws, save, said):
    said(save("a/chat.jsonl", plain("hi", "I live in Oslo.")))
    assert len(said(save("b/chat.jsonl", plain("hi", "I keep bees.")))) == 4
    assert len({turn.session for turn in list_turns(ws.db)}) == 2


def test_mending_a_broken_first_line_adds_only_that_line(ws, save):
    text = save("a.jsonl", plain("one", "two", "three")).read_text()
    assert import_path(ws, save("a.jsonl", text[1:])).turns_added == 2
    assert import_path(ws, save("a.jsonl", text)).turns_added == 1


def test_a_chat_apis_list_of_messages_is_read(save, said):
    messages = [{"role": "user", "content": [{"type": "text", "text": "Hi"}]}]
    assert said(save("a.json", json.dumps({"messages": messages}, indent=1))) == [("user", "Hi")]


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-14 21:30",
        "2026/03/14 21:30:00 UTC",
        "2026-03-14t22:30:00+0100",
        "14.03.2026 21:30",
        "3/14/2026 9:30 PM",
        "Sat, 14 Mar 2026 21:30:00 GMT",
        "March 14th, 2026 at 9:30pm",
        1773523800,
        "1773523800000",
    ],
)
def test_a_time_may_be_spelled_in_any_clear_way(spelling):
    assert read_time(spelling) == datetime(2026, 3, 14, 21, 30, tzinfo=UTC)


@pytest.mark.parametrize("spelling", ["01/02/2026", "soon", True, float("nan"), "0001-01-01", []])
def test_an_unclear_time_is_not_guessed(spelling):
    with pytest.raises(InputError, match="write it as"):
        read_time(spelling)


def test_an_indented_object_reads_with_lone_returns_for_line_ends(memory, tmp_path):
    chat = '{\r  "messages": [\r    {"role": "user", "text": "Hello"}\r  ]\r}\r'
    (tmp_path / "chat.json").write_bytes(chat.encode())
    memory.import_path(tmp_path / "chat.json")
    assert [turn.text for turn in memory.turns()] == ["Hello"]
