import json

from citemem.store.log import set_frozen
from citemem.transcript import spool
from citemem.transcript.align import Aligner
from citemem.transcript.sessions import Session
from citemem.transcript.turns import Incoming, list_turns


def held(ws, text="I keep bees."):
    return spool.Held("codex", "s", "user", text, ws.clock().isoformat())


def texts(ws):
    return [turn.text for turn in list_turns(ws.db)]


def test_turns_come_back_in_order_repeats_included(ws):
    for text in ("Yes.", "No.", "Yes."):
        spool.keep(ws.folder, held(ws, text))
    assert spool.drain(ws) == 3
    assert texts(ws) == ["Yes.", "No.", "Yes."]
    assert spool.drain(ws) == 0


def test_a_drain_that_died_before_deleting_doubles_nothing(ws):
    spool.keep(ws.folder, held(ws))
    (file,) = spool.waiting(ws.folder)
    data = file.read_bytes()
    spool.drain(ws)
    file.write_bytes(data)
    spool.drain(ws)
    assert texts(ws) == ["I keep bees."]


def test_a_turn_that_an_import_brought_meanwhile_is_not_doubled(ws):
    spool.keep(ws.folder, held(ws))
    Aligner(ws, Session("s", "codex")).add([Incoming("user", "I keep bees.", ws.clock())])
    spool.drain(ws)
    assert texts(ws) == ["I keep bees."]


def test_turns_wait_out_a_freeze_unless_a_repair_needs_them(ws):
    spool.keep(ws.folder, held(ws))
    set_frozen(ws, True)
    assert spool.drain(ws) == 0
    assert spool.drain(ws, repair=True) == 1


def test_an_unreadable_file_is_set_aside_aloud_and_holds_up_nothing(ws, notices):
    spool.keep(ws.folder, held(ws))
    (ws.folder / spool.FOLDER / "0.turn").write_text(json.dumps({"text": "half"}))
    assert spool.drain(ws) == 1
    assert "0.unreadable" in notices[0]
