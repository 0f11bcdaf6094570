"""An editor saves a buffer that was opened before memory changed."""

import os

import pytest
from residue import holders
from talking import facts, teach, texts

from citemem.documents import disk
from citemem.documents.sync import sync
from citemem.erase.run import erase, plan
from citemem.learn.writing import remember
from citemem.ledger.changes import list_changes
from citemem.repair.editing import correct, forget
from citemem.repair.freeze import freeze, unfreeze
from citemem.repair.rollback import rollback
from citemem.repair.undo import undo

BEES, FIGS, TEA = "I keep bees.", "I like figs.", "I prefer green tea."


@pytest.fixture
def file(ws, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")
    remember(ws, BEES)
    return ws.folder / "USER.md"


@pytest.fixture
def access_times(ws, file):
    if not disk.is_unread(file):
        pytest.skip("this file system does not tell whether a file was read")


def save(ws, file, text):
    """By rename, which leaves no access time to go by."""
    file.with_suffix(".swap").write_text(text)
    os.replace(file.with_suffix(".swap"), file)
    sync(ws)


@pytest.mark.parametrize("frozen", [False, True])
def test_what_dream_wrote_meanwhile_stays_beside_the_edit(ws, file, notices, frozen):
    buffer = file.read_text()
    teach(ws, TEA)
    if frozen:
        freeze(ws)
    save(ws, file, f"{buffer}- {FIGS}\n")
    unfreeze(ws)
    assert texts(ws) == [BEES, TEA, FIGS]
    assert TEA in file.read_text()
    assert any("older copy" in notice for notice in notices)


def test_a_line_that_nobody_has_read_was_not_deleted(ws, file, access_times):
    buffer = file.read_text()
    remember(ws, "I keep goats.")
    remember(ws, "I keep hens.")
    for typed in (f"- {FIGS}\n", f"- {FIGS}\n- I sail.\n"):
        file.write_text(buffer + typed)
        sync(ws)
    assert texts(ws) == [BEES, "I keep goats.", "I keep hens.", FIGS, "I sail."]


def test_a_deletion_in_the_stale_buffer_still_counts(ws, file, access_times):
    remember(ws, "I keep goats.")
    buffer = file.read_text()
    remember(ws, "I keep hens.")
    file.write_text(buffer.replace("- I keep goats.\n", ""))
    sync(ws)
    assert texts(ws) == [BEES, "I keep hens."]


def test_a_line_appended_unseen_is_a_plain_edit(ws, file, notices):
    with file.open("a") as stream:
        stream.write(f"- {FIGS}\n")
    sync(ws)
    assert (texts(ws), notices) == ([BEES, FIGS], [])


def test_repairs_made_meanwhile_stick(ws, home, file):
    car, bass, dog = (remember(ws, t) for t in ("I drive a Saab.", "I sing.", "My dog is Zorblax."))
    buffer = file.read_text()
    correct(ws, car.id, "I drive a Volvo.")
    forget(ws, bass.id)
    erase(ws, plan(ws, fact=dog.id))
    save(ws, file, f"{buffer}- {FIGS}\n")
    assert texts(ws) == [BEES, "I drive a Volvo.", FIGS]
    assert holders(home, "zorblax") == []


@pytest.mark.parametrize("typed", ["", f"- {FIGS}\n"])
def test_deleting_what_dream_just_wrote_forgets_it(ws, file, typed):
    teach(ws, TEA)
    file.write_text(file.read_text().replace(f"- {TEA}\n", typed))
    sync(ws)
    assert TEA not in texts(ws)


def test_a_correction_can_be_typed_back(ws, file):
    correct(ws, 1, "I keep wasps.")
    file.write_text(file.read_text().replace("wasps", "bees") + f"- {FIGS}\n")
    sync(ws)
    assert texts(ws) == [BEES, FIGS]


def test_a_file_typed_afresh_replaces_the_old_one(ws, file):
    teach(ws, TEA)
    file.write_text(f"# Ada\n\n{FIGS}\n")
    sync(ws)
    assert texts(ws) == [FIGS]


@pytest.mark.parametrize("other", ["USER.md", "MEMORY.md", "SOUL.md"])
def test_a_line_cut_and_pasted_keeps_its_number_and_evidence(ws, file, other):
    teach(ws, TEA)
    before, there = facts(ws)[-1], ws.folder / other
    file.write_text(file.read_text().replace(f"- {TEA}\n", ""))
    if there == file:
        sync(ws)
    there.write_text(there.read_text() + f"\n## Drinks\n\n- {TEA}\n")
    sync(ws)
    after = facts(ws)[-1]
    assert (after.id, after.evidence) == (before.id, before.evidence)
    assert after.target == other.removesuffix(".md").lower()
    assert there.read_text().endswith(f"## Drinks\n\n- {TEA}\n")
    for change in list_changes(ws.db, actor="file"):
        undo(ws, change.id)
    assert facts(ws)[-1] == before


def test_an_edit_saved_before_a_freeze_can_be_rolled_back(ws, file, clock):
    moment = clock()
    file.write_text(file.read_text() + f"- {FIGS}\n")
    freeze(ws)
    rollback(ws, moment)
    unfreeze(ws)
    assert texts(ws) == [BEES]
