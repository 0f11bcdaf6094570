"""A hand edit survives the worst moments, which the random tests meet only now and then."""

import pytest
from faults import life

from citemem import system
from citemem.errors import StoreError


def test_an_edit_whose_commit_fails_is_taken_in_later(memory, monkeypatch):
    memory.remember("I like tea.")
    life.add_line(memory.path("USER.md"), "I row.")
    db = memory._ws.db
    end = db._end

    def fail_once(*, commit):
        if db._open != "write":
            return end(commit=commit)
        monkeypatch.setattr(db, "_end", end)
        end(commit=False)
        raise StoreError("The disk is full.")

    monkeypatch.setattr(db, "_end", fail_once)
    assert life.texts(memory) == ["I like tea."]
    assert life.texts(memory) == ["I like tea.", "I row."]
    life.assert_sound(memory)


@pytest.mark.parametrize("by_rename", [False, True])
def test_a_save_in_the_instant_before_our_rename_is_kept(memory, monkeypatch, by_rename):
    file, exchange = memory.path("USER.md"), system.exchange
    if not exchange(file, file):
        pytest.skip("this system cannot exchange two files")

    def save_first(staged, target):
        monkeypatch.setattr(system, "exchange", exchange)
        saved = file.with_name("saving") if by_rename else file
        saved.write_text(file.read_text() + "- I row.\n")
        saved.replace(file)
        return exchange(staged, target)

    monkeypatch.setattr(system, "exchange", save_first)
    memory.remember("I like tea.")
    assert life.texts(memory) == ["I like tea.", "I row."]
    life.assert_sound(memory)
