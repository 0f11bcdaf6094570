"""Most of a hook's time goes on loading modules, so these tests hold what it may load."""

import json
import subprocess
import sys

import pytest

from citemem import Memory

pytestmark = pytest.mark.sqlite_only

LIBRARIES = """__future__ _blake2 atexit bisect contextlib encodings.utf_8_sig errno gc json mmap
    pathlib sqlite3 Stemmer struct unicodedata citemem.system citemem.text.hashes"""
MOST_OF_OURS = 120
ONLY_FOR_WRITERS = (
    *("memory", "importers", "sync", "learn", "records.stored", "ledger.draft", "erase.run"),
    *("documents.markdown", "documents.two_way", "gate.extract", "gate.support", "gate.conflicts"),
    *("models.model_files", "models.embedding", "recall.vectors", "store.postgres"),
)
MAY_COMPILE_AT_IMPORT = {"citemem.text.terms", "citemem.text.sentences"}

HOOK = "import sys, citemem.cli; sys.argv[1:] = ['hook', 'claude-code']; citemem.cli.main()"
REPORT = """
import json, re, sys
compiling = [
    name for name, module in sys.modules.items()
    if name.startswith("citemem") and re.Pattern in map(type, vars(module).values())
]
print(json.dumps([list(sys.modules), compiling]))
"""


def run(code, event=None):
    """What the code printed, the modules that it loaded, and ours that hold a compiled pattern."""
    command = [sys.executable, "-uc", code + REPORT]
    done = subprocess.run(command, input=json.dumps(event), capture_output=True, text=True)
    assert done.stderr == ""
    *printed, report = done.stdout.splitlines()
    return "".join(printed), *map(set, json.loads(report))


def test_a_prompt_after_a_dream_loads_only_what_is_allowed(home, tmp_path, monkeypatch):
    monkeypatch.delenv("CITEMEM_DREAM_ENABLED")
    project = tmp_path / "shop"
    project.mkdir()
    event = {"session_id": "now", "cwd": str(project)}
    with Memory(home, project=project) as memory:
        run(HOOK, event | {"hook_event_name": "SessionStart"})
        memory.record("before", "user", "Why is the invoice job so slow?")
        memory.record("before", "assistant", "The invoice table lacked an index. I added one.")
        memory.record("before", "user", "Remember that I prefer tabs to spaces.")
        memory.dream()
        memory.record("beside", "user", "Rename the login page.")
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Why is the invoice job slow again?"}

    answer, loaded, compiling = run(HOOK, event | prompt)

    assert "lacked an index" in answer and "Learned #1" in answer
    ours = {name.removeprefix("citemem.") for name in loaded if name.startswith("citemem")}
    others = {name for name in loaded if not name.startswith("citemem")}
    assert others - run(f"import {', '.join(LIBRARIES.split())}")[1] == set()
    assert not others & {"hashlib", "subprocess", "threading", "typing", "dataclasses"}
    assert not ours.intersection(ONLY_FOR_WRITERS)
    assert len(ours) <= MOST_OF_OURS
    assert compiling <= MAY_COMPILE_AT_IMPORT
