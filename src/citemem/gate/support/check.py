"""The entry point of the support check."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from citemem.errors import InputError
from citemem.gate.support.verdict import Support, verdict
from citemem.text.words import normalise

__all__ = ["Support", "check_support"]


def check_support(claim: str, turns: Sequence[Mapping[str, Any]]) -> Support:
    """Say whether the user's own words in `turns` support `claim`."""
    if not isinstance(claim, str) or not claim.strip():
        raise InputError("The claim is empty or not text. Give one sentence.")
    wanted = normalise(claim)
    for turn in turns:
        if not isinstance(turn, Mapping) or not isinstance(turn.get("text"), str):
            raise InputError('A turn has no text. Give turns as {"role": ..., "text": ...}.')
        if turn.get("role") == "user":
            said = [turn["text"], *re.split(r"(?<=[.!?。])\s+|\n", turn["text"])]
            if wanted in map(normalise, said):
                return verdict("verbatim")
    return verdict("doubtful")
