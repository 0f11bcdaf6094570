import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citemem.ledger import cache
from citemem.ledger.changes import ops_of
from citemem.ledger.draft import Assertion, drafting
from citemem.ledger.facts import fact_row, find_facts
from citemem.store.workspace import Workspace


def assert_(ws, text, said, lineage=None):
    with drafting(ws, "user", "test") as draft:
        draft.new_fact(Assertion(text, "stated", said), lineage=lineage)
    return draft.change


def switch_off(ws, change):
    with drafting(ws, "user", "undo") as draft:
        draft.switch_off(ops_of(ws.db, change))
    return draft.change


def act(ws, kind, fact_id):
    with drafting(ws, "user", kind) as draft:
        draft.act(kind, fact_row(ws.db, fact_id))
    return draft.change


def active(ws):
    return [row.text for row in find_facts(ws.db, status="active")]


@pytest.fixture
def chain(ws):
    return [assert_(ws, "A", 1), assert_(ws, "B", 2, 1), assert_(ws, "C", 3, 1)]


def test_undoing_the_middle_leaves_the_last(ws, chain):
    switch_off(ws, chain[1])
    assert active(ws) == ["C"]


def test_undoing_the_last_brings_back_the_one_before_and_redo_returns_it(ws, chain):
    undo = switch_off(ws, chain[2])
    assert active(ws) == ["B"]
    switch_off(ws, undo)
    assert active(ws) == ["C"]


@pytest.mark.parametrize("ending", ["forget", "erase", "retire", "resolve"])
def test_a_winner_that_ends_keeps_its_place(ws, chain, ending):
    act(ws, ending, 3)
    assert active(ws) == []


def test_an_erasure_cannot_be_switched_off(ws, chain):
    assert switch_off(ws, act(ws, "erase", 3)) is None
    assert fact_row(ws.db, 3).status == "erased"


def test_what_is_older_or_undated_replaces_nothing(ws, chain):
    assert_(ws, "old", 0, 1)
    assert_(ws, "undated", None, 1)
    assert active(ws) == ["C"]


def test_a_number_is_never_given_again(ws):
    switch_off(ws, assert_(ws, "A", 1))
    assert_(ws, "B", 2)
    assert fact_row(ws.db, 2).text == "B"


def test_a_damaged_row_is_found_and_rebuilt(ws, chain):
    ws.db.run("UPDATE facts SET status = 'active' WHERE profile = :p")
    assert len(cache.differences(ws.db)) == 2
    cache.rebuild(ws.db)
    assert (cache.differences(ws.db), active(ws)) == ([], ["C"])


_profiles = itertools.count()
_KINDS = ["new", "join", "undo", "undo", "forget", "retire", "resolve", "erase"]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(_KINDS), st.integers(0, 50)), max_size=20))
def test_the_rows_always_equal_replay_and_a_lineage_has_one_active_fact(home, steps):
    with Workspace(home, profile=f"p{next(_profiles)}") as ws:
        changes = [assert_(ws, "first", 10)]
        for kind, pick in steps:
            rows = find_facts(ws.db)
            row = rows[pick % len(rows)]
            if kind == "undo":
                change = switch_off(ws, changes[pick % len(changes)])
            elif kind in ("new", "join"):
                change = assert_(ws, f"t{pick}", pick, row.lineage if kind == "join" else None)
            else:
                change = act(ws, kind, row.id)
            changes += [change] if change else []
        lineages = [row.lineage for row in find_facts(ws.db, status="active")]
        assert len(lineages) == len(set(lineages))
        assert cache.differences(ws.db) == []
