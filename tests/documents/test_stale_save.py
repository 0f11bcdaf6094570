"""An editor saves a buffer that was opened before memory changed."""

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from residue import holders
from talking import facts, teach, texts

from citemem.actions.edit_file import edit_with
from citemem.actions.editing import correct, forget, remember
from citemem.actions.fork import fork
from citemem.actions.freeze import freeze, unfreeze
from citemem.actions.rollback import rollback
from citemem.actions.undo import undo
from citemem.documents import disk
from citemem.documents.sync import sync
from citemem.documents.version_line import without_version
from citemem.erase.run import erase, plan
from citemem.ledger.changes import list_changes
from citemem.store.workspace import Workspace

BEES, FIGS, TEA = "I keep bees.", "I like figs.", "I prefer green tea."


@pytest.fixture
def file(ws, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")
    remember(ws, BEES)
    return ws.folder / "USER.md"


def save(ws, file, text):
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


def test_a_line_that_nobody_has_read_was_not_deleted(ws, file):
    buffer = file.read_text()
    remember(ws, "I keep goats.")
    remember(ws, "I keep hens.")
    for typed in (f"- {FIGS}\n", f"- {FIGS}\n- I sail.\n"):
        file.write_text(buffer + typed)
        sync(ws)
    assert texts(ws) == [BEES, "I keep goats.", "I keep hens.", FIGS, "I sail."]


def test_a_deletion_in_the_stale_buffer_still_counts(ws, file):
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


def test_two_editors_that_opened_one_version_both_keep_their_lines(ws, file):
    buffer = file.read_text()
    save(ws, file, f"{buffer}- {FIGS}\n")
    save(ws, file, f"{buffer}- {TEA}\n")
    assert texts(ws) == [BEES, FIGS, TEA]


def test_an_editor_that_never_reloads_can_change_what_it_saved_before(ws, file):
    buffer = file.read_text()
    remember(ws, "I keep goats.")
    save(ws, file, f"{buffer}- {FIGS}\n- I sail.\n- I sing.\n")
    forget(ws, facts(ws)[-1].id)
    save(ws, file, f"{buffer}- {FIGS}\n- I sing.\n")
    assert texts(ws) == [BEES, "I keep goats.", FIGS]


@pytest.mark.parametrize(
    "saved_as",
    [
        lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(" -->", " -->  \n").encode(),
        lambda text: ("---\ntags: me\n---\n" + text).encode(),
        lambda text: "{2}{0}".format(*text.partition("\n")).encode(),
    ],
    ids=["windows", "utf-16", "formatted", "front matter", "moved to the end"],
)
def test_the_version_is_found_however_the_file_is_saved(ws, file, saved_as):
    remember(ws, FIGS)
    buffer = file.read_text()
    remember(ws, "I keep goats.")
    file.write_bytes(saved_as(buffer.replace(f"- {FIGS}\n", "")))
    sync(ws)
    assert texts(ws) == [BEES, "I keep goats."]
    assert disk.text_of(file.read_bytes(), "")[0].count("<!-- citemem") == 1


def test_a_save_without_the_line_forgets_only_what_is_older_than_a_line_it_holds(ws, file, notices):
    goats = remember(ws, "I keep goats.")
    remember(ws, "I keep hens.")
    buffer = without_version(file.read_text())[0]
    teach(ws, TEA)
    forget(ws, goats.id)
    save(ws, file, buffer.replace(BEES, FIGS))
    assert texts(ws) == ["I keep hens.", TEA, FIGS]
    assert "without its" in notices[0]


def test_a_program_that_writes_the_whole_file_replaces_its_own_lines_alone(ws, file):
    save(ws, file, f"# Ada\n\n{FIGS}\n")
    save(ws, file, "# Ada\n\nCalls at nine\n")
    assert texts(ws) == [BEES, "Calls at nine"]


def test_another_files_version_line_says_nothing_about_this_one(ws, file):
    remember(ws, "Be brief.", target="soul")
    save(ws, file, (ws.folder / "SOUL.md").read_text())
    assert BEES in texts(ws)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("edited", [False, True])
def test_a_file_from_the_first_release_gains_the_line_and_keeps_its_edit(ws, file, edited):
    remember(ws, FIGS)
    text, state = without_version(file.read_text())[0], json.loads(ws.db.mark("files"))
    written = state["files"]["USER.md"][0]
    old = [disk.digest_of(text.encode()), len(text), *written[2:7], 1]
    state["files"]["USER.md"] = [old, None, None]
    ws.db.set_mark("files", json.dumps(state))
    save(ws, file, text.replace(f"- {FIGS}\n", "") if edited else text)
    assert texts(ws) == ([BEES] if edited else [BEES, FIGS])
    assert file.read_text().startswith("<!-- citemem version ")


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize(
    "typed", ["My dog is Zorblax.", "My dog is Zorblax, a beagle.", "Our hound: Zorblax"]
)
def test_erased_text_never_comes_back_however_late_or_reworded(
    ws, home, file, clock, typed, frozen
):
    save(ws, file, file.read_text() + "- My dog is Zorblax.\n- I sail.\n")
    buffer = file.read_text()
    erase(ws, plan(ws, fact=2))
    clock.advance(days=30)
    if frozen:
        freeze(ws)
    save(ws, file, buffer.replace("My dog is Zorblax.", typed) + f"- {FIGS}\n")
    unfreeze(ws)
    assert texts(ws) == [BEES, "I sail.", FIGS]
    assert holders(home, "zorblax") == []


def test_words_erased_from_a_heading_or_comment_stay_out(ws, home, file):
    save(ws, file, file.read_text() + "\n## With Zorblax\n\n<!-- ask Zorblax -->\n- I sail.\n")
    buffer = file.read_text()
    erase(ws, plan(ws, matching="Zorblax"))
    save(ws, file, f"{buffer}- {FIGS}\n")
    assert texts(ws) == [BEES, "I sail.", FIGS]
    assert holders(home, "zorblax") == []


def test_an_erased_line_can_be_typed_into_a_fresh_copy(ws, file):
    erase(ws, plan(ws, fact=1))
    save(ws, file, file.read_text() + f"- {BEES}\n")
    assert texts(ws) == [BEES]


def test_a_copy_from_before_a_fork_brings_only_its_new_lines(ws, file):
    buffer = file.read_text()
    fork(ws)
    save(ws, file, f"{buffer}- {FIGS}\n")
    assert texts(ws) == [FIGS]


@pytest.mark.parametrize("files", [True, False])
def test_the_edit_command_merges_and_leaves_out_what_was_erased(home, files):
    with Workspace(home, files=files) as ws:
        dog, _ = remember(ws, "My dog is Zorblax."), remember(ws, BEES)

        def editor(copy):
            buffer = without_version(copy.read_text())[0]
            erase(ws, plan(ws, fact=dog.id))
            remember(ws, TEA)
            copy.write_text(buffer.replace(BEES, FIGS))

        edit_with(ws, "USER.md", editor)
        assert texts(ws) == [TEA, FIGS]


ACTS = ["remember", "forget", "erase", "open", "type", "delete", "save", "save"]


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.sampled_from(ACTS), st.integers(0, 1), st.integers(0, 9)),
        min_size=12,
        max_size=24,
    )
)
def test_a_save_does_what_its_editor_did_and_nothing_else(tmp_path_factory, steps):
    """Unseen lines stay, deleted lines go, typed lines come, and ended lines stay ended."""
    profile = os.urandom(6).hex()
    with Workspace(tmp_path_factory.mktemp("home"), profile=profile, notify=[].append) as ws:
        # No two lines are alike, so that none is a rewording of another.
        unused = (chr(0x4E00 + number) * 6 for number in range(99))
        file, wanted, erased = ws.folder / "USER.md", {next(unused), next(unused)}, set()
        for line in sorted(wanted):
            remember(ws, line, target="user")
        buffers = [file.read_text()] * 2
        opened = [set(wanted), set(wanted)]
        typed, deleted = [set(), set()], [set(), set()]
        for act, editor, pick in [*steps, ("save", 0, 0), ("save", 1, 0)]:
            standing, seen = facts(ws), sorted(opened[editor] - deleted[editor])
            if act == "remember":
                wanted.add(remember(ws, next(unused), target="user").text)
            elif act in ("forget", "erase") and standing:
                fact = standing[pick % len(standing)]
                forget(ws, fact.id) if act == "forget" else erase(ws, plan(ws, fact=fact.id))
                wanted.remove(fact.text)
                erased |= {fact.text} if act == "erase" else set()
            elif act == "open":
                buffers[editor], opened[editor] = file.read_text(), set(wanted)
                typed[editor], deleted[editor] = set(), set()
            elif act == "type":
                typed[editor].add(line := next(unused))
                buffers[editor] = buffers[editor].replace("# User\n", f"# User\n- {line}\n")
            elif act == "delete" and seen:
                deleted[editor].add(line := seen[pick % len(seen)])
                buffers[editor] = buffers[editor].replace(f"- {line}\n", "")
            elif act == "save":
                save(ws, file, buffers[editor])
                wanted = wanted - deleted[editor]
                # A line that stands where an erased one was deleted may be its rewording.
                unsure = deleted[editor] & erased
                wanted |= typed[editor] & set(texts(ws)) if unsure else typed[editor]
                typed[editor] -= wanted
            assert sorted(texts(ws)) == sorted(wanted)
            assert not any(line in file.read_text() for line in erased)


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
