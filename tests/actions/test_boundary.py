"""What import-linter cannot see: surfaces leave the store alone, and a hook loads few actions."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import citemem

pytestmark = pytest.mark.no_database

SOURCE = Path(citemem.__file__).parent
SURFACES = [
    *SOURCE.glob("*memory.py"),
    *(file for name in ("cli", "web", "hosts") for file in (SOURCE / name).rglob("*.py")),
]


def nodes(file):
    return ast.walk(ast.parse(file.read_text("utf-8")))


def test_no_surface_reaches_through_an_open_profile_to_its_store():
    reached = [
        f"{file.name}:{node.lineno} .{node.attr}"
        for file in SURFACES
        for node in nodes(file)
        if isinstance(node, ast.Attribute) and node.attr in ("db", "lock", "writing", "cache")
    ]

    assert reached == []


def test_no_surface_imports_a_name_that_an_action_only_imported():
    passed_through = []
    for file in SURFACES:
        for node in nodes(file):
            if isinstance(node, ast.ImportFrom) and str(node.module).startswith("citemem.actions."):
                action = SOURCE / "actions" / f"{node.module.rpartition('.')[2]}.py"
                imports = [each for each in nodes(action) if isinstance(each, ast.ImportFrom)]
                foreign = {name.asname or name.name for each in imports for name in each.names}
                passed_through += [(file.name, n.name) for n in node.names if n.name in foreign]

    assert passed_through == []


def test_a_hook_loads_only_the_actions_that_it_uses(ws):
    script = (
        "import sys; from citemem.hosts.hook import main; main(['claude-code']); "
        "print(*sorted(name for name in sys.modules if name.startswith('citemem.actions.')))"
    )
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Hello there."}
    done = subprocess.run(
        [sys.executable, "-c", script], input=json.dumps(event), capture_output=True, text=True
    )

    loaded = [name.rpartition(".")[2] for name in done.stdout.splitlines()[-1].split()]
    assert loaded == ["announcing", "briefing", "host_events", "refresh", "switches", "work"]


def test_every_module_that_the_architecture_page_names_exists():
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text("utf-8")
    named = re.findall(r"`(?!tests/|profiles/)([a-z_]+/[a-z_/]*(?:\.py)?)`", page)

    assert named
    roots = (SOURCE, Path(__file__).parents[2])
    assert [name for name in named if not any((root / name).exists() for root in roots)] == []
