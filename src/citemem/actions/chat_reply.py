"""One streamed reply, with as many rounds of tool calls as the model needs."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from citemem.config import Config
from citemem.errors import BudgetError, CitememError, ModelContentError, ModelError
from citemem.models.api_model import ApiModel
from citemem.models.endpoint import Endpoint, find_endpoint
from citemem.models.language_client import build
from citemem.models.language_faults import explain, may_be_the_tools
from citemem.store.workspace import Workspace
from citemem.text.words import count_tokens

_MOST_ROUNDS = 6
_ENDINGS = {
    "length": "The reply was cut off at the model's limit. Ask for less at once.",
    "content_filter": "The model refused to reply. Put it another way.",
}


class ToolsRefused(ModelError):
    """The offer of tools was turned down before anything was said, so it is safe to ask again."""


class ReplyRequest(NamedTuple):
    """`said` is (role, text) pairs. `tools` are the schemas offered, and `use_tool` runs a call."""

    instructions: str
    said: Sequence[tuple[str, str]]
    on_text: Callable[[str], None]
    tools: Sequence[dict[str, Any]]
    use_tool: Callable[[str, object], str]


def stream_reply(config: Config, model: str, request: ReplyRequest, ws: Workspace | None) -> None:
    """Stream one reply. Its tokens count towards the profile's usage and caps, if there is one."""
    endpoint = find_endpoint(model, config["base_url"])
    meter = ApiModel(ws, "chat", endpoint) if ws else None
    try:
        asyncio.run(_converse(config, endpoint, request, meter))
    except (CitememError, BrokenPipeError):
        raise
    except Exception as error:
        raise explain(error, endpoint) from None


async def _converse(
    config: Config, endpoint: Endpoint, request: ReplyRequest, meter: ApiModel | None
) -> None:
    model: Any = build(endpoint, config["limits.timeout_seconds"], config["limits.retries"])
    history: list[ai.ModelMessage] = [ai.ModelRequest([ai.SystemPromptPart(request.instructions)])]
    history += [_message(role, text) for role, text in request.said]
    estimate = count_tokens(request.instructions) + sum(count_tokens(t) for _, t in request.said)
    async with model.client:
        for rounds_done in range(_MOST_ROUNDS):
            if meter:
                meter.admit(estimate)
            try:
                response = await _stream(model, history, request)
            except Exception as error:
                if request.tools and not rounds_done and may_be_the_tools(error):
                    raise ToolsRefused(f"{endpoint} does not take tools.") from None
                raise
            if meter:
                meter.record(response, estimate)
            if response.finish_reason in _ENDINGS:
                raise ModelContentError(_ENDINGS[response.finish_reason])
            if not (response.tool_calls and request.tools):
                return
            results = [
                ai.ToolReturnPart(
                    call.tool_name, request.use_tool(call.tool_name, call.args), call.tool_call_id
                )
                for call in response.tool_calls
            ]
            history += [response, ai.ModelRequest(results)]
    raise BudgetError(f"The model called tools {_MOST_ROUNDS} times without replying. Ask again.")


async def _stream(
    model: Any, history: list[ai.ModelMessage], request: ReplyRequest
) -> ai.ModelResponse:
    tools = [
        ToolDefinition(
            name=tool["name"],
            description=tool["description"],
            parameters_json_schema=tool["parameters"],
            strict=False,
        )
        for tool in request.tools
    ]
    parameters = ModelRequestParameters(function_tools=tools)
    async with model_request_stream(
        model, history, model_request_parameters=parameters, instrument=False
    ) as stream:
        async for event in stream:
            if isinstance(event, ai.PartStartEvent) and isinstance(event.part, ai.TextPart):
                request.on_text(event.part.content)
            elif isinstance(event, ai.PartDeltaEvent) and isinstance(event.delta, ai.TextPartDelta):
                request.on_text(event.delta.content_delta)
        return stream.get()


def _message(role: str, text: str) -> ai.ModelMessage:
    if role == "user":
        return ai.ModelRequest([ai.UserPromptPart(text)])
    return ai.ModelResponse([ai.TextPart(text)])
