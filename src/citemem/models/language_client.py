"""One request through pydantic-ai. Slow to import, so `language` loads it at the first call."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any, NamedTuple

from genai_prices import calc_price
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelRequest, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from citemem.errors import ModelError
from citemem.models.endpoint import Endpoint

_ROOM_TO_THINK = 8192


class Question(NamedTuple):
    """`thinks`: the model has been seen to spend its output on reasoning."""

    instructions: str
    prompt: str
    schema: dict[str, Any] | None
    max_tokens: int
    thinks: bool


def build(endpoint: Endpoint, timeout: float, retries: int = 0) -> Model:
    key = endpoint.key
    if (endpoint.hosted and not key) or not (key.isascii() and key.isprintable()):
        raise ModelError(
            f"{endpoint} needs a key. Set {endpoint.key_variable} to it, "
            "or set base_url to a server that needs none."
        )
    options = {
        "api_key": key or "none",
        "base_url": endpoint.url,
        "timeout": timeout,
        "max_retries": retries,
    }
    return (_anthropic if endpoint.provider == "anthropic" else _openai)(endpoint, options)


def _anthropic(endpoint: Endpoint, options: dict[str, Any]) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    provider = AnthropicProvider(anthropic_client=AsyncAnthropic(**options))
    return AnthropicModel(endpoint.model, provider=provider)


def _openai(endpoint: Endpoint, options: dict[str, Any]) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.ollama import OllamaModel
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.models.openrouter import OpenRouterModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    client = AsyncOpenAI(**options)
    if endpoint.provider == "ollama":
        return OllamaModel(endpoint.model, provider=OllamaProvider(openai_client=client))
    if endpoint.provider == "openrouter":
        return OpenRouterModel(endpoint.model, provider=OpenRouterProvider(openai_client=client))
    # OpenAI's own models want the newer name for the output limit; other servers ignore it.
    is_openais = endpoint.hosted or re.match(r"gpt-\d|o\d", endpoint.model) is not None
    return OpenAIChatModel(
        endpoint.model,
        provider=OpenAIProvider(openai_client=client),
        profile=OpenAIModelProfile(openai_chat_supports_max_completion_tokens=is_openais),
    )


def send(endpoint: Endpoint, question: Question, timeout: float) -> ModelResponse:
    request = _request(endpoint, question, timeout)
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # A notebook or an async host already runs a loop in this thread.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, request).result()
    return asyncio.run(request)


async def _request(endpoint: Endpoint, question: Question, timeout: float) -> ModelResponse:
    model: Any = build(endpoint, timeout)
    # The client's own time-out is for each read, so a trickling reply would never meet it.
    async with model.client, asyncio.timeout(timeout):
        return await model_request(
            model,
            [ModelRequest.user_text_prompt(question.prompt, instructions=question.instructions)],
            model_settings=_settings(model, question, endpoint.hosted),
            model_request_parameters=_parameters(model, question.schema),
            instrument=False,
        )


def _settings(model: Model, question: Question, hosted: bool) -> ModelSettings:
    """The request's settings.

    A reasoning model needs more room for output, and takes no temperature.
    """
    may_think = bool(model.profile.get("supports_thinking"))
    extra = _ROOM_TO_THINK if question.thinks or (may_think and hosted) else 0
    settings: ModelSettings = {"max_tokens": question.max_tokens + extra}
    if not may_think:
        settings["temperature"] = 0
    return settings


def _parameters(model: Model, schema: dict[str, Any] | None) -> ModelRequestParameters:
    if schema is None or not model.profile.get("supports_json_schema_output"):
        return ModelRequestParameters()
    return ModelRequestParameters(
        output_mode="native", output_object=OutputObjectDefinition(schema, "reply", strict=True)
    )


def price_of(response: ModelResponse, endpoint: Endpoint, at: datetime) -> float | None:
    """Dollars as billed, else by the installed price list. A model's name alone sets no price."""
    billed = (response.provider_details or {}).get("cost")
    if endpoint.provider == "openrouter" and isinstance(billed, int | float) and 0 <= billed < 1e6:
        return float(billed)
    if not response.usage.input_tokens:
        return None
    try:
        price = calc_price(
            response.usage,
            endpoint.model,
            provider_api_url=endpoint.url,
            genai_request_timestamp=at,
        )
    except (LookupError, ValueError):
        return None
    return float(price.total_price)
