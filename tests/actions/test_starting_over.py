import json

import pytest
from talking import facts, say, teach, texts

from citemem.actions.clear import clear, plan
from citemem.actions.editing import forget, remember
from citemem.actions.fork import fork
from citemem.actions.freeze import unfreeze
from citemem.actions.undo import undo
from citemem.actions.verify import verify
from citemem.documents.sync import sync
from citemem.errors import ConflictError, FrozenError, InputError
from citemem.learn.compaction import compact
from citemem.learn.dream import dream
from citemem.recall import index
from citemem.store.workspace import Workspace
from citemem.transcript.turns import list_turns

OWN, SHARED, SOUL = "We use pnpm in this repo.", "I live in Berlin.", "Be brief."


@pytest.fixture(autouse=True)
def words_alone(home, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")


@pytest.fixture
def project(home, clock, tmp_path):
    with Workspace(home, project=tmp_path / "work", clock=clock) as opened:
        teach(opened, f"{OWN} {SHARED}")
        remember(opened, SOUL, target="soul")
        compact(opened, "chat")
        index.catch_up(opened)
        yield opened


@pytest.mark.parametrize(
    ("scope", "left"), [("project", [SHARED, SOUL]), ("global", [OWN, SOUL]), ("all", [SOUL])]
)
def test_clear_takes_its_scope_and_can_be_undone(project, scope, left):
    before = facts(project)
    change = clear(project, scope).change
    assert texts(project) == left
    assert len(list_turns(project.db)) == 1
    assert plan(project, scope).is_empty
    assert {check.outcome for check in verify(project).checks} == {"ok"}
    undo(project, change.id)
    assert facts(project) == before


def test_dream_does_not_learn_the_cleared_things_again(project, clock):
    said = clock()
    say(project, "We deploy this project with Ansible.", session="waiting")
    clear(project)
    teach(project, OWN, session="old export", at=said)
    assert texts(project) == [SHARED, SOUL]
    assert list(project.folder.glob("projects/*/sessions/*")) == []
    teach(project, OWN, session="new")
    assert OWN in texts(project)


def test_clear_leaves_other_projects(project, home, tmp_path):
    with Workspace(home, project=tmp_path) as other:
        say(other, "We use Poetry in this repo.", session="elsewhere")
        clear(project, "all")
        dream(other)
        assert texts(other) == [SOUL, "We use Poetry in this repo."]


def test_clear_outside_a_project_names_the_remedy(ws):
    with pytest.raises(InputError, match="--global"):
        clear(ws)


def test_the_command_lists_asks_and_does_not_ask_for_nothing(project, cli):
    assert OWN in cli("clear", input="\n").output
    assert OWN in texts(project)
    assert json.loads(cli("clear", "--yes", "--json").stdout)["change"]
    assert "nothing to clear" in cli("clear").output


def test_a_fork_starts_empty_with_the_same_soul(project, home):
    soul = b"# Me\r\n\r\n## Voice\r\n\r\n* Be brief.\r\n\r\n<!-- mine -->\r\n"
    (project.folder / "SOUL.md").write_bytes(soul)
    sync(project)
    before = facts(project)
    name = fork(project)
    assert (texts(project), list_turns(project.db)) == ([SOUL], [])
    assert (project.folder / "SOUL.md").read_bytes().endswith(b" -->\r\n" + soul)
    assert SHARED not in (project.folder / "USER.md").read_text()
    assert {check.outcome for check in verify(project).checks} == {"ok"}
    assert remember(project, "I prefer tea.").id > before[-1].id
    with Workspace(home, profile=name, project=project.place.root) as archive:
        assert facts(archive) == before
        assert SHARED in (archive.folder / "USER.md").read_text()


def test_an_archive_is_read_only(project, home):
    with Workspace(home, profile=fork(project)) as archive:
        with pytest.raises(FrozenError):
            say(archive, "Hello")
        for change in (unfreeze, lambda ws: forget(ws, 2)):
            with pytest.raises(ConflictError, match="archive"):
                change(archive)
        assert archive.frozen
