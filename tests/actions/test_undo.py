from datetime import timedelta

import pytest

from citemem.actions.editing import (
    correct,
    find_fact,
    forget,
    remember,
    resolve,
    set_end,
    set_level,
)
from citemem.actions.freeze import freeze
from citemem.actions.review import apply
from citemem.actions.undo import redo, restore, undo, undo_session
from citemem.documents.sync import changing
from citemem.erase.run import erase, plan
from citemem.errors import ConflictError, NotFoundError
from citemem.learn.dream import dream
from citemem.ledger.changes import list_changes
from citemem.ledger.draft import Assertion
from citemem.ledger.facts import fact_row, select_facts
from citemem.transcript.turns import record


def texts(ws):
    return [row.text for row in select_facts(ws)]


def last(ws):
    return list_changes(ws.db)[-1].id


def test_undoing_the_middle_of_a_lineage_leaves_its_end(ws):
    remember(ws, "A")
    correct(ws, 1, "B")
    middle = last(ws)
    correct(ws, 2, "C")
    end = last(ws)
    undo(ws, middle)
    assert texts(ws) == ["C"]
    undo(ws, end)
    assert texts(ws) == ["A"]
    redo(ws, middle)
    assert texts(ws) == ["B"]


def test_redo_takes_back_undos_from_the_latest(ws):
    changes = [(remember(ws, text), last(ws))[1] for text in "AB"]
    for change in changes:
        undo(ws, change)
    with pytest.raises(ConflictError, match="undone already"):
        undo(ws, changes[0])
    redo(ws)
    assert texts(ws) == ["B"]
    redo(ws)
    assert texts(ws) == ["A", "B"]
    with pytest.raises(NotFoundError):
        redo(ws)


def test_a_dry_run_shows_the_diff_and_leaves_no_trace(ws):
    remember(ws, "I like tea.", target="user")
    change = last(ws)
    assert "-- I like tea.\n" in undo(ws, change, dry_run=True).diff
    assert (last(ws), texts(ws)) == (change, ["I like tea."])
    remember(ws, "I row.", target="user")
    assert "I like tea." in (ws.folder / "USER.md").read_text()


def test_undoing_one_fact_brings_back_what_it_retired(ws):
    remember(ws, "Old")
    with changing(ws, "dream", "dream 1") as draft:
        new, _ = (draft.new_fact(Assertion(text, "stated", ws.now())) for text in ("New", "Other"))
        draft.act("retire", fact_row(ws.db, 1), by=new)
    undo(ws, last(ws), fact=new)
    assert texts(ws) == ["Old", "Other"]


def test_undoing_a_session_keeps_what_was_also_said_elsewhere(ws):
    record(ws, "good", "user", "I am allergic to peanuts.")
    record(ws, "bad", "user", "I am allergic to peanuts. I live in Lisbon.")
    dream(ws)
    assert len(texts(ws)) == 2
    undo_session(ws, "bad")
    dream(ws)
    assert texts(ws) == ["I am allergic to peanuts."]


def test_neither_an_erasure_nor_a_freeze_can_be_undone(ws):
    remember(ws, "I visit Zanzibar.")
    erase(ws, plan(ws, fact=1))
    with pytest.raises(ConflictError, match="erasure"):
        undo(ws, last(ws))
    with pytest.raises(ConflictError, match="nothing to undo"):
        undo(ws, freeze(ws).id)


def test_correct_forget_and_undo_work_while_frozen(ws):
    remember(ws, "I live in Berlin.", level="seared")
    freeze(ws)
    assert correct(ws, 1, "I live in Izmir.").level == "seared"
    change = forget(ws, 2)
    assert texts(ws) == []
    undo(ws, change.id)
    assert texts(ws) == ["I live in Izmir."]


def test_a_fact_is_found_by_number_or_by_text_that_only_it_holds(ws):
    for text in ("I like tea", "I like tea cakes", "I row"):
        remember(ws, text)
    assert [find_fact(ws, name).id for name in (3, "#2", "CAKES", "i like tea")] == [3, 2, 2, 1]
    with pytest.raises(ConflictError, match="#1  I like tea\n  #2  I like tea cakes"):
        find_fact(ws, "tea")
    with pytest.raises(NotFoundError):
        find_fact(ws, "%")


def test_a_replaced_fact_points_to_the_one_that_stands(ws):
    remember(ws, "A")
    correct(ws, 1, "B")
    with pytest.raises(ConflictError, match="#2 stands now"):
        correct(ws, 1, "C")


def test_levels_and_resolutions_can_be_undone(ws):
    remember(ws, "I must call the bank.")
    assert set_level(ws, 1, "normal") is None
    changes = [set_level(ws, 1, "faint"), resolve(ws, 1)]
    assert fact_row(ws.db, 1).status == "resolved"
    for change in changes:
        undo(ws, change.id)
    assert [(row.status, row.level) for row in select_facts(ws)] == [("active", "normal")]


def propose_two(ws):
    with changing(ws, "dream", "dream 1") as draft:
        draft.new_fact(Assertion("I sail.", "stated", ws.now()))
        for text in ("I row.", "I swim."):
            draft.new_fact(Assertion(text, "stated", ws.now(), pending="doubtful"))
        return draft.logged().id


def test_undoing_a_dream_leaves_what_was_approved_later(ws):
    dreamt = propose_two(ws)
    apply(ws, [2])
    assert undo(ws, dreamt).facts == (1, 3)
    assert texts(ws) == ["I row."]
    with pytest.raises(ConflictError, match="undone already"):
        undo(ws, dreamt)
    redo(ws, dreamt)
    assert (texts(ws), fact_row(ws.db, 3).status) == (["I sail.", "I row."], "pending")
    undo(ws, dreamt, fact=2)
    assert texts(ws) == ["I sail."]


def test_one_fact_is_restored_of_several_that_went_together(ws):
    propose_two(ws)
    forget(ws, 1, 2)
    restore(ws, 1)
    assert (texts(ws), fact_row(ws.db, 2).status) == (["I sail."], "forgotten")
    with pytest.raises(ConflictError, match="nothing to restore"):
        restore(ws, 1)


def test_an_end_date_keeps_the_basis_survives_a_correction_and_can_be_undone(ws):
    propose_two(ws)
    until = ws.clock() + timedelta(days=3)
    undo(ws, set_end(ws, 1, until).id)
    assert find_fact(ws, 1).valid_until is None
    redo(ws)
    assert (find_fact(ws, 1).valid_until, find_fact(ws, 1).basis) == (until, "stated")
    assert correct(ws, 1, "I sail a ketch.").valid_until == until
    set_end(ws, 4, None)
    assert find_fact(ws, 4).valid_until is None
