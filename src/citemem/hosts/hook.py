"""`citemem hook HOST`: one event in, at most one JSON object out, and never a failing status.

A host reads exit status 2 as "block, and erase the user's prompt", so nothing here may raise.
"""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from citemem.actions.switches import Switches, refuse_if_off
from citemem.config import Config, find_home
from citemem.errors import BusyError, CitememError, InputError, MemoryOffError, StoreError
from citemem.hosts.catalog import EVENTS
from citemem.hosts.events import Event, read_event
from citemem.store.workspace import Workspace

# No more than three waits for a lock can meet in one hook, and all must fit in a second.
_LOCK_SECONDS = 0.2
_SWITCHES = ("--memory", "--no-memory", "--temporary")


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
        self._profile: str | None = None
        self._event: Event | None = None
        self._context = ""
        self._notices: list[str] = []

    def answer(self, data: bytes) -> None:
        try:
            options = _read_options(self._argv)
            self._profile = options.profile
            if not (off := options.switches.off_reason(find_home(), options.profile)):
                self._answer(options, data)
            elif b'"ToolCall"' in data:
                self._event, self._context = (
                    read_event(options.host, data),
                    str(MemoryOffError(off)),
                )
        except Exception as error:
            self._report(error)

    def _answer(self, options: _Options, data: bytes) -> None:
        config = Config(find_home(), options.profile)
        self._profile = config.profile
        event = self._event = read_event(options.host, data)
        if event is None:
            return
        switches = Switches(temporary=True) if event.temporary else options.switches
        off = switches.off_reason(find_home(), config.profile, event.cwd, event.project)
        if event.sender and not off:
            try:
                config = Config(find_home(), self._profile_for_sender(switches, config, event))
                options = options._replace(profile=config.profile)
            except MemoryOffError as error:
                off = error.reason
        if off:
            self._context = str(MemoryOffError(off)) if event.kind == "tool" else ""
        elif event.kind == "tool":
            self._call_tool(options, event)
        else:
            self._record_and_recall(options, config, event)

    def _profile_for_sender(self, switches: Switches, owner: Config, event: Event) -> str:
        """Raises MemoryOffError if no profile may serve the sender."""
        from citemem.store.senders import profile_for

        home, sender = find_home(), str(event.sender)
        if owner["database_url"]:
            # A server keeps some of the owner's settings. If it is down, the turn is put by.
            with suppress(StoreError), Workspace(profile=owner.profile, light=True) as ws:
                owner = ws.config
        refuse_if_off(switches.off_by_settings(owner))
        if profile := profile_for(home, owner, sender, create=not event.read_only):
            return profile
        if event.kind == "prompt" and not event.read_only:
            self._log(
                "A message came with no sender's id, so it got no memory. If only you can "
                f"write that way, run `citemem sender claim {sender}`."
            )
        raise MemoryOffError("it is not known who is writing")

    def _record_and_recall(self, options: _Options, config: Config, event: Event) -> None:
        from citemem.hosts.event_handler import EventHandler, put_by

        home, persona = find_home(), options.persona or config["persona"] or None
        folder = home / "profiles" / config.profile
        is_missing = not config["database_url"] and not (folder / "memory.db").exists()
        try:
            ws = Workspace(
                profile=config.profile,
                project=event.project,
                persona=persona,
                notify=self._notices.append,
                timeout=_LOCK_SECONDS,
                light=True,
            )
        except StoreError as error:
            self._report(error)
            if folder.is_dir():
                put_by(folder, event, persona)
            return
        with ws:
            if is_missing:
                self._log(f"There was no store in {folder}, so an empty one was started.")
            if options.switches.off_by_settings(ws.config, event.cwd, event.project):
                return
            handler = EventHandler(ws, event, self._report)
            handler.run()
            self._context = handler.context
            self._notices.append(handler.notice)

    def _call_tool(self, options: _Options, event: Event) -> None:
        """For the plug-ins. An agent has asked and is waiting, so the models may be loaded."""
        from citemem.hosts.link import Link
        from citemem.hosts.tool import call_tool

        link = Link(
            profile=options.profile,
            project=event.project,
            persona=options.persona,
            switches=options.switches,
            host=event.host,
        )
        name, arguments = str(event.fields.get("tool")), event.fields.get("arguments")
        if event.read_only and name == "memory":
            self._context = "Refused: a job that no person attends cannot write to memory."
            return
        with link:
            self._context = call_tool(link.caller(event.session), name, arguments).text

    def _report(self, error: Exception) -> None:
        from citemem.hosts.faults import describe

        self._log(describe(error))
        # A lock passes by itself. Anything else needs the user.
        if not isinstance(error, BusyError):
            self._notices.append(describe(error))

    def _log(self, message: str) -> None:
        from citemem.hosts.faults import log_fault

        with suppress(CitememError):
            if _switches(self._argv).off_reason(find_home(), self._profile):
                return
        host = next((word for word in self._argv if word in EVENTS), "unknown")
        log_fault(find_home(), self._profile, host, message)

    def output(self) -> dict[str, Any]:
        output: dict[str, Any] = {}
        if self._event is None or self._event.kind in ("reply", "end"):
            return output
        if self._context:
            specific = {"hookEventName": self._event.name, "additionalContext": self._context}
            output["hookSpecificOutput"] = specific
        if notices := " ".join(filter(None, dict.fromkeys(self._notices))):
            output["systemMessage"] = f"citemem: {notices}"
        return output


def _switches(argv: list[str]) -> Switches:
    return Switches(*(flag in argv for flag in _SWITCHES))


def _read_options(argv: list[str]) -> _Options:
    """A flag that is not understood stops the hook: it may be a mistyped --no-memory."""
    names: dict[str, str | None] = {"--profile": None, "--persona": None}
    hosts = []
    words = iter(argv)
    for word in words:
        option, _, value = word.partition("=")
        if option in names:
            names[option] = value or next(words, "")
        elif word not in _SWITCHES:
            hosts.append(word)
    if len(hosts) != 1 or hosts[0] not in EVENTS:
        raise InputError(
            f"Cannot read `citemem hook {' '.join(argv)}`. Name one of {', '.join(EVENTS)}; "
            "`citemem hook --help` lists the options."
        )
    return _Options(hosts[0], _switches(argv), names["--profile"], names["--persona"])
