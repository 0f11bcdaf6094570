"""citemem for nanobot: records each turn, adds recall to it, and offers the memory tools.

The tools are not served by MCP, as a server is not told who is asking or that a chat is temporary.
"""

import asyncio
from typing import Any

from nanobot.agent.tools.base import Tool
from nanobot.agent.tools.context import current_request_context
from nanobot.bus.runtime_events import SessionTurnPersisted
from nanobot.runtime_context import RuntimeContextBlock
from nanobot.session.automation_turns import automation_history_overrides

from . import bridge

_UNATTENDED_SESSIONS = ("heartbeat", "cron", "subagent")
# What nanobot gives as the sender of a job, a sub-agent's report or another session's message.
_PROGRAMS = ("cron", "trigger", "subagent", "session", "session_timeout", "runtime", "system")
# How each channel marks a chat of two, given the chat's id and the message's metadata.
_IS_PRIVATE: dict[str, Any] = {
    **dict.fromkeys(("cli", "email", "websocket", "whatsapp_agent"), lambda chat, about: True),
    **dict.fromkeys(
        ("mochat", "napcat", "signal", "whatsapp"),
        lambda chat, about: about.get("is_group") is False,
    ),
    "dingtalk": lambda chat, about: about.get("conversation_type") == "1",
    "discord": lambda chat, about: not about.get("guild_id"),
    "feishu": lambda chat, about: about.get("chat_type") == "p2p",
    "mattermost": lambda chat, about: about.get("mattermost", {}).get("channel_type") == "dm",
    "msteams": lambda chat, about: about.get("msteams", {}).get("conversation_type") == "personal",
    "slack": lambda chat, about: chat.startswith("D"),
    "telegram": lambda chat, about: not (about.get("is_group") or chat.startswith("-")),
    "wecom": lambda chat, about: about.get("chat_type") == "single",
}

_last_senders: dict[tuple[str, str], dict[str, str]] = {}
"""By channel and chat, since a job that reports to a chat does not say whose the chat is."""


class _MemoryTool(Tool):  # type: ignore[misc]
    """One of citemem's tools, which `_tool` names."""

    _tool = ""

    def __init__(self, sessions: Any) -> None:
        self._sessions = sessions
        self._schema = next(t for t in bridge.settings()["tools"] if t["name"] == self._tool)

    @classmethod
    def create(cls, ctx: Any) -> "_MemoryTool":
        return cls(ctx.sessions)

    @property
    def name(self) -> str:
        return f"citemem_{self._tool}"

    @property
    def description(self) -> str:
        return str(self._schema["description"])

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self._schema["parameters"])

    @property
    def read_only(self) -> bool:
        return self._tool != "memory"

    async def execute(self, **arguments: Any) -> str:
        request = current_request_context()
        about = _about(request) if self._kept_session(request) else {"temporary": True}
        return await _send("ToolCall", about, tool=self._tool, arguments=arguments)

    def _kept_session(self, request: Any) -> Any:
        """The request's session, unless the turn is temporary, ephemeral or nanobot's own Dream."""
        key = request and request.session_key
        if not (key and self._sessions) or key.startswith("dream:"):
            return None
        session = self._sessions.get_cached(key)
        is_kept = session and session.policy.persist and getattr(request, "persist_session", True)
        return session if is_kept else None


class Memory(_MemoryTool):
    _tool = "memory"


class Search(_MemoryTool):
    _tool = "search"


class Why(_MemoryTool):
    _tool = "why"


class Context(_MemoryTool):
    """Only a tool can add text to a turn, so this one also records and recalls."""

    _tool = "context"

    def __init__(self, sessions: Any) -> None:
        super().__init__(sessions)
        self._awaiting_reply: dict[str, dict[str, Any]] = {}

    @classmethod
    def create(cls, ctx: Any) -> "Context":
        tool = cls(ctx.sessions)
        ctx.bus.subscribe(tool._on_reply, SessionTurnPersisted)
        return tool

    def runtime_context_provider(self) -> Any:
        return self._on_prompt

    async def _on_prompt(self, request: Any) -> Any:
        session = self._kept_session(request)
        if not (session and request.original_user_text):
            return None
        about = _about(request)
        if not about["read_only"]:
            self._awaiting_reply[request.session_key] = about
        recalled = await _send(
            "UserPromptSubmit",
            about,
            prompt=request.original_user_text,
            history=str(session.last_consolidated),
            source="startup" if not session.messages else "resume",
        )
        return RuntimeContextBlock(source="citemem", content=recalled)

    async def _on_reply(self, event: Any) -> None:
        key = event.context.session_key
        about, session = self._awaiting_reply.pop(key, None), self._sessions.get_cached(key)
        last = session.messages[-1] if session and session.messages else {}
        if about and last.get("role") == "assistant" and isinstance(last.get("content"), str):
            steps = bridge.steps_in(session.messages)
            await _send("Stop", about, last_assistant_message=last["content"], steps=steps)


def _about(request: Any) -> dict[str, Any]:
    """The fields that every event of a turn carries."""
    is_unattended = bool(
        request.session_key.partition(":")[0] in _UNATTENDED_SESSIONS
        or (request.sender_id or "").partition(":")[0] in _PROGRAMS
        or automation_history_overrides(request.metadata)[1]
    )
    chat = (request.channel, request.chat_id)
    if not is_unattended:
        _last_senders[chat] = _sender(request)
    # A private chat often has its sender's id.
    guess = {} if request.channel == "cli" else {"platform": chat[0], "sender": chat[1]}
    sender = _last_senders.get(chat, guess)
    return {"session_id": request.session_key, "read_only": is_unattended, **sender}


def _sender(request: Any) -> dict[str, str]:
    """Empty for the owner, in nanobot's terminal or signed in to its web interface."""
    channel, chat, user = request.channel, request.chat_id, request.sender_id or ""
    is_signed_in = channel == "websocket" and request.metadata.get("_webui_session_tools")
    if is_signed_in or (channel == "cli" and user in ("", "user")):
        return {}
    if channel == "telegram":
        user = user.partition("|")[0]  # The rest is a user name, which can change hands.
    if channel == "websocket" and user.startswith("anon-"):
        user = ""
    is_private = _IS_PRIVATE.get(channel, lambda chat, about: chat == user)(chat, request.metadata)
    return {"platform": channel, "sender": user, "room": "" if is_private else chat}


async def _send(event: str, about: dict[str, Any], **fields: Any) -> str:
    common = {"session_id": "nanobot", "cwd": ""}
    return await asyncio.to_thread(bridge.send, event, **(common | about | fields))
