"""Failed requests, in our own words. A provider's message can echo the key or the prompt."""

import re

from pydantic_ai import exceptions as provider
from pydantic_ai.messages import ModelResponse

from citemem.errors import ModelContentError, ModelError
from citemem.models.endpoint import Endpoint

_OVERFLOW = re.compile(r"(?i)context[ _](?:size|length|window)|(?:prompt|input) is too long")
_FILTERED = re.compile(r"(?i)content[ _](?:filter|policy)|invalid_prompt|moderation")
_TOOLS = re.compile(r"(?i)\btool")
_TOO_LONG = "Lower dream.batch_tokens, or give the model a longer context."
_REFUSED = "refused to read the text. Try again, or choose another model."

# The first that fits is used, so a kind stands before the wider kind that includes it.
_CAUSES: tuple[tuple[type[Exception] | tuple[type[Exception], ...], str], ...] = (
    (
        (TimeoutError, provider.ModelTimeoutError),
        "timed out{status}. Try again, or raise limits.timeout_seconds.",
    ),
    (provider.ModelAuthenticationError, "did not accept the key{status}. Check {variable}."),
    (provider.ModelQuotaExceededError, "is out of credit{status}. Check the account's billing."),
    (provider.ModelRateLimitError, "is limiting the rate of calls{status}. Try again {when}."),
    (
        provider.ModelNotFoundError,
        "was not found{status}. Check the model's name, and base_url, which often ends in /v1.",
    ),
    (
        provider.ModelRequestRejectedError,
        "rejected the request{status}. Check that it is a chat model, and see the server's log.",
    ),
    (
        provider.ModelConnectionError,
        "could not be reached, or hung up. Check base_url, and that the server is running.",
    ),
    (provider.ModelHTTPError, "failed{status}. Try again {when}."),
)


def explain(error: Exception, endpoint: Endpoint) -> ModelError:
    if isinstance(error, ModelError):
        return error
    if _overflowed(error):
        return ModelContentError(f"The text is too long for {endpoint}. {_TOO_LONG}")
    if _filtered(error):
        return ModelContentError(f"{endpoint} {_REFUSED}")
    if endpoint.withholds_key and isinstance(error, provider.ModelAuthenticationError):
        return ModelError(
            f"{endpoint} wants a key, and {endpoint.key_variable} holds the provider's own, "
            "which is not sent to base_url. Put that server's key there. If it is a proxy that "
            f"should have this key, name it in {endpoint.provider.upper()}_BASE_URL instead."
        )
    for kinds, cause in _CAUSES:
        if isinstance(error, kinds):
            status, wait = getattr(error, "status_code", None), getattr(error, "retry_after", None)
            told = cause.format(
                status=f" (HTTP {status})" if status else "",
                variable=endpoint.key_variable,
                when=f"in {wait:.0f} seconds" if wait and wait >= 2 else "later",
            )
            return ModelError(f"{endpoint} {told}")
    return ModelError(
        f"{endpoint} gave no answer that fits its API ({type(error).__name__}). "
        "Check base_url and the model's provider."
    )


def _rejected_with(error: Exception, words: re.Pattern[str]) -> bool:
    is_rejection = isinstance(error, provider.ModelRequestRejectedError)
    return is_rejection and words.search(str(getattr(error, "body", ""))) is not None


def _overflowed(error: Exception) -> bool:
    return (
        isinstance(error, provider.ModelContextWindowExceededError)
        or getattr(error, "status_code", None) == 413
        or _rejected_with(error, _OVERFLOW)
    )


def _filtered(error: Exception) -> bool:
    return isinstance(error, provider.ContentFilterError) or _rejected_with(error, _FILTERED)


def may_be_the_schema(error: Exception) -> bool:
    """Whether the server may have refused structured output. Each words that in its own way."""
    is_rejection = getattr(error, "status_code", None) in (400, 422, 501)
    return is_rejection and not _overflowed(error) and not _filtered(error)


def may_be_the_tools(error: Exception) -> bool:
    """Whether the server may have refused tools because its model cannot call them."""
    return may_be_the_schema(error) and _rejected_with(error, _TOOLS)


def asked_wait(error: Exception, otherwise: float) -> float | None:
    """Seconds until another try, or None if waiting would not help."""
    if not isinstance(error, provider.ModelRateLimitError | provider.ModelOverloadedError):
        return None
    return otherwise if error.retry_after is None else max(error.retry_after, 0)


def problem_with(response: ModelResponse, endpoint: Endpoint, prompt_tokens: int) -> str | None:
    """Why a reply that did arrive cannot be used."""
    if response.finish_reason == "content_filter":
        return f"{endpoint} {_REFUSED}"
    if response.finish_reason in ("length", "error"):
        return f"The reply from {endpoint} was cut off. {_TOO_LONG}"
    if not endpoint.hosted and _was_cut(response.usage.input_tokens, prompt_tokens):
        return f"{endpoint} read only part of the text. {_TOO_LONG}"
    if not (response.text or "").strip():
        return f"{endpoint} sent an empty reply. Try again, or choose another model."
    return None


def _was_cut(read: int, sent: int) -> bool:
    """Whether the prompt was cut short.

    Ollama does so silently, and only the reported size shows it.

    Older releases fill the window. Newer ones keep half of it, and two or three tokens more.
    """
    if sent > read and any(-3 <= 2**power - read <= 2 for power in range(10, 19)):
        return True
    # Other round sizes are met by chance more often, so our rough estimate must be well above.
    is_round = read > 1000 and any(read % step in (2, 3) for step in (500, 512))
    return is_round and sent > 1.5 * read
