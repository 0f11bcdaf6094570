"""A language model behind a provider's API."""

import os
import random
import time
from typing import TYPE_CHECKING, Any

from citemem.errors import ModelError
from citemem.models.endpoint import Endpoint
from citemem.models.language import Answer, LanguageModel, UnusableReply, believed
from citemem.store.workspace import Workspace
from citemem.text.words import count_tokens, storable

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelResponse
    from pydantic_ai.models import Model

_LONGEST_WAIT = 60.0


class ApiModel(LanguageModel):
    """pydantic-ai takes over a second to import, so nothing loads it before the first call."""

    def __init__(self, ws: Workspace, source: str, endpoint: Endpoint) -> None:
        super().__init__(ws, source, f"{endpoint.provider}:{endpoint.model}")
        self._endpoint = endpoint
        self._takes_schema = True
        self._thinks = False

    def ask(
        self,
        instructions: str,
        prompt: str,
        *,
        schema: dict[str, Any] | None = None,
        max_tokens: int = 1024,
    ) -> Answer:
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

    def record(self, response: "ModelResponse", prompt_tokens: int = 0) -> Answer:
        """Add a response to the usage. What the server does not count is estimated."""
        from citemem.models.language_client import price_of

        text = storable(response.text or (response.provider_details or {}).get("refusal") or "")
        answer = Answer(
            text,
            believed(response.usage.input_tokens, prompt_tokens),
            believed(response.usage.output_tokens, count_tokens(text)),
        )
        self._count(answer, price_of(response, self._endpoint, self._ws.clock()))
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
