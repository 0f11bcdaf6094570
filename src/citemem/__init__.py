"""Long-term memory for AI agents that a person can read, check, correct and undo.

The names in `__all__` are public. Every other module is private, unless the manual names it.
"""

from citemem.errors import CitememError, FrozenError
from citemem.quick_typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from citemem.async_memory import AsyncMemory
    from citemem.gate.support.check import check_support
    from citemem.memory import Memory

__all__ = ["AsyncMemory", "CitememError", "FrozenError", "Memory", "check_support"]

# Loaded on first use, because a hook imports this package on every prompt.
_LAZY = {
    "AsyncMemory": "citemem.async_memory",
    "Memory": "citemem.memory",
    "check_support": "citemem.gate.support.check",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'citemem' has no attribute {name!r}")
    from importlib import import_module

    globals()[name] = getattr(import_module(_LAZY[name]), name)
    return globals()[name]
