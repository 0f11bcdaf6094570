"""citemem as a Hermes MemoryProvider."""

import json
import os
import re
from typing import Any

from agent.memory_provider import MemoryProvider

from . import bridge

# Hermes has a tool named `memory` already.
_PREFIX = "citemem_"
_UNATTENDED = ("cron", "subagent", "tool", "webhook", "batch", "kanban")
_IN_A_FOLDER = ("cli", "tui")
# Only someone at the owner's machine can start these. Any other platform is a gateway's.
_LOCAL = (*_IN_A_FOLDER, "acp", "desktop", "local", "cron", "subagent", "tool", "batch", "kanban")


class CitememProvider(MemoryProvider):  # type: ignore[misc]
    name = "citemem"

    def __init__(self) -> None:
        self._about: dict[str, Any] = {}
        self._tell: Any = None
        self._unrecorded = ""
        self._awaiting_reply: list[str] = []

    def is_available(self) -> bool:
        return os.access(bridge.settings()["command"][0], os.X_OK)

    def initialize(self, session_id: str, **kwargs: Any) -> None:
        platform = kwargs.get("platform") or "cli"
        # Hermes gives this in its terminal only.
        self._tell = kwargs.get("status_callback")
        attended = kwargs.get("agent_context", "primary") == "primary"
        self._about = {
            "session_id": session_id,
            # A gateway's working directory says nothing about what its chats concern.
            "cwd": os.getcwd() if platform in _IN_A_FOLDER else "",
            "read_only": not attended or platform in _UNATTENDED,
        }
        # Hermes makes a provider for each sender, even in a thread that several share.
        if (user := kwargs.get("user_id")) or platform not in _LOCAL:
            is_private = (kwargs.get("chat_type") or "dm") in ("dm", "private")
            room = "" if is_private else kwargs.get("chat_id") or kwargs["chat_type"]
            self._about |= {"platform": platform, "sender": str(user or ""), "room": str(room)}

    def on_session_switch(self, new_session_id: str, **kwargs: Any) -> None:
        self._record_if_not_prefetched()
        self._about["session_id"] = new_session_id

    def system_prompt_block(self) -> str:
        """Hermes asks at the start, and again after it compresses a conversation."""
        return self._send("SessionStart")

    def on_turn_start(self, turn_number: int, message: str, **kwargs: Any) -> None:
        """Hermes skips `prefetch` for some prompts. For one with an image, `message` is empty."""
        self._record_if_not_prefetched()
        self._unrecorded = message

    def prefetch(self, query: str, *, session_id: str = "", **kwargs: Any) -> str:
        # The prompt is recorded now, so that a tool call in this turn can be checked against it.
        self._unrecorded = ""
        self._awaiting_reply.append(query)
        return self._send("UserPromptSubmit", session_id, prompt=query)

    def sync_turn(
        self, user_content: str, assistant_content: str, *, session_id: str = "", **kwargs: Any
    ) -> None:
        """Hermes calls this on a thread of its own, after the reply has gone out."""
        if user_content == self._unrecorded:
            self._record_if_not_prefetched()
        if user_content in self._awaiting_reply:
            self._awaiting_reply.remove(user_content)
        else:
            typed = re.sub(r"^\[\d+ images?\] ", "", user_content)
            self._send("UserPromptSubmit", session_id, prompt=typed, recall=False)
        steps = bridge.steps_in(kwargs.get("messages") or [])
        self._send("Stop", session_id, last_assistant_message=assistant_content, steps=steps)

    def on_session_end(self, messages: list[Any], **kwargs: Any) -> None:
        self._record_if_not_prefetched()
        self._send("SessionEnd")

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        tools = bridge.settings()["tools"]
        return [tool | {"name": _PREFIX + tool["name"]} for tool in tools]

    def handle_tool_call(self, tool_name: str, args: dict[str, Any], **kwargs: Any) -> str:
        result = self._call(tool_name.removeprefix(_PREFIX), args)
        return json.dumps({"result": result}, ensure_ascii=False)

    def on_memory_write(
        self, action: str, target: str, content: str, metadata: Any = None, **kwargs: Any
    ) -> None:
        """What Hermes saves with its own tool goes through our gate too."""
        old = (metadata or {}).get("old_text")
        arguments = {"action": action, "target": target, "text": content, "old": old}
        self._call("memory", arguments)

    def _call(self, tool: str, arguments: dict[str, Any]) -> str:
        self._record_if_not_prefetched()
        return self._send("ToolCall", tool=tool, arguments=arguments)

    def _record_if_not_prefetched(self) -> None:
        """With no recall: nothing could be given to the model, yet it would count as given."""
        prompt, self._unrecorded = self._unrecorded, ""
        if prompt:
            self._awaiting_reply.append(prompt)
            self._send("UserPromptSubmit", prompt=prompt, recall=False)

    def _send(self, event: str, session_id: str = "", **fields: Any) -> str:
        session = {"session_id": session_id} if session_id else {}
        # A reply is sent from a thread that may outlive the screen.
        tell = None if event == "Stop" else self._tell
        return bridge.send(event, tell, **(self._about | session | fields))


def register(ctx: Any) -> None:
    ctx.register_memory_provider(CitememProvider())
