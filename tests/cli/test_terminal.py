"""Chat and the browser, driven through a pseudo-terminal and read from an emulated screen."""

import base64
import os
import sys
import time

import pexpect
import pyte
import pytest

END = "\x1b[F"


class Terminal:
    def __init__(self, *arguments):
        self.screen = pyte.Screen(110, 30)
        self.raw = ""
        self._stream = pyte.Stream(self.screen)
        self.process = pexpect.spawn(
            sys.executable,
            ["-m", "citemem", *arguments],
            env=os.environ | {"TERM": "xterm-256color"},
            dimensions=(30, 110),
            encoding="utf-8",
        )

    def send(self, keys, then):
        """Type, and wait until the screen shows something."""
        self.process.send(keys)
        deadline = time.monotonic() + 60
        while then not in "\n".join(self.screen.display):
            assert time.monotonic() < deadline, "\n".join(self.screen.display)
            try:
                output = self.process.read_nonblocking(65536, 0.2)
            except pexpect.TIMEOUT:
                continue
            self.raw += output
            self._stream.feed(output)

    def leave(self, keys):
        self.process.send(keys)
        self.process.expect(pexpect.EOF, timeout=60)
        return self.process.wait()


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")
    monkeypatch.setenv("CITEMEM_DREAM_ENABLED", "false")
    opened = []
    yield lambda *arguments: opened.append(Terminal(*arguments)) or opened[-1]
    for each in opened:
        each.process.close(force=True)


def test_a_chat_streams_remembers_and_opens_the_browser(terminal, scripted, memory):
    scripted.always("Hello from the model.\x1b[2J")
    chat = terminal("chat")
    chat.send("", then="Memory is on")
    chat.send("hi\r", then="Hello from the model.\\x1b[2J")
    chat.send("/remember I like [b]tea[/b].\r", then="Save it?")
    chat.send("y\r", then="Saved as #1")
    chat.send("/memory\r", then="Copy path")
    chat.send("", then="- I like [b]tea[/b].")
    assert [fact.text for fact in memory.facts()] == ["I like [b]tea[/b]."]
    chat.process.send("q")
    chat.process.expect("\x1b\\[\\?1049l(?s:.*)> ", timeout=60)
    assert chat.leave("/quit\r") == 0


def test_the_browser_copies_deletes_a_log_and_toggles_memory(terminal, memory, cli):
    memory.record("s", "user", "Explain how the billing service retries failed payments.")
    memory.compact("s")
    assert memory.search("billing", source="summary")
    folder = memory.path("USER.md").parent
    [log] = folder.glob("sessions/*.md")
    browser = terminal("browse")
    browser.send("", then="tokens")
    browser.send("y", then="Copied")
    assert base64.b64encode(str(folder / "USER.md").encode()).decode() in browser.raw
    browser.send("x", then="Only a session log")
    browser.send(END, then="billing service")
    browser.send("x", then="Press x again")
    assert log.exists()
    browser.send("x", then="Deleted")
    browser.send("t", then="memory is off")
    assert browser.leave("q") == 0
    assert not log.exists()
    assert (
        memory._ws.db.column("SELECT key FROM entries WHERE profile = :p AND kind = 'summary'")
        == []
    )
    assert cli("config", "get", "memory.enabled", "--profile", "default").output == "false\n"
