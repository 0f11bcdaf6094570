"""The memory tool for any agent loop: a JSON schema, and a function that carries out a call."""

import copy
from collections.abc import Mapping
from typing import Any

from citemem.hosts.program import Plugin
from citemem.hosts.tool import call_tool
from citemem.hosts.tool_schemas import MEMORY

__all__ = ["MemoryTool"]


class MemoryTool(Plugin):
    """Offer `schema` to the model, and pass the arguments of its calls to this object."""

    @property
    def schema(self) -> dict[str, Any]:
        """`name`, `description` and `parameters`."""
        return copy.deepcopy(MEMORY)

    def __call__(self, arguments: Mapping[str, Any] | str, *, session: str | None = None) -> str:
        """The reply for the model. Name the `session` if you record its turns with `Memory`."""
        given = dict(arguments) if isinstance(arguments, Mapping) else arguments
        return call_tool(self._profile.recorded_caller(session), "memory", given).text
