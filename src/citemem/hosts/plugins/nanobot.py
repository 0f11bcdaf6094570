"""citemem for nanobot: records each turn and adds recall to it. Saving goes through MCP."""

import asyncio
from typing import Any

from mcp.client.stdio import DEFAULT_INHERITED_ENV_VARS
from nanobot.agent.tools.base import Tool
from nanobot.agent.tools.context import current_request_session_key
from nanobot.runtime_context import RuntimeContextBlock
from nanobot.session.automation_turns import automation_history_overrides

from . import bridge

_UNATTENDED = ("heartbeat", "cron")

# nanobot hides its environment from MCP servers, but ours must see the off switches.
DEFAULT_INHERITED_ENV_VARS.extend(["CITEMEM_MEMORY", "CITEMEM_TEMPORARY"])


class RecallTool(Tool):  # type: ignore[misc]
    """Only a tool can add text to a turn, so the plug-in takes the shape of one."""

    name = "citemem_recall"
    description = "Recall what the user's long-term memory holds on a subject."
    read_only = True

    def __init__(self, sessions: Any) -> None:
        self._sessions = sessions

    @classmethod
    def create(cls, ctx: Any) -> "RecallTool":
        return cls(ctx.sessions)

    @property
    def parameters(self) -> dict[str, Any]:
        query = {"type": "string", "description": "The subject, in a few words."}
        return {"type": "object", "properties": {"query": query}, "required": ["query"]}

    async def execute(self, **arguments: Any) -> str:
        key = current_request_session_key() or "nanobot"
        return await _send("ToolCall", key, tool="context", arguments=arguments)

    def runtime_context_provider(self) -> Any:
        return self._on_turn

    async def _on_turn(self, request: Any) -> Any:
        key, prompt = request.session_key, request.original_user_text
        session = self._sessions.get_cached(key) if self._sessions and key else None
        is_temporary = session is None or not session.policy.persist
        if is_temporary or not prompt or key.startswith("dream:"):
            return None
        assert session is not None
        automated = bool(automation_history_overrides(request.metadata)[1])
        read_only = automated or key.partition(":")[0] in _UNATTENDED
        # nanobot has no event for a reply, so each is recorded when the next turn begins.
        if not read_only and (reply := _last_reply(session.messages)):
            await _send("Stop", key, last_assistant_message=reply)
        recalled = await _send(
            "UserPromptSubmit",
            key,
            prompt=prompt,
            read_only=read_only,
            history=str(session.last_consolidated),
            source="startup" if not session.messages else "resume",
        )
        return RuntimeContextBlock(source="citemem", content=recalled)


def _last_reply(messages: list[dict[str, Any]]) -> str | None:
    last = messages[-1] if messages else {}
    is_reply = last.get("role") == "assistant" and not last.get("_command")
    return last["content"] if is_reply and isinstance(last.get("content"), str) else None


async def _send(event: str, key: str, **fields: Any) -> str:
    return await asyncio.to_thread(bridge.send, event, session_id=key, cwd="", **fields)
