"""Swapping two files in one step, so that the replaced one can still be checked for a late save."""

import ctypes
import os
import sys
from pathlib import Path

_WORKING_DIRECTORY = -100
# Linux's RENAME_EXCHANGE, and macOS's RENAME_SWAP.
_EXCHANGE = 2


def exchange(one: Path, other: Path) -> bool:
    """Swap two files.

    Gives False, having done nothing, if one is missing or the system cannot swap.
    """
    system, first, second = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
    if sys.platform == "linux" and hasattr(system, "renameat2"):
        here = _WORKING_DIRECTORY
        return not system.renameat2(here, first, here, second, _EXCHANGE)
    if hasattr(system, "renamex_np"):
        return not system.renamex_np(first, second, _EXCHANGE)
    return False
