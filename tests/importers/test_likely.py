"""Choosing by words alone what a model must read, so that a large import stays cheap."""

import random

import pytest

from citemem.actions import editing, turns
from citemem.gate.conflicts.nearness import particulars, words
from citemem.importers import likely
from citemem.ledger.draft import Assertion

pytestmark = pytest.mark.sqlite_only


def claims(*texts):
    return [Assertion(text, "reported", None) for text in texts]


def test_a_fact_draws_in_only_its_nearest_rivals_unless_it_was_taken_back(ws, monkeypatch):
    monkeypatch.setattr(editing, "find_retellings", lambda *_: {})
    fact = editing.remember(ws, "Mira reviews the billing queue in room 12.")
    loose = [f"Mira reviews the queue{n} queue in room {n + 100}." for n in range(40)]
    close = [f"Mira reviews the billing queue in room {n}." for n in range(20, 28)]
    assert likely.Prefilter(ws.db, ()).meeting(claims(*loose, *close)) == set(range(40, 48))
    assert len(likely.Prefilter(ws.db, ()).meeting(claims(*loose))) == 5
    editing.forget(ws, fact.id)
    assert len(likely.Prefilter(ws.db, ()).meeting(claims(*loose))) == 40


def test_a_corrected_fact_meets_every_rival_and_another_only_its_nearest(ws, monkeypatch):
    monkeypatch.setattr(editing, "find_retellings", lambda *_: {})
    fact = editing.remember(ws, "Mira reviews the billing queue.")
    loose = claims(*(f"Mira reviews the billing queue in room {n} today." for n in range(9)))
    prefilter = likely.Prefilter(ws.db, ())
    assert prefilter.meeting(loose) == set(range(5))
    assert [prefilter.with_nearer_rivals(new) for new in loose[4:6]] == [set(), {fact.id}]
    editing.correct(ws, fact.id, "Nobody checks invoices.")
    prefilter = likely.Prefilter(ws.db, ())
    assert len(prefilter.meeting(loose)) == 9 and not prefilter.with_nearer_rivals(loose[8])


def test_no_turn_that_holds_an_entry_is_missed(ws):
    rng = random.Random(7)
    vocabulary = ["queue", "mail", "shop", "port", "cache", "build", "Mira", "Oslo", "42", "7b"]
    texts = [f"The {' '.join(rng.sample(vocabulary, rng.randint(2, 6)))}." for _ in range(120)]
    said = {turns.record(ws, "chat", "user", text).id: words(text) for text in texts[:25]}
    for text, found in zip(texts, likely.likely_turns(ws.db, texts, 0), strict=True):
        holding = {
            turn
            for turn, terms in said.items()
            if len(words(text) - terms) <= likely._may_lack(words(text))
            and particulars(text) <= terms
        }
        assert set(found) <= holding and len(found) == min(len(holding), 3)
