"""The language model, as one run sees it: ask, within the caps, and count what it cost."""

import os
import random
import time
from typing import TYPE_CHECKING, Any, NamedTuple

from citemem.errors import BudgetError, ModelContentError, ModelError
from citemem.models.endpoint import Endpoint, find_endpoint
from citemem.models.usage import record_usage, refuse_past_daily_cap
from citemem.store.workspace import Workspace
from citemem.text.words import count_tokens, storable

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelResponse
    from pydantic_ai.models import Model

_LONGEST_WAIT = 60.0
_MOST_TOKENS_BELIEVED = 10**9


class Answer(NamedTuple):
    text: str
    input_tokens: int
    output_tokens: int


class UnusableReply(ModelContentError):
    """`reply` is the model's own text, for the trace. The message never holds any of it."""

    def __init__(self, message: str, reply: str = "") -> None:
        super().__init__(message)
        self.reply = reply


def open_model(ws: Workspace, source: str) -> "LanguageModel | None":
    """The model for one run of `dream`, `compaction` or `chat`, if one is configured."""
    name = ws.config.model_for(source)
    if name is None:
        return None
    return LanguageModel(ws, source, find_endpoint(name, ws.config["base_url"]))


class LanguageModel:
    """Keeps the run's totals, failed calls included. Use it outside transactions.

    pydantic-ai takes over a second to import, so nothing loads it before the first call.
    """

    def __init__(self, ws: Workspace, source: str, endpoint: Endpoint) -> None:
        self.name = f"{endpoint.provider}:{endpoint.model}"
        self.calls = self.input_tokens = self.output_tokens = 0
        self._ws = ws
        self._source = source
        self._endpoint = endpoint
        self._takes_schema = True
        self._thinks = False
        self._said_unpriced = False

    def ask(
        self,
        instructions: str,
        prompt: str,
        *,
        schema: dict[str, Any] | None = None,
        max_tokens: int = 1024,
    ) -> Answer:
        """Get one whole reply. `schema` is only a help, so the caller still checks the text."""
        estimate = count_tokens(instructions) + count_tokens(prompt)
        self.admit(estimate)
        from citemem.models import language_client as client
        from citemem.models import language_faults as faults

        schema = schema if self._takes_schema else None
        question = client.Question(instructions, prompt, schema, max_tokens, self._thinks)
        try:
            response = self._send(question)
        except Exception as error:
            if not (schema and faults.may_be_the_schema(error)):
                raise self.explain(error) from None
            self._takes_schema = False
            return self.ask(instructions, prompt, max_tokens=max_tokens)
        answer = self.record(response, estimate)
        reasoned = response.thinking or not answer.text
        if response.finish_reason == "length" and reasoned and not self._thinks:
            self._thinks = True
            return self.ask(instructions, prompt, schema=schema, max_tokens=max_tokens)
        if problem := faults.problem_with(response, self._endpoint, estimate):
            raise UnusableReply(problem, answer.text)
        return answer

    def _send(self, question: Any) -> "ModelResponse":
        from citemem.models.language_client import send
        from citemem.models.language_faults import asked_wait

        config = self._ws.config
        retries = 0
        while True:
            try:
                return send(self._endpoint, question, config["limits.timeout_seconds"])
            except Exception as error:
                back_off = min(2**retries * random.uniform(1, 1.25), _LONGEST_WAIT)
                wait = asked_wait(error, back_off)
                if wait is None or wait > _LONGEST_WAIT or retries >= config["limits.retries"]:
                    raise
            time.sleep(wait)
            retries += 1

    def admit(self, prompt_tokens: int) -> None:
        """Count a call that is about to be made, or raise BudgetError."""
        config = self._ws.config
        if self.calls >= config["limits.run_calls"]:
            raise BudgetError(
                f"The run reached its cap of {config['limits.run_calls']:,} model calls. "
                "The rest waits: run it again, or raise limits.run_calls."
            )
        if self.input_tokens + self.output_tokens + prompt_tokens > config["limits.run_tokens"]:
            raise BudgetError(
                f"The next call would pass the run's cap of {config['limits.run_tokens']:,} "
                "tokens. The rest waits: run it again, or raise limits.run_tokens."
            )
        refuse_past_daily_cap(self._ws, prompt_tokens)
        self.calls += 1

    def refuse_if_beyond_any_run(self, instructions: str, prompts: list[str]) -> None:
        """Refuse calls that must all succeed but exceed the caps, or every run would pay."""
        config = self._ws.config
        tokens = sum(map(count_tokens, prompts)) + len(prompts) * count_tokens(instructions)
        too_much = len(prompts) > config["limits.run_calls"] or tokens > config["limits.run_tokens"]
        if len(prompts) > 1 and too_much:
            raise UnusableReply(
                f"Reading this text takes {len(prompts)} model calls and about {tokens:,} tokens, "
                "past the cap for one run. Raise limits.run_calls and limits.run_tokens."
            )

    def record(self, response: "ModelResponse", prompt_tokens: int = 0) -> Answer:
        """Add a response to the usage. What the server does not count is estimated."""
        from citemem.models.language_client import price_of

        text = storable(response.text or (response.provider_details or {}).get("refusal") or "")
        answer = Answer(
            text,
            _believed(response.usage.input_tokens, prompt_tokens),
            _believed(response.usage.output_tokens, count_tokens(text)),
        )
        self.input_tokens += answer.input_tokens
        self.output_tokens += answer.output_tokens
        dollars = price_of(response, self._endpoint, self._ws.clock())
        record_usage(
            self._ws, self._source, self.name, answer.input_tokens, answer.output_tokens, dollars
        )
        if dollars is None and self._ws.config["limits.daily_dollars"] and not self._said_unpriced:
            self._said_unpriced = True
            self._ws.notify(
                f"The price of {self.name} is unknown, so limits.daily_dollars cannot count it. "
                "Set limits.daily_tokens too."
            )
        return answer

    def underlying(self) -> "Model":
        """A pydantic-ai model for streaming and tools, tied to the event loop that first uses it.

        Call `admit` before each request, `record` after it, and `explain` on what it raises.
        """
        from citemem.models.language_client import build

        # An Agent would otherwise print a banner and ask its makers for the latest version.
        os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
        os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")
        config = self._ws.config
        return build(self._endpoint, config["limits.timeout_seconds"], config["limits.retries"])

    def explain(self, error: Exception) -> ModelError:
        """Our own error for a failed request, free of keys and of conversation text."""
        from citemem.models.language_faults import explain

        return explain(error, self._endpoint)


def _believed(reported: object, estimate: int) -> int:
    return (
        reported if isinstance(reported, int) and 0 < reported < _MOST_TOKENS_BELIEVED else estimate
    )
