"""citemem as a Hermes MemoryProvider."""

import json
import os
from typing import Any

from agent.memory_provider import MemoryProvider

from . import bridge

# Hermes has a tool named `memory` already.
_PREFIX = "citemem_"
_UNATTENDED = ("cron", "subagent", "tool", "webhook", "batch", "kanban")


class CitememProvider(MemoryProvider):  # type: ignore[misc]
    name = "citemem"

    def __init__(self) -> None:
        self._about: dict[str, Any] = {}

    def is_available(self) -> bool:
        return os.access(bridge.settings()["command"][0], os.X_OK)

    def initialize(self, session_id: str, **kwargs: Any) -> None:
        platform = kwargs.get("platform", "cli")
        attended = kwargs.get("agent_context", "primary") == "primary"
        self._about = {
            "session_id": session_id,
            # A gateway's working directory says nothing about what its chats concern.
            "cwd": os.getcwd() if platform in ("cli", "tui") else "",
            "read_only": not attended or platform in _UNATTENDED,
        }

    def on_session_switch(self, new_session_id: str, **kwargs: Any) -> None:
        self._about["session_id"] = new_session_id

    def system_prompt_block(self) -> str:
        """Hermes asks at the start, and again after it compresses a conversation."""
        return self._send("SessionStart")

    def prefetch(self, query: str, *, session_id: str = "", **kwargs: Any) -> str:
        # The prompt is recorded now, so that a tool call in this turn can be checked against it.
        return self._send("UserPromptSubmit", session_id, prompt=query)

    def sync_turn(
        self, user_content: str, assistant_content: str, *, session_id: str = "", **kwargs: Any
    ) -> None:
        """Hermes calls this on a thread of its own, after the reply has gone out."""
        self._send("Stop", session_id, last_assistant_message=assistant_content)

    def on_session_end(self, messages: list[Any], **kwargs: Any) -> None:
        self._send("SessionEnd")

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        tools = bridge.settings()["tools"]
        return [tool | {"name": _PREFIX + tool["name"]} for tool in tools]

    def handle_tool_call(self, tool_name: str, args: dict[str, Any], **kwargs: Any) -> str:
        result = self._send("ToolCall", tool=tool_name.removeprefix(_PREFIX), arguments=args)
        return json.dumps({"result": result}, ensure_ascii=False)

    def on_memory_write(
        self, action: str, target: str, content: str, metadata: Any = None, **kwargs: Any
    ) -> None:
        """What Hermes saves with its own tool goes through our gate too."""
        old = (metadata or {}).get("old_text")
        arguments = {"action": action, "target": target, "text": content, "old": old}
        self._send("ToolCall", tool="memory", arguments=arguments)

    def _send(self, event: str, session_id: str = "", **fields: Any) -> str:
        session = {"session_id": session_id} if session_id else {}
        return bridge.send(event, **(self._about | session | fields))


def register(ctx: Any) -> None:
    ctx.register_memory_provider(CitememProvider())
