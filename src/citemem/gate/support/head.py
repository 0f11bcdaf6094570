"""The learned head.

Each statement in a claim earns credit for what was said and pays for each word that was not. All
must stand: a well-founded statement cannot carry one that is tacked on to it.
"""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from citemem.gate.support.features import Part
from citemem.gate.support.reading import Word

WEIGHTS = Path(__file__).with_name("head.json")


@dataclass(frozen=True)
class Head:
    """Weights by feature name, and the least scores at which claims are accepted."""

    credit: dict[str, float]
    cost: dict[str, float]
    least_if_plain: float = 0.0
    least_if_narrated: float = 0.0

    def costs(self, parts: list[Part]) -> dict[Word, float]:
        """What each unsaid word takes off its statement's log-odds; never less than nothing."""
        gaps = (gap for part in parts for gap in part.gaps.items())
        return {word: _softplus(_total(self.cost, values)) for word, values in gaps}

    def score(self, parts: list[Part]) -> float:
        """The log-odds that every statement is supported."""
        odds = (_total(self.credit, p.whole) - sum(self.costs([p]).values()) for p in parts)
        log_chance = -sum(_softplus(-value) for value in odds)
        return log_chance - math.log(max(-math.expm1(log_chance), 1e-12))

    def margin(self, parts: list[Part]) -> float:
        """How far the score is above the least that is accepted."""
        least = self.least_if_narrated if parts[0].whole["narrated"] else self.least_if_plain
        return self.score(parts) - least


def _softplus(value: float) -> float:
    return max(value, 0) + math.log1p(math.exp(-abs(value)))


def _total(weights: dict[str, float], values: dict[str, float]) -> float:
    return weights["bias"] + sum(weights[name] * value for name, value in values.items())


@cache
def head() -> Head:
    """The shipped head, fitted by `training/support/train.py`."""
    return Head(**json.loads(WEIGHTS.read_text("utf-8")))
