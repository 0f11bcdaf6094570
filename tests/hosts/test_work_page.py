"""The dashboard's view of what agents did in a project."""

import subprocess
from pathlib import Path

import pytest
from databases import SERVER
from serving import Visitor, serving

from citemem import Memory
from citemem.actions.lazy_profile import LazyProfile
from citemem.hosts.tool import call_tool


@pytest.fixture
def visitor(home, hook, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")
    subprocess.run(["git", "init", "-q"], check=True)
    hook.prompt("Why is the build red?")
    with LazyProfile(host="claude-code", project=".") as profile:
        finding = {"action": "add", "text": "The tests need `TZ=UTC`.", "target": "memory"}
        call_tool(profile.caller("s1"), "memory", finding)
    hook.reply("I fixed the clock. Still to do: the fixtures.")
    with Memory(home) as memory:
        memory.remember("Releases ship on Tuesdays.", target="memory")
    with serving(home) as served:
        yield Visitor(served)


def test_the_latest_work_and_the_findings_are_shown_and_a_fact_is_moved(visitor, home):
    page = visitor.get("work")
    assert all(words in page for words in ("build red?", "the fixtures", "TZ=UTC"))
    assert "An agent found this out" in visitor.get("memory", fact=1)
    assert "Moved #2 to work." in visitor.post("facts/2/move", project="work")
    assert "Moved #2 to global memory." in visitor.post("facts/2/move", project="")
    assert "stays in its project" in visitor.post("facts/1/move", 409, project="")


def test_sharing_writes_what_it_showed_and_never_from_a_shared_server(visitor):
    if SERVER:
        assert "citemem share 1" in visitor.get("facts/1/share", status=409)
        return
    stale, file = visitor.get("facts/1/share"), Path("AGENTS.md")
    file.write_text("# Rules\n")
    fresh = visitor.press(stale, "Write it to the file")
    assert file.read_text() == "# Rules\n"
    visitor.press(fresh, "Write it to the file")
    assert file.read_text().startswith("# Rules\n") and "TZ=UTC" in file.read_text()
