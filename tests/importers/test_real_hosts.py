"""Importing folders that nanobot's and Hermes's own code wrote."""

import os
import subprocess

import pytest
from import_samples import ANSWER, EXCHANGE, QUESTION

from citemem import Memory
from citemem.importers.run import import_path
from citemem.ledger.facts import select_facts
from citemem.transcript.summaries import latest_summaries
from citemem.transcript.turns import list_turns

pytestmark = pytest.mark.hosts

NANOBOT = f"""
from pathlib import Path
from nanobot.agent.memory import MemoryStore
from nanobot.runtime_context import RuntimeContextBlock, append_runtime_context
from nanobot.session.manager import SessionManager
from nanobot.utils.helpers import sync_workspace_templates

workspace = Path.home() / ".nanobot/workspace"
workspace.mkdir(parents=True)
sync_workspace_templates(workspace)
store = MemoryStore(workspace)
user = store.read_user().replace("(your name)", "Ada")
store.write_user(user.replace("[ ] Casual", "[x] Casual"))
store.write_memory(store.read_memory().replace("(Things to remember)", "- I prefer tabs."))
store.write_soul(store.read_soul() + "- Answer in haiku on Fridays.")
store.append_history("Reformatted the shop.")
store.append_history("[RAW] 1 messages\\nUSER: I am a raw dump.")

sessions = SessionManager(workspace)
session = sessions.get_or_create("cli:direct")
goal = RuntimeContextBlock("goal", "I am a goal. " * 50)
content, marker = append_runtime_context({QUESTION!r}, [goal])
session.add_message("user", content, _runtime_context=marker)
session.add_message("assistant", {ANSWER!r})
session.commit_summary_checkpoint("I am a summary.")
sessions.save(session)
sessions._store.set_archived(["cli:direct"], True)
while sessions._store.compress_archived("cli:direct", "9999"):
    pass

import sqlite3
database = sqlite3.connect(next(Path.home().rglob("sessions.sqlite3")))
assert database.execute("SELECT 1 FROM messages WHERE typeof(record) = 'blob'").fetchone()
"""

HERMES = f"""
from hermes_cli.config import ensure_hermes_home
from hermes_state import SessionDB
from agent.context_compressor import SUMMARY_PREFIX
from tools.memory_tool import MemoryStore

ensure_hermes_home()
store = MemoryStore()
store.load_from_disk()
store.add("user", "I prefer tabs.")
store.add("memory", "The shop deploys in two steps:\\nbuild, then ship.")
store.add("memory", "Backups run nightly.")

db = SessionDB()
db.create_session("s-1", "cli")
db.append_message("s-1", "user", [{{"type": "text", "text": {QUESTION!r}}}])
db.append_message("s-1", "tool", "I am a file.")
db.append_message("s-1", "assistant", {ANSWER!r})
db.rewind_to_message("s-1", db.append_message("s-1", "user", "I was rewound."))
kept = db.get_messages_as_conversation("s-1")[-1]
db.archive_and_compact("s-1", [{{"role": "user", "content": SUMMARY_PREFIX + " I like Go."}}, kept])
db.close()
"""

MEM0 = """
import json
from pathlib import Path
from mem0 import Memory
from mem0.embeddings.mock import MockEmbeddings

unused = {"provider": "openai", "config": {"api_key": "none"}}
store = {"provider": "qdrant", "config": {"path": f"{Path.home()}/q", "embedding_model_dims": 10}}
memory = Memory.from_config({"vector_store": store, "llm": unused, "embedder": unused})
memory.embedding_model = MockEmbeddings()
memory.add("Keeps bees", user_id="ada", metadata={"app": "chat"}, infer=False)
memory.add("Rows on Sundays", user_id="bo", expiration_date="2099-01-31", infer=False)
for user in ("ada", "bo"):
    (Path.home() / f"{user}.json").write_text(json.dumps(memory.get_all(filters={"user_id": user})))
"""


def written_by(variable, script, folder):
    if not (python := os.environ.get(variable)):
        pytest.skip(f"Set {variable} to an interpreter that has the host installed.")
    folder.mkdir()
    env = {"HOME": str(folder), "PATH": os.environ["PATH"], "DO_NOT_TRACK": "1"}
    env["MEM0_TELEMETRY"] = "False"
    offline = ["unshare", "--map-root-user", "--net"]
    result = subprocess.run(
        [*offline, python, "-c", script], env=env, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return folder


def imported(ws, path):
    def files():
        return {file: file.read_bytes() for file in path.parent.rglob("*") if file.is_file()}

    before = files()
    assert import_path(ws, path).problems == []
    assert files() == before
    assert [(turn.role, turn.text) for turn in list_turns(ws.db)] == EXCHANGE
    return {fact.text: fact.basis for fact in select_facts(ws, everywhere=True)}


@pytest.mark.parametrize("inner", [".nanobot", ".nanobot/workspace"])
def test_nanobots_folder(inner, ws, tmp_path):
    home = written_by("NANOBOT_PYTHON", NANOBOT, tmp_path / "nanobot")
    assert imported(ws, home / inner) == {
        "Name: Ada": "reported",
        "Communication Style: Casual": "reported",
        "Answer in haiku on Fridays.": "reported",
        "I prefer tabs.": "stated",
    }
    assert [summary.text for summary in latest_summaries(ws.db, 9)] == ["Reformatted the shop."]


def test_mem0s_memories(memory, home, tmp_path):
    folder = written_by("MEM0_PYTHON", MEM0, tmp_path / "mem0")
    for user in ("ada", "bo"):
        assert memory.import_path(folder / f"{user}.json").problems == []
    with Memory(home, profile="ada") as ada, Memory(home, profile="bo") as bo:
        assert [(f.text, f.metadata) for f in ada.facts()] == [("Keeps bees", {"app": "chat"})]
        assert [(f.text, f.valid_until.year) for f in bo.facts()] == [("Rows on Sundays", 2099)]


def test_hermes_folder(ws, tmp_path):
    home = written_by("HERMES_PYTHON", HERMES, tmp_path / "hermes")
    assert imported(ws, home / ".hermes") == {
        "I prefer tabs.": "stated",
        "The shop deploys in two steps: build, then ship.": "reported",
        "Backups run nightly.": "reported",
    }
