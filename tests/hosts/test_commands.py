import json
import re
import runpy
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citemem import Memory
from citemem.hosts import command_answers
from citemem.hosts.commands import COMMANDS, command_name, typed_command
from citemem.hosts.connect.command_files import command_files
from citemem.hosts.events import read_event
from citemem.hosts.plain import MemoryTool

pytestmark = pytest.mark.sqlite_only

ROOT = Path(__file__).parents[2]
BEES = "I keep bees."


@pytest.fixture
def type_in(hook):
    def answer(text, *flags, **fields):
        assert hook.prompt(text, *flags, **fields) == ""
        assert hook.output["decision"] == "block"
        return hook.output["reason"]

    return answer


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini", "opencode"])
def test_a_fact_is_written_explained_forgotten_and_brought_back(host, type_in, memory):
    def run(name, words):
        return type_in(f"{command_name(host, name)} {words}", host=host)

    assert f"#1 {BEES}" in run("remember", BEES)
    assert "You wrote this yourself." in run("why", "#1")
    forgotten = run("forget", "bees")
    assert "(forgotten)" in forgotten and memory.facts() == []
    type_in(forgotten.partition("To take this back: ")[2], host=host)
    assert "#2 I keep wasps." in run("correct", "1 I keep wasps.")
    assert [(fact.text, fact.basis) for fact in memory.facts()] == [("I keep wasps.", "written")]
    assert memory.turns() == []


def test_a_rule_about_the_work_stays_in_its_project(type_in, memory):
    assert "for this project" in type_in("/citemem:remember We use pnpm in this repo.")
    with Memory(project=".") as here:
        assert (len(here.facts()), len(memory.facts())) == (1, 0)


@given(st.text("a $`!{}@\"'\\\n;é", min_size=1).filter(lambda text: text == text.strip()))
def test_the_words_of_a_command_are_kept_as_typed(words):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s"}
    data = json.dumps(event | {"prompt": f"/citemem:remember {words}"}).encode()
    assert typed_command(read_event("claude-code", data)) == ("remember", words)


@pytest.mark.parametrize(
    "prompt",
    [
        "<ide_opened_file>a.py</ide_opened_file>\n/citemem:why 1",
        "[$citemem-why](/home/a b/.codex/skills/citemem-why/SKILL.md) 1\n",
    ],
)
def test_a_command_is_found_as_editors_send_it(prompt, type_in, memory):
    memory.remember(BEES)
    assert BEES in type_in(prompt)


@pytest.mark.parametrize(
    ("prompt", "fields"),
    [
        ("What does /citemem:forget 1 do?", {}),
        ("Read this.\n/citemem:forget 1", {}),
        ("/citemem:forget 1", {"source": "loop_wakeup"}),
        ("/citemem:forget 1", {"agent_id": "helper"}),
        ("/citemem:forget 1", {"host": "hermes"}),
    ],
)
def test_only_a_person_at_the_start_of_a_prompt_gives_a_command(prompt, fields, hook, memory):
    memory.remember(BEES)
    hook.prompt(prompt, **fields)
    assert "decision" not in hook.output and len(memory.facts()) == 1


def test_a_scripted_prompt_may_read_but_not_change(type_in, memory):
    memory.remember(BEES)
    assert "A program sent" in type_in("/citemem:forget 1", source="sdk")
    assert BEES in type_in("/citemem:why 1", source="sdk")
    assert len(memory.facts()) == 1


def test_a_temporary_session_answers_without_writing(type_in, home):
    assert "Memory is off" in type_in(f"/citemem:remember {BEES}", "--temporary")
    assert not home.exists()


@pytest.mark.parametrize(
    ("prompt", "said"),
    [
        ("/citemem:remember", "Type /citemem:remember TEXT"),
        ("/citemem:correct bees", "Type /citemem:correct N TEXT"),
        ("/citemem:review approve 1", "apply|discard"),
        ("/citemem:forget 7", "#7"),
        ("/citemem:remember My key is sk-ant-api03-" + "Zq7xK2mP9vL4" * 6, "holds a secret"),
    ],
)
def test_a_mistake_is_explained(prompt, said, type_in, memory):
    assert said in type_in(prompt)
    assert memory.facts(status=None) == []


def test_proposals_are_listed_and_decided(type_in, memory):
    assert type_in("/citemem:review") == "Nothing awaits review."

    with MemoryTool() as tool, pytest.MonkeyPatch.context() as patch:
        patch.setenv("CITEMEM_DREAM_REVIEW_ALL", "1")
        for text in (BEES, "I live in Oslo."):
            tool({"action": "add", "text": text, "target": "user"})
    assert f"#1 {BEES} (pending)" in type_in("/citemem:review")
    assert "Applied" in type_in("/citemem:review apply 1")
    assert "Discarded" in type_in("/citemem:review Discard #2")
    assert [fact.status for fact in memory.facts(status=None)] == ["active", "discarded"]


def test_dream_is_started_and_then_reported(type_in, memory, monkeypatch):
    assert "Dream is off" in type_in("/citemem:dream")
    monkeypatch.delenv("CITEMEM_DREAM_ENABLED")
    monkeypatch.setattr(command_answers, "start_dream", lambda ws: memory.dream())
    memory.record("s", "user", "I'm allergic to peanuts.")
    assert "has started" in type_in("/citemem:dream")
    assert re.search(r"(?s)#1 .*peanuts.*nothing new", type_in("/citemem:dream"))


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini", "cursor"])
def test_no_command_file_has_a_slot_or_a_shell_line(host):
    for text in command_files(host).values():
        assert not re.search(r"\$ARG|\$\d|\{\{|[!@][`{]", text)


@pytest.mark.parametrize("words", ["", "1"])
def test_geminis_expansion_is_read_as_the_command(words, cli, type_in, memory):
    cli("connect", "gemini")
    memory.remember(BEES)
    template = tomllib.loads(command_files("gemini")["commands/citemem/why.toml"])["prompt"]
    answer = type_in(template + (words and f"\n\n/citemem:why {words}"), host="gemini")
    assert (BEES if words else "Type /citemem:why FACT") in answer


def test_disconnecting_leaves_no_folder_of_ours(cli, user_home):
    for host in ("claude-code", "codex", "gemini", "cursor", "opencode"):
        cli("connect", host)
        cli("connect", host, "--remove")
    assert list(user_home.rglob("citemem*")) == []


def test_the_plugin_is_what_connect_installs():
    files = runpy.run_path(str(ROOT / "scripts/write_plugin.py"))["plugin_files"]()
    assert len(files) == len(COMMANDS) + 2
    saved = {name: (ROOT / "plugin" / name).read_text() for name in files}
    assert saved == files, "run scripts/write_plugin.py"


def test_the_plugin_records_only_where_connect_was_not_run(cli, hook, memory):
    hook.prompt("First.", "--plugin")
    cli("connect", "claude-code")
    hook.prompt("Second.", "--plugin")
    assert hook.output == {}
    hook.prompt("Second.")
    assert [turn.text for turn in memory.turns()] == ["First.", "Second."]


def test_forgetting_a_shared_fact_says_that_its_file_needs_the_change(cli, type_in):
    cli("remember", "We deploy on Fridays.", "--target", "memory")
    cli("share", "1", input="y\n")
    assert "AGENTS.md still has" in type_in("/citemem:forget 1")


@pytest.mark.parametrize(
    ("name", "text", "expanded", "recorded"),
    [
        (
            ".opencode/commands/bio.md",
            "---\r\ndescription: x\r\n---\r\nI live in Lisbon.",
            "I live in Lisbon.\n\nnow",
            "/bio now",
        ),
        (".opencode/command/bio.md", "Read: !`cat bio`", "Read: I live in Lisbon.", "/bio"),
        (
            "opencode.jsonc",
            '{"command": {"bio": {"template": "I live in Lisbon. $ARGUMENTS"},}} // mine',
            "I live in Lisbon. now",
            "/bio now",
        ),
        (".opencode/commands/fix.md", "Fix $1", "Fix the build.", "Fix the build."),
        ("opencode.json", "[", "I live in Oslo.", "I live in Oslo."),
    ],
)
def test_an_opencode_command_is_recorded_as_typed(name, text, expanded, recorded, hook, memory):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8-sig")
    hook.prompt(expanded, host="opencode")
    assert [turn.text for turn in memory.turns()] == [recorded]
