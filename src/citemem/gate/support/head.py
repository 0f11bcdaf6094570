"""The learned head: a claim earns credit for what was said, and pays for each word that was not."""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from citemem.gate.support.features import Features
from citemem.gate.support.reading import Word

WEIGHTS = Path(__file__).with_name("head.json")


@dataclass(frozen=True)
class Head:
    """Weights by feature name, and the least scores at which claims are accepted."""

    credit: dict[str, float]
    cost: dict[str, float]
    least_if_short: float
    least_otherwise: float

    def costs(self, features: Features) -> dict[Word, float]:
        """What each unsaid word takes off the score; never less than nothing."""
        totals = {word: _total(self.cost, values) for word, values in features.gaps.items()}
        return {word: math.log1p(math.exp(total)) for word, total in totals.items()}

    def score(self, features: Features) -> float:
        """The log-odds that the claim is supported."""
        return _total(self.credit, features.claim) - sum(self.costs(features).values())

    def margin(self, features: Features) -> float:
        """How far the score is above the least that is accepted."""
        least = self.least_if_short if features.claim["short"] else self.least_otherwise
        return self.score(features) - least


def _total(weights: dict[str, float], values: dict[str, float]) -> float:
    return weights["bias"] + sum(weights[name] * value for name, value in values.items())


@cache
def head() -> Head:
    """The shipped head, fitted by `training/support/train.py`."""
    return Head(**json.loads(WEIGHTS.read_text("utf-8")))
