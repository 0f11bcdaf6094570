"""`citemem chat` and `browse`."""

import sys
from collections.abc import Callable
from contextlib import suppress

import click

from citemem.actions.background import start_if_due
from citemem.actions.documents import list_documents
from citemem.actions.opening import OpenProfile
from citemem.actions.settings import set_for_profile
from citemem.actions.switches import Switches
from citemem.cli.common import (
    chosen_profile,
    json_option,
    open_profile,
    persona_option,
    profile_option,
    with_profile,
    working_project,
)
from citemem.cli.hosts import switch_options
from citemem.cli.output import dim, say, show, show_diff, show_json, show_table, styled
from citemem.config import Config, find_home
from citemem.errors import CitememError, FrozenError
from citemem.hosts.chat.commands import Commands
from citemem.hosts.chat.conversation import Conversation


@click.command()
@switch_options
@click.option("--model", metavar="PROVIDER:NAME", help="The model for this chat.")
@profile_option
@persona_option
def chat(temporary: bool, no_memory: bool, memory: bool, model: str | None) -> None:
    """Chat with the configured model, which remembers and recalls. /help lists the commands."""
    switches, flags = Switches(memory, no_memory, temporary), {"chat.model": model}
    off = switches.off_reason(find_home(), chosen_profile(), working_project())
    ws = None if switches.is_temporary else open_profile(flags=flags, switches=switches)
    if ws and not off:
        off = ws.off_reason()
    config = ws.config if ws else Config(find_home(), chosen_profile(), flags)
    conversation = Conversation(config, ws, memory=not off)
    if ws and not off:
        ws.refuse_if_frozen()
    state = f"Memory is off: {off}." if off else "Memory is on."
    show(dim(f"{conversation.model_name}. {state} /help lists the commands."), err=True)
    failed = _Terminal(conversation, ws).run()
    if ws and conversation.memory_on:
        start_if_due(ws, session_ended=True)
    if failed and not sys.stdin.isatty():
        sys.exit(1)


class _Terminal:
    """Runs a chat line by line, not full screen, so that scrollback, selection and pipes work."""

    def __init__(self, conversation: Conversation, ws: OpenProfile | None) -> None:
        self._conversation = conversation
        self._commands = Commands(conversation)
        self._ws = ws
        self._mid_line = False

    def run(self) -> bool:
        """Chat until the input ends, and say whether anything failed."""
        with suppress(ImportError):
            import readline  # noqa: F401 (importing it gives `input` its line editing)
        failed = False
        while (line := _read_line()) is not None:
            try:
                if not self._handle(line):
                    break
            except KeyboardInterrupt:
                show(dim("Stopped."), err=True)
            except FrozenError:
                raise
            except CitememError as error:
                show(styled(error, "red"), err=True)
                failed = True
        return failed

    def _handle(self, line: str) -> bool:
        response = self._commands.handle(line)
        if response is None:
            if line.strip():
                self._reply(line)
            return True
        if response.text:
            say(response.text)
        show_diff(response.diff)
        if response.question:
            show(styled(response.question, "yellow"))
        if response.then == "browse" and self._ws:
            self._conversation.memory_on = _browse(self._ws, self._conversation.memory_on)
        return response.then != "quit"

    def _reply(self, line: str) -> None:
        try:
            self._conversation.reply(line, self._write, self._note)
        finally:
            self._end_line()
        if self._conversation.is_long:
            self._note(f"A summary stands in for {self._conversation.compact()} turns.")

    def _write(self, piece: str) -> None:
        self._mid_line = not piece.endswith("\n") if piece else self._mid_line
        click.echo(styled(piece), nl=False)

    def _note(self, text: str) -> None:
        self._end_line()
        show(dim(f"[memory] {text}"), err=True)

    def _end_line(self) -> None:
        if self._mid_line:
            self._write("\n")


def _read_line() -> str | None:
    try:
        return input("\n> " if sys.stdin.isatty() else "")
    except (EOFError, KeyboardInterrupt):
        return None
    except UnicodeDecodeError:
        show(styled("That line is not valid text in this terminal's encoding.", "red"), err=True)
        return ""


@click.command()
@json_option
@with_profile
def browse(ws: OpenProfile, as_json: bool) -> None:
    """Browse the global, project and session files. In a pipe, list them."""
    if as_json:
        show_json(list_documents(ws))
        return

    def toggled(on: bool) -> bool:
        set_for_profile(ws, "memory.enabled", on)
        return bool(ws.config["memory.enabled"])

    _browse(ws, ws.config["memory.enabled"], toggled)


def _browse(ws: OpenProfile, memory_on: bool, switch: Callable[[bool], bool] = bool) -> bool:
    """Show the browser, and return whether memory is on when it is closed."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        files = [(file.path, file.entries, file.tokens) for file in list_documents(ws)]
        show_table(files, ("File", "Entries", "Tokens"))
        return memory_on
    from citemem.cli.browser import Browser

    browser = Browser(ws, memory_on, switch)
    browser.run()
    return browser.memory_on
