import itertools
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citemem.errors import InputError, LimitError
from citemem.transcript.align import Aligner
from citemem.transcript.sessions import Session
from citemem.transcript.turns import Incoming, list_turns, record


def test_without_a_ref_record_always_appends(memory):
    memory.record("s", "user", "yes")
    memory.record("s", "user", "yes")
    assert len(memory.turns("s")) == 2


def test_a_turn_is_known_by_host_session_and_ref(memory):
    first = memory.record("s", "user", "one", ref="r")
    assert memory.record("s", "user", "changed", ref="r") == first
    memory.record("s", "user", "one", ref="r", host="codex")
    assert [turn.host for turn in memory.turns("s")] == [None, "codex"]


def test_a_turn_keeps_its_time_zone(memory):
    at = datetime(2026, 1, 1, 0, 30, tzinfo=timezone(timedelta(hours=9)))
    memory.record("s", "user", "hello", at=at)
    assert memory.turns()[0].at.isoformat() == at.isoformat()


def test_a_secret_is_redacted_before_it_is_stored(memory, home):
    key = "sk-" + "a1B2c3D4" * 6
    assert memory.record("s", "user", f"Use {key} here").text == "Use [redacted] here"
    assert not any(key.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_any_string_can_be_stored(memory):
    memory.record("'; DROP TABLE turns; --", "user", "a\x00b \ud800 :p %s")
    assert memory.turns()[0].text == "a\ufffdb \ufffd :p %s"


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"role": "robot"}, InputError),
        ({"text": None}, InputError),
        ({"session": ""}, InputError),
        ({"at": datetime.fromisoformat("2026-01-01")}, InputError),
        ({"text": "é" * 600_000}, LimitError),
    ],
    ids=["role", "text", "session", "naive", "large"],
)
def test_bad_input_is_refused_and_stores_nothing(memory, arguments, error):
    with pytest.raises(error):
        memory.record(**{"session": "s", "role": "user", "text": "hello"} | arguments)
    assert memory.turns() == []


def test_an_import_aligns_with_recorded_turns(ws):
    record(ws, "s", "user", "Yes.", host="codex")
    messages = [Incoming("user", "yes", ref="a"), Incoming("user", "yes", ref="b")]
    assert Aligner(ws, Session("s", "codex")).add(messages) == 1
    assert Aligner(ws, Session("s", "codex")).add(messages) == 0


_sessions = itertools.count()


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from(["yes", "no", "ok"]), max_size=12), st.integers(0, 12), st.booleans()
)
def test_a_grown_conversation_adds_only_what_is_new(ws, words, cut, with_refs):
    session = Session(f"s{next(_sessions)}")
    messages = [
        Incoming("user", word, ref=str(index) if with_refs else None)
        for index, word in enumerate(words)
    ]
    Aligner(ws, session).add(messages[:cut])
    aligner = Aligner(ws, session)
    for message in messages:
        aligner.add([message])
    assert [turn.text for turn in list_turns(ws.db, session.name)] == words
