"""citemem as a Pydantic AI capability."""

import asyncio
from collections.abc import Callable
from typing import Any

from pydantic_ai import AgentRunResult, FunctionToolset, RunContext, Tool
from pydantic_ai.capabilities import AbstractCapability

from citemem.hosts.program import Plugin
from citemem.hosts.tool import call_tool
from citemem.hosts.tool_schemas import MEMORY, SEARCH, WHY

__all__ = ["MemoryCapability"]


class MemoryCapability(Plugin, AbstractCapability[Any]):
    """Records each run, puts memory among its instructions, and offers the memory tools.

    A conversation, as Pydantic AI counts them, is a session.
    """

    _host = "pydantic-ai"

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    async def before_run(self, ctx: RunContext[Any]) -> None:
        await asyncio.to_thread(self._record, _session(ctx), "user", _prompt(ctx))

    def get_instructions(self) -> Callable[[RunContext[Any]], str]:
        return lambda ctx: self._recall(_session(ctx), _prompt(ctx))

    def get_toolset(self) -> FunctionToolset[Any]:
        return FunctionToolset([self._tool(schema) for schema in (MEMORY, SEARCH, WHY)])

    async def after_run(
        self, ctx: RunContext[Any], *, result: AgentRunResult[Any]
    ) -> AgentRunResult[Any]:
        if result.output is not None:
            reply = result.output if isinstance(result.output, str) else result.response.text
            await asyncio.to_thread(self._record, _session(ctx), "assistant", reply or "")
        return result

    def _tool(self, schema: dict[str, Any]) -> Tool[Any]:
        name = schema["name"]

        def call(ctx: RunContext[Any], /, **arguments: Any) -> str:
            return call_tool(self._profile.recorded_caller(_session(ctx)), name, arguments).text

        # An agent may well have a `search` of its own.
        offered = name if schema is MEMORY else f"memory_{name}"
        return Tool.from_schema(
            call, offered, schema["description"], schema["parameters"], takes_ctx=True
        )


def _session(ctx: RunContext[Any]) -> str:
    return str(ctx.conversation_id or ctx.run_id)


def _prompt(ctx: RunContext[Any]) -> str:
    parts = [ctx.prompt] if isinstance(ctx.prompt, str) else ctx.prompt or []
    return "\n".join(part for part in parts if isinstance(part, str))
