"""The language model, as one run sees it: ask, within the caps, and count what it cost."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from citemem.errors import BudgetError, ModelContentError
from citemem.models.endpoint import find_endpoint, find_host_program
from citemem.models.usage import record_usage, refuse_past_daily_cap
from citemem.store.workspace import Workspace
from citemem.text.words import count_tokens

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
    from citemem.models.api_model import ApiModel
    from citemem.models.host_model import HostModel

    if chosen := find_host_program(name):
        return HostModel(ws, source, *chosen)
    return ApiModel(ws, source, find_endpoint(name, ws.config["base_url"]))


class LanguageModel(ABC):
    """Keeps the run's totals, failed calls included. Use it outside transactions."""

    def __init__(self, ws: Workspace, source: str, name: str) -> None:
        self.name = name
        self.calls = self.input_tokens = self.output_tokens = 0
        self._ws = ws
        self._source = source
        self._said_unpriced = False

    @abstractmethod
    def ask(
        self,
        instructions: str,
        prompt: str,
        *,
        schema: dict[str, Any] | None = None,
        max_tokens: int = 1024,
    ) -> Answer:
        """Get one whole reply. `schema` is only a help, so the caller still checks the text."""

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

    def _count(self, answer: Answer, dollars: float | None) -> None:
        self.input_tokens += answer.input_tokens
        self.output_tokens += answer.output_tokens
        record_usage(
            self._ws, self._source, self.name, answer.input_tokens, answer.output_tokens, dollars
        )
        if dollars is None and self._ws.config["limits.daily_dollars"] and not self._said_unpriced:
            self._said_unpriced = True
            self._ws.notify(
                f"The price of {self.name} is unknown, so limits.daily_dollars cannot count it. "
                "Set limits.daily_tokens too."
            )


def believed(reported: object, estimate: int) -> int:
    """Return the reported number of tokens, or our estimate if that cannot be one."""
    return (
        reported if isinstance(reported, int) and 0 < reported < _MOST_TOKENS_BELIEVED else estimate
    )
