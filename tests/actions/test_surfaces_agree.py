"""The library, the command line, the API, the dashboard and agents show the same memory."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from serving import API, Visitor, serving

from citemem import Memory
from citemem.hosts.plain import MemoryTool
from citemem.transcript import spool

BOAT = "My boat is moored in Kiel."


@pytest.fixture
def served(home, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")
    with serving(home) as running:
        yield running


@pytest.fixture
def read(served, memory, cli):
    """Each way to read memory, as a function that returns what it shows."""
    api = served.client(served.token(), API)
    return {
        "Memory.turns": lambda: str(memory.turns()),
        "Memory.search": lambda: str(memory.search("boat")),
        "Memory.facts": lambda: str(memory.facts()),
        "Memory.context": memory.context,
        "search": lambda: cli("search", "boat").output,
        "list": lambda: cli("list").output,
        "context": lambda: cli("context").output,
        "GET turns": lambda: api.get("turns").text,
        "GET search": lambda: api.get("search?q=boat").text,
        "GET facts": lambda: api.get("facts").text,
        "GET context": lambda: api.get("context").text,
        "search page": lambda: Visitor(served).get("search", q="boat"),
        "session page": lambda: Visitor(served).get("session", name="chat"),
        "memory page": lambda: Visitor(served).get("memory"),
    }


def spool_a_turn(ws, text=BOAT):
    spool.keep(ws.folder, spool.Held(None, "chat", "user", text, ws.clock().isoformat()))


def test_a_spooled_turn_is_seen_by_whichever_surface_reads_first(read, ws):
    ways = ["Memory.turns", "Memory.search", "search", "GET turns", "GET search"]
    for number, way in enumerate([*ways, "search page", "session page"]):
        spool_a_turn(ws, f"My boat is at berth B{number}x.")

        assert f"B{number}x" in read[way](), way


def test_a_long_write_holds_up_no_reader_and_loses_no_spooled_turn(ws, memory):
    memory.record("chat", "user", "First.")
    memory.facts()
    spool_a_turn(ws, "Second.")

    with ThreadPoolExecutor() as other, ws.writing():
        assert [turn.text for turn in other.submit(memory.turns).result(30)] == ["First."]
        assert other.submit(memory.facts).result(30) == []

    assert [turn.text for turn in memory.turns()] == ["First.", "Second."]


def test_a_spooled_turn_counts_as_waiting(served, ws, cli):
    spool_a_turn(ws)

    assert served.client(served.token(), API).get("status").json()["waiting"] == 1
    assert "1 turn for Dream" in cli("status").output


def test_a_spooled_turn_is_stored_before_a_later_one(served, ws, memory):
    spool_a_turn(ws, "First.")
    memory.record("chat", "user", "Second.")
    spool_a_turn(ws, "Third.")
    turn = {"session": "chat", "role": "user", "text": "Fourth."}
    served.client(served.token(), API).post("turns", json=turn)

    assert [turn.text for turn in memory.turns()] == ["First.", "Second.", "Third.", "Fourth."]


@pytest.mark.sqlite_only
def test_a_hand_edit_is_seen_by_whichever_surface_reads_first(read, memory):
    memory.remember("I like tea.")
    file = memory.path("USER.md")
    for number, way in enumerate(
        ("Memory.facts", "list", "GET facts", "GET context", "memory page")
    ):
        file.write_text(f"{file.read_text()}- My locker is L{number}x.\n")

        assert f"L{number}x" in read[way](), way


def test_a_switch_set_while_they_are_open_stops_recall_everywhere(read, memory, cli):
    memory.remember(BOAT)
    ways = ("Memory.context", "context", "GET context")
    assert all("Kiel" in read[way]() for way in ways)

    cli("config", "set", "memory.enabled", "false", "--profile", "default")

    assert not any("Kiel" in read[way]() for way in ways)
    with MemoryTool() as tool:
        assert tool({"action": "add", "text": BOAT}).startswith("Memory is off")


def test_search_keeps_to_the_project_until_asked_for_all(read, served, home, tmp_path, cli):
    (tmp_path / "harbour").mkdir()
    with Memory(home, project=tmp_path / "harbour") as elsewhere:
        elsewhere.record("chat", "user", BOAT)

    for way in ("Memory.search", "search", "GET search", "search page"):
        assert "Kiel" not in read[way](), way
    assert "Other projects have 1 more" in read["search page"]()
    assert "Kiel" in Visitor(served).get("search", q="boat", all_projects="true")
    assert json.loads(cli("search", "boat", "--all-projects", "--json").stdout)[0]["text"] == BOAT
