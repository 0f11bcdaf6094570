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
from citemem.hosts.tool_schemas import TOOLS
from citemem.models.endpoint import Endpoint
from citemem.models.language import LanguageModel
from citemem.models.language_client import build
from citemem.models.language_faults import explain, may_be_the_tools
from citemem.text.words import count_tokens

_MOST_ROUNDS = 6
_ENDINGS = {
    "length": "The reply was cut off at the model's limit. Ask for less at once.",
    "content_filter": "The model refused to reply. Put it another way.",
}


class ToolsRefused(ModelError):
    """The offer of tools was turned down before anything was said, so it is safe to ask again."""


class Asking(NamedTuple):
    """`said` is (role, text) pairs. With no `meter` nothing is counted, and with no `tool` none
    is offered."""

    instructions: str
    said: Sequence[tuple[str, str]]
    on_text: Callable[[str], None]
    meter: LanguageModel | None
    tool: Callable[[str, object], str] | None


def stream_reply(config: Config, endpoint: Endpoint, asking: Asking) -> None:
    try:
        asyncio.run(_converse(config, endpoint, asking))
    except (CitememError, BrokenPipeError):
        raise
    except Exception as error:
        raise explain(error, endpoint) from None


async def _converse(config: Config, endpoint: Endpoint, asking: Asking) -> None:
    model: Any = build(endpoint, config["limits.timeout_seconds"], config["limits.retries"])
    history: list[ai.ModelMessage] = [ai.ModelRequest([ai.SystemPromptPart(asking.instructions)])]
    history += [_message(role, text) for role, text in asking.said]
    estimate = count_tokens(asking.instructions) + sum(count_tokens(t) for _, t in asking.said)
    async with model.client:
        for rounds_done in range(_MOST_ROUNDS):
            if asking.meter:
                asking.meter.admit(estimate)
            try:
                response = await _stream(model, history, asking)
            except Exception as error:
                if asking.tool and not rounds_done and may_be_the_tools(error):
                    raise ToolsRefused(f"{endpoint} does not take tools.") from None
                raise
            if asking.meter:
                asking.meter.record(response, estimate)
            if response.finish_reason in _ENDINGS:
                raise ModelContentError(_ENDINGS[response.finish_reason])
            if not (response.tool_calls and asking.tool):
                return
            results = [
                ai.ToolReturnPart(
                    call.tool_name, asking.tool(call.tool_name, call.args), call.tool_call_id
                )
                for call in response.tool_calls
            ]
            history += [response, ai.ModelRequest(results)]
    raise BudgetError(f"The model called tools {_MOST_ROUNDS} times without replying. Ask again.")


async def _stream(model: Any, history: list[ai.ModelMessage], asking: Asking) -> ai.ModelResponse:
    tools = [
        ToolDefinition(
            name=tool["name"],
            description=tool["description"],
            parameters_json_schema=tool["parameters"],
            strict=False,
        )
        # The standing memory is in the instructions already.
        for tool in TOOLS
        if asking.tool and tool["name"] != "context"
    ]
    parameters = ModelRequestParameters(function_tools=tools)
    async with model_request_stream(
        model, history, model_request_parameters=parameters, instrument=False
    ) as stream:
        async for event in stream:
            if isinstance(event, ai.PartStartEvent) and isinstance(event.part, ai.TextPart):
                asking.on_text(event.part.content)
            elif isinstance(event, ai.PartDeltaEvent) and isinstance(event.delta, ai.TextPartDelta):
                asking.on_text(event.delta.content_delta)
        return stream.get()


def _message(role: str, text: str) -> ai.ModelMessage:
    if role == "user":
        return ai.ModelRequest([ai.UserPromptPart(text)])
    return ai.ModelResponse([ai.TextPart(text)])
