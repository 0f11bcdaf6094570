"""citemem for the OpenAI Agents SDK: a wrapper round the session that a program already has."""

import asyncio
from collections.abc import Mapping
from typing import Any

from agents import FunctionTool, Session
from agents.run_config import CallModelData, ModelInputData

from citemem.config import Folder
from citemem.hosts.program import Plugin
from citemem.hosts.tool import call_tool
from citemem.hosts.tool_schemas import MEMORY

__all__ = ["MemorySession"]


class MemorySession(Plugin):
    """Records what passes through `session`. Its other arguments are those of `MemoryTool`.

    Give `inject` as the run's `call_model_input_filter`, and `tool` to the agent.
    """

    _host = "openai-agents"

    def __init__(self, session: Session, home: Folder | None = None, **options: Any) -> None:
        super().__init__(home, **options)
        self._session = session
        self.session_id = session.session_id
        self.session_settings = getattr(session, "session_settings", None)

    async def get_items(self, limit: int | None = None) -> list[Any]:
        return await self._session.get_items(limit)

    async def add_items(self, items: list[Any]) -> None:
        await self._session.add_items(items)
        for item in items:
            if item.get("role") in ("user", "assistant"):
                await asyncio.to_thread(self._record, self.session_id, item["role"], _text(item))

    async def pop_item(self) -> Any:
        """Turns are never edited, so this and `clear_session` leave memory as it is."""
        return await self._session.pop_item()

    async def clear_session(self) -> None:
        await self._session.clear_session()

    async def inject(self, call: CallModelData[Any]) -> ModelInputData:
        """Memory joins the instructions, so that it is never saved as a part of the history."""
        data = call.model_data
        items: list[Any] = data.input
        prompt = next((_text(item) for item in reversed(items) if item.get("role") == "user"), "")
        recalled = await asyncio.to_thread(self._recall, self.session_id, prompt)
        instructions = "\n\n".join(filter(None, [data.instructions, recalled]))
        return ModelInputData(input=data.input, instructions=instructions or None)

    @property
    def tool(self) -> FunctionTool:
        async def call(context: object, arguments: str) -> str:
            caller = self._profile.recorded_caller(self.session_id)
            return (await asyncio.to_thread(call_tool, caller, "memory", arguments)).text

        name, description, parameters = MEMORY.values()
        return FunctionTool(name, description, parameters, call, strict_json_schema=False)


def _text(item: Mapping[str, Any]) -> str:
    content = item.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if isinstance(part.get("text"), str))
