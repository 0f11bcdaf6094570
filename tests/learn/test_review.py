import pytest
from talking import facts, propose, say, teach, texts

from citemem import Memory
from citemem.actions import review
from citemem.actions.editing import remember
from citemem.actions.skills import remove_skill, skills
from citemem.actions.undo import undo
from citemem.errors import ConflictError
from citemem.learn import runs
from citemem.learn.dream import dream
from citemem.ledger.facts import select_facts
from citemem.recall.context import context
from citemem.store.workspace import Workspace

RELEASE = "Here is how I do a release:\n1. Run the tests.\n2. Bump the version.\n3. {last}"


@pytest.fixture
def conflict(ws):
    remember(ws, "I live in Berlin.")
    return teach(ws, "I live in Izmir.").pending[0]


def test_what_is_pending_is_in_no_prompt_or_file(ws, conflict):
    assert "Izmir" not in context(ws) + (ws.folder / "USER.md").read_text()


def test_applying_replaces_and_can_be_undone(ws, conflict):
    change = review.apply(ws, [conflict])
    assert texts(ws) == ["I live in Izmir."]
    undo(ws, change.id)
    assert (texts(ws), texts(ws, "pending")) == (["I live in Berlin."], ["I live in Izmir."])


def test_both_can_be_kept(ws, conflict):
    review.apply(ws, [conflict], keep_both=True)
    assert len(facts(ws)) == 2


def test_an_edit_is_the_persons_own_writing(ws, conflict):
    review.apply(ws, [conflict], text="I live in Urla, near Izmir.")
    assert [(f.text, f.basis) for f in facts(ws)] == [("I live in Urla, near Izmir.", "written")]


def test_a_discarded_proposal_is_not_made_again_from_old_turns(ws, clock):
    remember(ws, "I live in Berlin.")
    earlier = clock()
    review.discard(ws, teach(ws, "I live in Izmir.").pending)
    assert teach(ws, "I live in Izmir.", at=earlier, session="export").refused == 1


def test_only_what_waits_can_be_reviewed(ws, conflict):
    with pytest.raises(ConflictError, match="awaits no review"):
        review.apply(ws, [conflict, 1])
    assert texts(ws) == ["I live in Berlin."]


def test_applying_a_request_to_forget_forgets(ws):
    remember(ws, "I am evaluating Hexmail.", level="seared")
    review.apply(ws, teach(ws, "Forget the note about Hexmail.").pending)
    assert (facts(ws), texts(ws, "forgotten")) == ([], ["I am evaluating Hexmail."])


def test_archiving_a_run_empties_its_queue(ws, conflict):
    review.archive_run(ws, 1)
    assert (review.pending(ws), runs.list_runs(ws.db)) == ([], [])


def test_old_unreviewed_proposals_are_archived(ws, conflict, clock):
    clock.advance(days=29)
    dream(ws)
    assert review.pending(ws)
    clock.advance(days=2)
    dream(ws)
    assert texts(ws, "archived") == ["I live in Izmir."]


def test_a_note_reaches_the_prompt_only_once_approved(ws):
    turn = say(ws, "Let's carry on with the billing migration.")
    verdict = propose(ws, "Focused on billing.", turn, kind="focus")
    assert "billing" not in context(ws)
    review.apply(ws, [verdict.fact])
    assert "Focused on billing." in context(ws)
    assert "Focused on billing." in (ws.folder / "DREAMS.md").read_text()


def test_auto_apply_approves_notes_but_never_guesses_about_the_user(ws, monkeypatch):
    monkeypatch.setenv("CITEMEM_DREAM_AUTO_APPLY", "true")
    turn = say(ws, "What should people with diabetes eat?")
    propose(ws, "Focused on meals.", turn, kind="focus")
    propose(ws, "Focused on diets.", turn, kind="focus")
    propose(ws, "Has diabetes.", turn)
    assert (texts(ws), texts(ws, "pending")) == (["Focused on diets."], ["Has diabetes."])


def test_a_mood_needs_its_switch(ws, monkeypatch):
    turn = say(ws, "What a day!")
    assert propose(ws, "Cheerful.", turn, kind="mood").outcome == "refused"
    monkeypatch.setenv("CITEMEM_DREAM_MOOD", "true")
    assert propose(ws, "Cheerful.", turn, kind="mood").outcome == "pending"


def test_a_taught_procedure_is_one_skill_through_review(ws, monkeypatch):
    monkeypatch.setenv("CITEMEM_DREAM_AUTO_APPLY", "true")
    run = teach(ws, RELEASE.format(last="Push the tag."))
    assert skills(ws) == []
    review.apply(ws, run.pending)
    review.apply(ws, teach(ws, RELEASE.format(last="Upload the wheel.")).pending)
    [skill] = skills(ws)
    [file] = ws.folder.glob("skills/*/SKILL.md")
    assert "Upload the wheel" in file.read_text() and "Push the tag" not in file.read_text()
    remove_skill(ws, skill.name)
    assert not file.exists()


def test_applying_a_whole_run_does_not_bring_back_what_was_corrected_since(ws, monkeypatch):
    monkeypatch.setenv("CITEMEM_DREAM_REVIEW_ALL", "true")
    run = teach(ws, "I work at Acme. I am allergic to peanuts.")
    remember(ws, "I work at Globex.")
    review.apply(ws, run.pending)
    assert texts(ws) == ["I am allergic to peanuts.", "I work at Globex."]
    assert texts(ws, "superseded") == ["I work at Acme."]


def test_a_skill_taught_in_a_project_stays_there(home, tmp_path):
    def teach_in(name, last):
        (tmp_path / name).mkdir()
        with Memory(home, project=tmp_path / name) as memory:
            memory.record(name, "user", RELEASE.format(last=last))
            memory.dream()
        with Workspace(home, project=tmp_path / name) as ws:
            review.apply(ws, [fact.id for fact in select_facts(ws, "pending")])
            return skills(ws)

    [shop], [blog] = teach_in("shop", "Push the tag."), teach_in("blog", "Upload the wheel.")
    folder = home / "profiles/default"
    assert "Push the tag" in (folder / shop.path).read_text()
    assert "Upload the wheel" in (folder / blog.path).read_text()
    with Workspace(home) as ws:
        assert skills(ws) == []
