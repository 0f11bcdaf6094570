import pytest
from serving import API, serving

from citemem import Memory


@pytest.fixture(autouse=True)
def two_projects(home, tmp_path, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")
    (tmp_path / "shop").mkdir()
    for project, day in (
        (tmp_path / "shop", "Friday"),
        (tmp_path / "work", "Monday"),
        (None, "Sunday"),
    ):
        with Memory(home, project=project) as memory:
            memory.record(day, "user", f"The merger closes on {day}.")


def test_search_shows_this_project_and_global_memory_and_counts_the_rest(cli):
    result = cli("search", "merger")
    assert "Monday" in result.stdout
    assert "Sunday" in result.stdout
    assert "Friday" not in result.stdout
    assert "--all-projects would find 1 more" in result.stderr


@pytest.mark.parametrize("option", [("--all-projects",), ("--project", "../shop")])
def test_another_project_is_shown_when_asked_for(cli, option):
    result = cli("search", "merger", *option)
    assert "Friday" in result.stdout
    assert "more" not in result.stderr


@pytest.mark.parametrize("source", [None, "turn", "session"])
def test_a_memory_with_no_project_finds_only_global_memory(memory, source):
    assert [hit.session for hit in memory.search("merger", source=source)] == ["Sunday"]


def test_over_http_only_a_person_may_search_every_project(home):
    with serving(home) as served:
        person, agent = (
            served.client(token, API) for token in (served.token(), served.token("agent"))
        )
        here = person.get("search?q=merger").json()
        assert (len(here["items"]), here["elsewhere"]) == (1, 2)
        assert len(person.get("search?q=merger&all_projects=true").json()["items"]) == 3
        assert agent.get("search?q=merger&all_projects=true").status_code == 403
