"""Work in a repository on the real hosts, with a scripted model. The README's story is one."""

import json
import os
import pty
import re
import select
import subprocess
import termios
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from hosts.test_real_hosts import (  # noqa: F401
    _COMMANDS,
    _SAVED_CHATS,
    hosts_set_up,
    nanobot_left_clean,
    run,
    wait_for,
)

from citemem import Memory

pytestmark = pytest.mark.hosts

README = Path(__file__).parents[2] / "README.md"
RULE = "We use pnpm here."
TASK = f"Add the Stripe webhook handlers. {RULE}"
COMMAND = "TZ=UTC sh test.sh"
FINDING = f"The tests pass only with `{COMMAND}`."
REPLY = "I added checkout.completed. Still to do: invoice.paid and the signature check."
GO_ON = "Pick up what Claude was doing."

# A person at the terminal gives these permissions on screen.
CLAUDE = ["claude", "--permission-mode=default", "--allowedTools=mcp__citemem,Bash"]
CODEX = ["codex", "--dangerously-bypass-hook-trust", "--no-alt-screen"]


def repository(folder, user_home):
    """A repository that both hosts have been told to trust."""
    run("git", "init", "-q", "-b", "webhooks", folder)
    (folder / "test.sh").write_text('test "$TZ" = UTC\n')
    with (user_home / ".codex/config.toml").open("a") as file:
        file.write(f'[projects."{folder}"]\ntrust_level = "trusted"\n')
    settings = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["none"]},
        "projects": {str(folder): {"hasTrustDialogAccepted": True}},
    }
    claude = user_home / ".claude.json"
    claude.write_text(json.dumps(json.loads(claude.read_text()) | settings))
    return folder


@contextmanager
def terminal(folder, *command):
    """Run a host on its own screen. Gives a function that waits for words to be shown there."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, 200))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    environment = os.environ | {"TERM": "xterm-256color"}
    host = subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True, **streams)
    shown = bytearray()

    def screen():
        text = re.sub(r"\x1b\[\d*[CG]", " ", shown.decode(errors="replace"))
        return re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]", "", text)

    def shows(pattern):
        deadline = time.monotonic() + 120
        while not (found := re.search(pattern, screen())):
            assert time.monotonic() < deadline and host.poll() is None, re.sub(
                r"[\s─]+", " ", screen()
            )[-1400:]
            if select.select([ours], [], [], 1)[0]:
                shown.extend(chunk := os.read(ours, 65536))
                # A host asks where the cursor is, and waits for the terminal's answer.
                os.write(ours, b"\x1b[1;1R" * chunk.count(b"\x1b[6n"))
        return found[0]

    try:
        yield shows
    finally:
        host.terminate()
        os.close(ours)
        os.close(theirs)
        host.wait(60)


def patiently(model):
    """On screen, Claude Code offers a server's tools only once it is up, so wait for that."""
    answer = model.answer

    def answer_or_wait(request):
        words, call = answer(request)
        if model.steps and not call and request.get("tools"):
            return "", {"name": "Bash", "arguments": {"command": "sleep 1"}}
        return words, call

    model.answer = answer_or_wait


def given_to(model):
    """The lines of memory in the requests since the last time."""
    blocks = re.findall(r"<citemem-memory>\\n(.*?)</citemem-memory>", model.take())
    lines = json.loads(f'"{"".join(dict.fromkeys(blocks))}"').splitlines()
    return list(filter(None, lines))


def test_codex_picks_up_where_claude_code_left_off(cli, model, user_home, tmp_path, monkeypatch):
    monkeypatch.delenv("CITEMEM_DREAM_ENABLED")
    monkeypatch.delenv("CITEMEM_DREAM_BACKGROUND")
    cli("connect", "claude-code")
    cli("connect", "codex")
    shop = repository(tmp_path / "shop", user_home)
    note = {"action": "add", "target": "memory", "text": FINDING}
    model.steps = [
        ("The tests fail unless the time zone is UTC.", "Bash", {"command": COMMAND}),
        ("", "citemem_memory", note),
    ]
    model.reply = REPLY
    patiently(model)

    with Memory(project=shop) as memory:
        with terminal(shop, *CLAUDE, TASK) as shows:
            noted = shows(r"citemem: The agent noted .*?forget 1`?\.")
        wait_for(lambda: len(memory.facts()) == 2)
    model.take()

    model.reply = "Starting on invoice.paid."
    with terminal(shop, *CODEX, GO_ON) as shows:
        learned = shows(r"citemem: Learned .*?forget 2`?\.")
        shows("Starting on")
    given = given_to(model)

    with terminal(repository(tmp_path / "blog", user_home), *CODEX, GO_ON) as shows:
        shows("Starting on")
    assert not re.search("pnpm|TZ=UTC|invoice.paid and|Stripe", model.take())

    monkeypatch.chdir(shop)
    why = cli("why", 1).output
    assert f"$ {COMMAND}" in why and "unless the time zone is UTC" in why and "claude-code" in why
    story = [f'$ claude "{TASK}"', REPLY, noted, "", f'$ codex "{GO_ON}"', learned]
    story += [f"  │ {line}" for line in given]
    transcript = re.sub(r"\d+ minutes ago", "a moment ago", "\n".join(story))
    assert all(words in transcript for words in (f"{RULE} [#2]", FINDING, "- Open: Still to do"))
    assert transcript in README.read_text("utf-8"), f"Put this in the README:\n{transcript}"


@pytest.mark.parametrize(
    ("host", "shell", "argument"),
    [
        ("codex", "exec_command", "cmd"),
        ("gemini", "run_shell_command", "command"),
        ("hermes", "terminal", "command"),
    ],
)
def test_a_finding_keeps_its_command_and_an_import_doubles_nothing(
    host, shell, argument, cli, model, user_home
):
    cli("connect", host)
    Path("test.sh").touch()
    aside = "The tests fail unless the time zone is UTC."
    note = {"action": "add", "target": "memory", "text": FINDING}
    model.steps = [(aside, shell, {argument: COMMAND}), ("", "citemem_memory", note)]
    model.reply = REPLY

    run(*_COMMANDS[host], "Fix the tests.")

    with Memory(project=".") as memory:
        for chat in user_home.glob(_SAVED_CHATS[host]):
            memory.import_path(chat)
        said = [turn.text for turn in memory.turns()]
    assert said == ["Fix the tests.", aside, COMMAND, REPLY]
    assert f"$ {COMMAND}" in cli("why", 1).output
