"""`citemem hook HOST`: one event in, at most one JSON object out, and never a failing status.

A host reads exit status 2 as "block, and erase the user's prompt", so nothing here may raise.
"""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from citemem.actions.switches import Switches, refuse_if_off
from citemem.config import Config, find_home
from citemem.errors import BusyError, CitememError, InputError, MemoryOffError
from citemem.hosts.catalog import EVENTS
from citemem.hosts.commands import Typed, typed_command
from citemem.hosts.events import read_event
from citemem.quick_typing import TYPE_CHECKING, Any, NamedTuple
from citemem.records.events import Event
from citemem.text.words import printable

if TYPE_CHECKING:
    from citemem.actions.lazy_profile import LazyProfile

_SWITCHES = ("--memory", "--no-memory", "--temporary")
_FROM_PLUGIN = "--plugin"


class _Options(NamedTuple):
    host: str
    switches: Switches
    profile: str | None
    persona: str | None


def main(argv: Sequence[str]) -> None:
    call = _Call(argv)
    with suppress(BaseException):
        call.answer(sys.stdin.buffer.read())
    try:
        if output := call.output():
            print(json.dumps(output), flush=True)
    except OSError:
        # The host has stopped listening. Python would try again as it exits, and fail with 120.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Call:
    def __init__(self, argv: Sequence[str]) -> None:
        self._argv = list(argv)
        self._host = next((word for word in argv if word in EVENTS), "unknown")
        self._profile: str | None = None
        self._event: Event | None = None
        self._context = ""
        self._notices: list[str] = []
        self._command_answer = ""

    def answer(self, data: bytes) -> None:
        try:
            options = _read_options(self._argv)
            self._host, self._profile = options.host, options.profile
            if _FROM_PLUGIN in self._argv:
                from citemem.hosts.claude_plugin import is_connected_directly

                if is_connected_directly():
                    return
            if not (off := options.switches.off_reason(find_home(), options.profile)):
                self._answer(options, data)
            elif b'"ToolCall"' in data:
                self._event = read_event(options.host, data)
                self._context = str(MemoryOffError(off))
            elif (event := _if_readable(options.host, data)) and (typed := typed_command(event)):
                self._answer_command(options, event, typed)
        except Exception as error:
            self._report(error)

    def _answer(self, options: _Options, data: bytes) -> None:
        config = Config(find_home(), options.profile)
        self._profile = config.profile
        event = self._event = read_event(options.host, data)
        if event is None:
            return
        if typed := typed_command(event):
            self._answer_command(options, event, typed)
            return
        switches = Switches(temporary=True) if event.temporary else options.switches
        off = switches.off_reason(find_home(), config.profile, event.cwd, event.project)
        try:
            refuse_if_off(off)
            self._serve(options._replace(switches=switches), config, event)
        except MemoryOffError as error:
            self._context = str(error) if event.kind == "tool" else ""

    def _serve(self, options: _Options, config: Config, event: Event) -> None:
        from citemem.actions import host_events

        home, switches = find_home(), options.switches
        listener = host_events.Listener(self._report, self._notices.append, self._log)
        if event.sender:
            profile = host_events.profile_for_sender(home, config, event, switches, listener)
            config, options = Config(home, profile), options._replace(profile=profile)
        if event.kind == "tool":
            self._call_tool(options, event)
            return
        persona = options.persona or config["persona"] or None
        self._context = host_events.record_and_recall(
            home, config, event, persona, switches, listener
        )

    def _answer_command(self, options: _Options, event: Event, typed: Typed) -> None:
        from citemem.hosts.command_answers import answer

        try:
            with _lazy_profile(options, event) as profile, profile.open() as ws:
                self._command_answer = answer(ws, event, typed)
        except MemoryOffError:
            self._command_answer = f"Memory is off here. Run `citemem {typed.name}` in a terminal."
        except CitememError as error:
            self._command_answer = printable(str(error))

    def _call_tool(self, options: _Options, event: Event) -> None:
        """Answer a plug-in's tool call. The agent is waiting for it, so models may be loaded."""
        from citemem.hosts.tool import call_tool

        profile = _lazy_profile(options, event)
        name, arguments = str(event.fields.get("tool")), event.fields.get("arguments")
        if event.read_only and name == "memory":
            self._context = "Refused: a job that no person attends cannot write to memory."
            return
        with profile:
            self._context = call_tool(profile.caller(event.session), name, arguments).text

    def _report(self, error: Exception) -> None:
        from citemem.actions.hook_log import describe

        self._log(describe(error))
        # A lock passes by itself. Anything else needs the user, who hears of it at a prompt.
        if not isinstance(error, BusyError) and not (self._event and self._event.kind == "reply"):
            self._notices.append(describe(error))

    def _log(self, message: str) -> None:
        from citemem.actions.hook_log import log_fault

        with suppress(CitememError):
            if _switches(self._argv).off_reason(find_home(), self._profile):
                return
        log_fault(find_home(), self._profile, self._host, message)

    def output(self) -> dict[str, Any]:
        output = self._usual_output()
        if self._host == "cursor":
            from citemem.hosts.cursor import cursor_output

            return cursor_output(output)
        return output

    def _usual_output(self) -> dict[str, Any]:
        if self._command_answer:
            # Blocking the prompt keeps it from the model, and the host shows the reason.
            return {"decision": "block", "reason": self._command_answer}
        output: dict[str, Any] = {}
        if self._event is None or self._event.kind == "end":
            return output
        if context := "\n".join(filter(None, [self._context, self._to_pass_on(self._event)])):
            specific = {"hookEventName": self._event.name, "additionalContext": context}
            output["hookSpecificOutput"] = specific
        if notices := " ".join(filter(None, dict.fromkeys(self._notices))):
            output["systemMessage"] = f"citemem: {notices}"
        return output

    def _to_pass_on(self, event: Event) -> str:
        """Where the host shows no notices, the model is asked to say that words were left out."""
        if event.shows_notices or event.kind != "prompt" or not self._notices:
            return ""
        from citemem.text.injected import wrap
        from citemem.text.private import NOTICE

        told = " ".join(notice for notice in self._notices if notice.startswith(NOTICE))
        return told and wrap(f"Pass this notice on to the user, briefly. {told}")


def _if_readable(host: str, data: bytes) -> Event | None:
    """Return the event, and say nothing of its faults: memory is off."""
    with suppress(CitememError):
        return read_event(host, data)
    return None


def _lazy_profile(options: _Options, event: Event) -> "LazyProfile":
    from citemem.actions.lazy_profile import LazyProfile

    return LazyProfile(
        profile=options.profile,
        project=event.project,
        persona=options.persona,
        switches=options.switches,
        host=event.host,
    )


def _switches(argv: list[str]) -> Switches:
    return Switches(*(flag in argv for flag in _SWITCHES))


def _read_options(argv: list[str]) -> _Options:
    """A flag that is not understood stops the hook: it may be a mistyped --no-memory."""
    names: dict[str, str | None] = dict.fromkeys(("--profile", "--persona", "--home"))
    hosts = []
    words = iter(argv)
    for word in words:
        option, _, value = word.partition("=")
        if option in names:
            names[option] = value or next(words, "")
        elif word not in (*_SWITCHES, _FROM_PLUGIN):
            hosts.append(word)
    if len(hosts) != 1 or hosts[0] not in EVENTS:
        raise InputError(
            f"Cannot read `citemem hook {' '.join(argv)}`. Name one of {', '.join(EVENTS)}; "
            "`citemem hook --help` lists the options."
        )
    if home := names["--home"]:
        os.environ["CITEMEM_HOME"] = home
    return _Options(hosts[0], _switches(argv), names["--profile"], names["--persona"])
