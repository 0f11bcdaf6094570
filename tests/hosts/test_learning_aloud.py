import threading
from pathlib import Path

import pytest

from citemem import Memory
from citemem.actions import background
from citemem.learn.tool import agent_write
from citemem.text.times import utc_now

PNPM = "We use pnpm here."


@pytest.fixture
def project(monkeypatch):
    monkeypatch.delenv("CITEMEM_DREAM_ENABLED")
    with Memory(project=".") as opened:
        yield opened


@pytest.fixture
def started(monkeypatch, cli):
    """Background runs are asked for as usual, and made in this process."""
    asked = []
    monkeypatch.delenv("CITEMEM_DREAM_BACKGROUND")
    monkeypatch.setattr(background, "_start_detached", lambda ws, *words: asked.append(cli(*words)))
    return asked


def told(hook, **where):
    hook.prompt("Hello.", **where)
    return hook.output.get("systemMessage", "")


def test_each_exchange_is_learned_by_the_next_conversation(hook, project, started):
    for text in ("I'm allergic to peanuts.", "we use pnpm here"):
        hook.prompt(text)
        hook.reply("Noted.")
    assert "we use pnpm here [#2]" in hook.start(host="codex", session="next").lower()
    assert len(started) == 2


@pytest.mark.parametrize("setting", ["CITEMEM_MODEL=openai:paid", "CITEMEM_DREAM_HOURS=1"])
def test_a_paid_model_or_a_chosen_schedule_waits(setting, hook, project, started, monkeypatch):
    project.record("old", "user", "Hello.")
    project.dream()
    monkeypatch.setenv(*setting.split("="))
    hook.prompt(PNPM)
    hook.reply("Noted.")
    assert started == []


def test_one_background_run_goes_one_waits_and_the_rest_leave(ws):
    ran, someone_left = [], threading.Event()

    def run():
        with background.taking_turns(ws) as may_run:
            ran.append(may_run)
            someone_left.set()

    threads = [threading.Thread(target=run) for _ in range(2)]
    with background.taking_turns(ws) as may_run:
        for thread in threads:
            thread.start()
        assert may_run and someone_left.wait(30) and ran == [False]
    for thread in threads:
        thread.join()
    assert ran == [False, True]


def test_what_was_learned_is_said_once_in_its_own_project(hook, project, tmp_path):
    project.remember("I keep bees.")
    project.record("old", "user", PNPM)
    project.dream()
    assert told(hook, session="far", cwd=str(tmp_path / "other")) == ""
    assert told(hook, host="nanobot") == ""
    line = 'citemem: Learned #2 "We use pnpm here". To take back: `/citemem:forget 2`.'
    assert told(hook, source="sdk") == told(hook) == line
    project.record("old", "user", PNPM)
    project.dream()
    assert told(hook) == told(hook, host="codex") == ""


def test_the_way_to_take_back_a_replacement_brings_back_the_old_fact(hook, ws, memory):
    ws.clock = utc_now
    agent_write(ws, "add", text="The user keeps bees.")
    told(hook)
    agent_write(ws, "replace", old="#1", text="The user keeps hens.")
    hook.reply("Noted.")
    line = hook.output["systemMessage"]
    assert '#2 "The user keeps hens" in place of #1' in line
    hook.prompt(line.split("`")[1])
    assert [fact.id for fact in memory.facts()] == [1]
    agent_write(ws, "remove", old="#1")
    assert "Dropped #1." in told(hook)


@pytest.mark.parametrize(
    ("host", "files", "is_injected"),
    [
        ("codex", {"AGENTS.md": "# Rules\r\n\r\n* we use **pnpm** here\r\n"}, False),
        ("claude-code", {"AGENTS.md": f"Be brief. {PNPM}"}, False),
        ("claude-code", {"CLAUDE.md": "@docs.md", "docs.md": PNPM}, False),
        ("claude-code", {"CLAUDE.md": "Be brief.", "AGENTS.md": PNPM}, True),
        ("gemini", {"AGENTS.md": PNPM}, True),
        ("codex", {"AGENTS.md": "It is not true that we use pnpm here."}, True),
    ],
)
def test_what_the_host_reads_for_itself_is_not_injected(host, files, is_injected, hook, project):
    project.remember(PNPM, target="memory")
    project.remember("The queue runs on NATS.", target="memory")
    for name, text in files.items():
        Path(name).write_text(text)
    block = hook.start(host=host) + hook.prompt("Do we use pnpm here?", host=host)
    assert (PNPM in block) == is_injected
    assert "NATS" in block and "left out" not in block
