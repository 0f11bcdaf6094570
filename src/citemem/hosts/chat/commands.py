"""The chat's slash commands. They take a line and give text, and touch no terminal."""

import re
from collections.abc import Callable
from typing import NamedTuple

from citemem.actions import editing, guidance, history
from citemem.actions.dream import dream
from citemem.actions.facts import get_facts
from citemem.actions.opening import OpenProfile
from citemem.actions.undo import undo
from citemem.errors import InputError
from citemem.hosts.chat.conversation import Conversation
from citemem.text.times import stamp

_ALWAYS = {"/help": "List the commands.", "/quit": "Leave."}
_WITH_MEMORY = {
    "/remember [note]": "Review a note, then save it. With no text, the next line is the note.",
    "/compact": "Put a summary in place of the conversation so far.",
    "/flush": "Write the session's log now, and keep the conversation as it is.",
    "/dream": "Learn from the waiting turns.",
    "/dream-log": "Show what Dream last changed.",
    "/dream-restore [ID]": "List Dream's changes, or undo that one alone.",
    "/dream-prompt [init | add RULE]": "Show, create or add to Dream's guidance.",
    "/memory": "Browse the memory files.",
    "/memory on|off": "Switch memory for this chat.",
}
_COMMAND = re.compile(r"(/[a-z][a-z-]*)(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)


class Response(NamedTuple):
    """Shown in order. `then` is `browse` or `quit`, which only the surface can do."""

    text: str = ""
    diff: str = ""
    question: str = ""
    then: str | None = None


class Commands:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._next: Callable[[str], Response] | None = None

    @property
    def offered(self) -> dict[str, str]:
        return (_WITH_MEMORY if self._conversation.began_with_memory else {}) | _ALWAYS

    def handle(self, line: str) -> Response | None:
        """Answer a command, or a line that one is waiting for. None means it is for the model."""
        waiting, self._next = self._next, None
        found = _COMMAND.fullmatch(line.strip())
        if not found:
            return waiting(line.strip()) if waiting else None
        name, argument = found[1].lower(), found[2] or ""
        if name in ("/quit", "/exit"):
            return Response(then="quit")
        if name == "/help":
            width = max(map(len, self.offered))
            return Response("\n".join(f"{k:{width}}  {v}" for k, v in self.offered.items()))
        if name not in {usage.split()[0] for usage in _WITH_MEMORY}:
            raise InputError(f"There is no command {name}. /help lists them.")
        if not self._conversation.began_with_memory:
            raise InputError(f"This chat began without memory, so {name} is not offered.")
        run: Callable[[str], Response] = getattr(self, "_" + name[1:].replace("-", "_"))
        return run(argument)

    @property
    def _ws(self) -> OpenProfile:
        if self._conversation.remembering is None:
            by_settings = self._conversation.memory_on
            remedy = "`citemem config` shows why" if by_settings else "/memory on switches it on"
            raise InputError(f"Memory is off in this chat. {remedy}.")
        return self._conversation.remembering

    def _remember(self, note: str) -> Response:
        ws = self._ws
        if not note:
            self._next = lambda line: self._remember(line) if line else Response("Not saved.")
            return Response(question="What should be remembered?")

        def answered(answer: str) -> Response:
            if answer.lower() not in ("y", "yes"):
                return Response("Not saved.")
            return Response(f"Saved as #{editing.remember(ws, note).id}.")

        diff = editing.preview_remember(ws, note)
        if not diff:
            return Response("That is already known.")
        self._next = answered
        return Response(diff=diff, question="Save it? [y/N]")

    def _compact(self, argument: str) -> Response:
        self._ws.refuse_if_frozen()
        folded = self._conversation.compact()
        return Response(f"A summary stands in for {folded} turns." if folded else "Nothing new.")

    def _flush(self, argument: str) -> Response:
        self._ws.refuse_if_frozen()
        summaries = [summary.text for summary in self._conversation.flush()]
        return Response("\n".join(["Logged:", *summaries]) if summaries else "Nothing new.")

    def _dream(self, argument: str) -> Response:
        run = dream(self._ws)
        if run.id is None:
            return Response("Nothing new." if run.status == "idle" else f"Dream is {run.status}.")
        lines = [f"Dream {run.id} learned {len(run.learned)}, from {run.turns} turns."]
        lines += [f"#{fact.id} {fact.text}" for fact in get_facts(self._ws, run.learned)]
        lines += [f"{len(run.pending)} for `citemem review`."] if run.pending else []
        return Response("\n".join([*lines, run.error or ""]).strip())

    def _dream_log(self, argument: str) -> Response:
        latest = history.list_changes(self._ws, actor="dream", limit=1, latest=True)
        if not (argument or latest):
            return Response("Dream has changed nothing yet.")
        change = history.get_change(self._ws, argument) if argument else latest[0]
        heading = f"{change.id}  {stamp(change.at)}  {change.cause}"
        return Response(heading, history.diff(self._ws, change.id))

    def _dream_restore(self, change_id: str) -> Response:
        ws = self._ws
        if not change_id:
            changes = history.list_changes(ws, actor="dream", limit=10, latest=True)
            lines = [f"{change.id}  {stamp(change.at)}  {change.cause}" for change in changes]
            hint = "/dream-log ID shows one, and /dream-restore ID undoes it."
            return Response(
                "\n".join([*lines, hint]) if lines else "Dream has changed nothing yet."
            )
        if history.get_change(ws, change_id).actor != "dream":
            raise InputError(f"{change_id} is not one of Dream's changes. Use `citemem undo`.")
        return Response("Undone. Later changes stay.", undo(ws, change_id).diff)

    def _dream_prompt(self, argument: str) -> Response:
        action, _, rule = argument.partition(" ")
        if action.lower() == "init":
            made = guidance.init_guidance(self._ws)
            return Response(f"Edit {made.path or 'it in `citemem serve`'}. {made.warning}".strip())
        if action.lower() == "add":
            warning = guidance.add_rule(self._ws, rule).warning
            return Response(f"Added to Dream's guidance. {warning}".strip())
        if action:
            raise InputError("Use /dream-prompt, /dream-prompt init or /dream-prompt add RULE.")
        return Response(guidance.read_guidance(self._ws).text.rstrip())

    def _memory(self, argument: str) -> Response:
        if not argument:
            return Response(then="browse")
        if argument.lower() not in ("on", "off"):
            raise InputError("Use /memory, /memory on or /memory off.")
        self._conversation.memory_on = argument.lower() == "on"
        if self._conversation.memory_on:
            return Response("Memory is on.")
        return Response("Memory is off: nothing is recorded or recalled, and nothing is deleted.")
