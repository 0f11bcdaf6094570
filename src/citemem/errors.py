"""Every error that citemem raises on purpose. A message names the cause, then the remedy."""

_LONGEST_MESSAGE = 2000
_KEPT = 400


class CitememError(Exception):
    """The base of all citemem's errors."""

    code = "error"

    def __str__(self) -> str:
        # A message may quote the input, and a megabyte of that would bury the remedy.
        message = super().__str__()
        if len(message) <= _LONGEST_MESSAGE:
            return message
        return f"{message[:_KEPT]} […] {message[-_KEPT:]}"


class InputError(CitememError):
    """The caller gave something that cannot be used."""

    code = "bad_input"


class LimitError(InputError):
    """The input is past a stated limit."""

    code = "too_large"


class NotFoundError(CitememError):
    """No such fact, change, session, profile or run."""

    code = "not_found"


class ConflictError(CitememError):
    """The request does not fit the present state."""

    code = "conflict"


class RefusedError(CitememError):
    """The gate stopped the text."""

    code = "refused"


class FrozenError(CitememError):
    """Memory is frozen, and this is not one of the repairs that a freeze allows."""

    code = "frozen"


class MemoryOffError(CitememError):
    """Memory is switched off here. This is the user's choice, not a fault."""

    code = "off"

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Memory is off: {reason}. Nothing is saved or recalled. Answer without memory."
        )
        self.reason = reason


class StoreError(CitememError):
    """The database or the home cannot be used."""

    code = "store"


class BusyError(StoreError):
    """Another process held a lock for too long."""

    code = "busy"


class ModelError(CitememError):
    """A model gave no usable answer."""

    code = "model"


class ModelContentError(ModelError):
    """A refusal, or a cut-off or invalid reply: other input might succeed."""

    code = "model_content"


class BudgetError(ModelError):
    """A cap on calls, tokens or money was reached."""

    code = "budget"
