"""Asking the entailment model, with the adapter that `training/support` fits."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from citemem.models.entailment_onnx import EntailmentModel

ADAPTER = Path(__file__).with_name("support.npz")
OBJECTIONS = (
    "contradicted",
    "not_asserted",
    "other_person",
    "other_time",
    "added_detail",
    "not_said",
)
"""The adapter's first output is the log-odds of support. These follow it, and say why not."""

_LEAST_ODDS = 1.0
_LONGEST_CLAIM = 96


def objection(model: EntailmentModel, passage: str, claim: str) -> str | None:
    """The reason why the passage does not support the claim, or None if it does."""
    # The model would read only the start of a longer claim, and vouch for all of it.
    if len(model.tokens(claim)) > _LONGEST_CLAIM:
        return "doubtful"
    support, *against = model.scores(ADAPTER, model.pair(passage, claim))[0].tolist()
    if support >= _LEAST_ODDS:
        return None
    if _was_said_in_the_past(passage, claim):
        return "other_time"
    return "doubtful" if support > 0 else max(zip(against, OBJECTIONS, strict=False))[1]


def _was_said_in_the_past(passage: str, claim: str) -> bool:
    """The model refuses "I live" after "I lived", but seldom gives the time as its reason."""
    verb = re.match(r"I (\w+)", claim)
    return bool(verb and re.search(rf"(?i)\bI (?:used to {verb[1]}|{verb[1]}e?d)\b", passage))
