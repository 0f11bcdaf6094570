"""Any interleaving of learning, editing and repair keeps the ledger, its rows and the files one."""

import shutil
import tempfile
from pathlib import Path

from conftest import Clock
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from residue import holders
from talking import say

from citemem.actions.editing import correct, forget, remember, set_level
from citemem.actions.freeze import freeze, unfreeze
from citemem.actions.rollback import rollback
from citemem.actions.undo import redo, undo
from citemem.documents import rebuilding
from citemem.documents.sync import sync
from citemem.documents.version_line import without_version
from citemem.erase.run import erase, plan
from citemem.errors import ConflictError
from citemem.learn.dream import dream
from citemem.ledger import cache
from citemem.ledger.changes import list_changes, ops_of
from citemem.ledger.facts import find_facts
from citemem.store.workspace import Workspace

# The first two have one value at a time, so that Dream builds lineages.
FORMS = ("I live in {}.", "I work at {}.", "I'm allergic to {}.", "My cat is called {}.")
forms, picks = st.sampled_from(FORMS), st.integers(0, 1000)


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.ws = Workspace(self.folder / "home", clock=Clock(), notify=lambda notice: None)
        self.names = 0
        self.erased = []
        self.moments = []
        for form in FORMS[:2]:
            self.record(form, "a")
        self.dream()

    def teardown(self):
        assert rebuilding.check(self.ws) == []
        assert not self.erased or holders(self.ws.home, *self.erased) == []
        self.ws.close()
        shutil.rmtree(self.folder)

    def fresh(self, form):
        """A sentence with a name that no other has."""
        self.names += 1
        letters = "".join("bdfgklmprt"[int(digit)] + "o" for digit in f"{self.names:03}")
        return form.format(f"Zu{letters}x")

    def state(self):
        return {row.id: row for row in find_facts(self.ws.db)}

    def shown(self):
        return {n: (r.status, r.text, r.level, r.sources) for n, r in self.state().items()}

    def active(self):
        return {n: row.text for n, row in self.state().items() if row.status == "active"}

    def files(self):
        files = (self.ws.folder / name for name in ("USER.md", "MEMORY.md"))
        return {file.name: without_version(file.read_bytes().decode())[0] for file in files}

    def pick(self, index, *statuses):
        rows = [row for _, row in sorted(self.state().items()) if row.status in statuses]
        return rows[index % len(rows)] if rows else None

    def only(self, lineages, act):
        """Do something, and check that no fact outside these lineages changes."""
        before = {n: row for n, row in self.state().items() if row.lineage not in lineages}
        result = act()
        after = self.state()
        assert {n: after[n] for n in before} == before
        return result

    def save(self, change):
        file = self.ws.folder / "USER.md"
        file.write_text(change(file.read_text()))
        sync(self.ws)

    @rule(form=forms, session=st.sampled_from("ab"))
    def record(self, form, session):
        text = self.fresh(form)
        self.only((), lambda: say(self.ws, text, session=session))
        say(self.ws, f"Noted: {text.split()[-1].upper()}", role="assistant", session=session)

    @rule()
    def dream(self):
        allergies = {n: text for n, text in self.active().items() if "allergic" in text}
        assert dream(self.ws).status in ("done", "idle")
        assert allergies.items() <= self.active().items()

    @rule(form=forms)
    def remember(self, form):
        text = self.fresh(form)
        assert self.only((), lambda: remember(self.ws, text)).text == text

    @rule(form=forms, heading=st.booleans())
    def add_by_hand(self, form, heading):
        text = self.fresh(form)
        lines = f"\n## Mine\n\n* {text}\n" if heading else f"- {text}\n"
        self.only((), lambda: self.save(lambda saved: saved + lines))
        assert text in self.active().values()

    @rule(index=picks, delete=st.booleans())
    def change_by_hand(self, index, delete):
        row = self.pick(index, "active")
        if row and row.level != "seared":
            new = row.text.replace(".", " now.")

            def change(saved):
                lines = saved.splitlines(keepends=True)
                kept = [line for line in lines if not (delete and row.text in line)]
                return "".join(kept).replace(row.text, new) + "\n" * (len(kept) < 2)

            self.only([row.lineage], lambda: self.save(change))
            assert row.text not in self.active().values()
            assert delete or self.active()[row.id] == new

    @rule(index=picks, form=forms)
    def correct(self, index, form):
        if row := self.pick(index, "active"):
            new = self.only([row.lineage], lambda: correct(self.ws, row.id, self.fresh(form)))
            assert new.id in self.active()
            assert row.id not in self.active()

    @rule(index=picks)
    def forget(self, index):
        if row := self.pick(index, "active"):
            expected = self.active().keys() - {row.id}
            self.only([row.lineage], lambda: forget(self.ws, row.id))
            assert self.active().keys() == expected

    @rule(index=picks)
    def sear(self, index):
        if row := self.pick(index, "active"):
            self.only([row.lineage], lambda: set_level(self.ws, row.id, "seared"))

    @rule(index=picks, then_redo=st.booleans())
    def undo(self, index, then_redo):
        changes = list_changes(self.ws.db)
        change = changes[-1 - index % len(changes)]
        before = self.shown(), self.files()
        lineages = {op.lineage for op in ops_of(self.ws.db, change)}
        try:
            undone = self.only(lineages, lambda: undo(self.ws, change.id))
        except ConflictError:
            assert (self.shown(), self.files()) == before
            return
        if then_redo:
            redo(self.ws, undone.change.id)
            assert (self.shown(), self.files()) == before

    @rule(index=picks)
    def rollback(self, index):
        moment, then = self.moments[index % len(self.moments)]
        now = self.state()
        seared = {row.lineage for row in now.values() if row.level == "seared"}
        spared = seared | {r.lineage for r in now.values() if r.superseded_by and seared}
        standing = {n: text for n, text in self.active().items() if now[n].level == "seared"}
        freeze(self.ws)
        rollback(self.ws, moment)
        unfreeze(self.ws)
        assert standing.items() <= self.active().items()
        for number, row in now.items():
            if row.lineage not in spared and row.status != "erased":
                assert self.active().get(number) == then.get(number)

    @rule(index=picks)
    def erase(self, index):
        row = self.pick(index, "active", "superseded", "forgotten", "undone", "pending")
        # A request such as "Forget #7." holds no name to look for afterwards.
        if row and row.kind != "retraction":
            name = next(word for word in row.text.split() if word.startswith("Zu")).strip(".")
            expected = {n: text for n, text in self.active().items() if n != row.id}
            report = self.only([row.lineage], lambda: erase(self.ws, plan(self.ws, fact=row.id)))
            assert report.complete
            assert self.active() == expected
            self.erased.append(name)
            assert holders(self.ws.home, name) == []

    @invariant()
    def the_rows_are_a_fresh_replay(self):
        assert cache.differences(self.ws.db) == []

    @invariant()
    def the_file_shows_the_active_facts_and_no_others(self):
        lines = (self.ws.folder / "USER.md").read_text().splitlines()
        listed = [line[2:] for line in lines if line.startswith(("- ", "* "))]
        assert sorted(listed) == sorted(self.active().values())
        self.moments.append((self.ws.clock(), self.active()))

    @invariant()
    def nothing_erased_is_back(self):
        said = " ".join(row.text for row in self.state().values())
        assert not any(name in said for name in self.erased)


def test_any_interleaving_keeps_the_promises(monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")
    run_state_machine_as_test(Machine, settings=settings(max_examples=8, stateful_step_count=25))
