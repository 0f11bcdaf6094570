import pytest

from citemem import Memory


@pytest.fixture
def told(home, tmp_path):
    """Say something in one project, and give the prompts of that one and of another."""

    def tell(text):
        for name in ("shop", "blog"):
            (tmp_path / name).mkdir()
        with Memory(home, project=tmp_path / "shop") as memory:
            memory.record("chat", "user", text)
            memory.dream()
            here = [fact.text for fact in memory.facts()]
        with Memory(home, project=tmp_path / "blog") as memory:
            return here, [fact.text for fact in memory.facts()]

    return tell


@pytest.mark.parametrize(
    "text",
    [
        "staging db is on port 6543 btw",
        "Always run cargo fmt before committing here.",
        "we use pnpm",
    ],
)
def test_what_is_about_the_work_stays_in_its_project(told, text):
    here, elsewhere = told(text)
    assert (len(here), elsewhere) == (1, [])


@pytest.mark.parametrize(
    "text", ["I'm colour-blind.", "In any repo, never force-push.", "Always answer me in Dutch."]
)
def test_what_is_about_the_person_or_holds_everywhere_is_global(told, text):
    here, elsewhere = told(text)
    assert len(here) == 1 and elsewhere == here
