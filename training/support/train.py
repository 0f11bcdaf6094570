"""Fit the support check's head on the model-labelled sets in `data/`, and write `head.json`.

    python training/support/train.py

Files named `held-out-*` are never read here. Only cases that the rules leave open are fitted.
"""

import json
import zlib
from dataclasses import asdict, dataclass

import numpy as np
from cases import DATA, Case, corruptions, read

from citemem.gate.support.alignment import Alignment
from citemem.gate.support.check import by_rules
from citemem.gate.support.dialogue import checked_turns
from citemem.gate.support.features import Features, measure
from citemem.gate.support.head import WEIGHTS, Head
from citemem.models.embedding import default_embedder

FOLDS = 5
STEPS = 1500
RATE = 0.03
PENALTY = 0.002
# The share of unsupported open cases that may pass, for short claims and for the others.
LET_THROUGH = {True: 0.04, False: 0.04}


@dataclass(frozen=True)
class Example:
    case: Case
    features: Features


def examples(cases: list[Case]) -> list[Example]:
    """The cases that reach the head, measured."""
    embedder = default_embedder()
    if embedder is None:
        raise SystemExit("Training needs the default embedding model.")
    found = []
    for case in cases:
        ruling = by_rules(case.claim, checked_turns(case.turns), case.speaker)
        if isinstance(ruling, Alignment):
            found.append(Example(case, measure(ruling, embedder)))
    return found


class Table:
    """Rows of named features, scaled so that one penalty suits them all."""

    def __init__(self, rows: list[dict[str, float]]) -> None:
        self.names = list(rows[0])
        raw = np.array([[row[name] for name in self.names] for row in rows], dtype=float)
        self.mean, self.scale = raw.mean(axis=0), np.maximum(raw.std(axis=0), 0.1)
        self.values = np.column_stack([(raw - self.mean) / self.scale, np.ones(len(rows))])

    def named(self, weights: np.ndarray) -> dict[str, float]:
        """The weights for unscaled features."""
        plain = weights[:-1] / self.scale
        pairs = zip([*self.names, "bias"], [*plain, weights[-1] - plain @ self.mean], strict=True)
        return {name: round(float(weight), 4) for name, weight in pairs}


def fit(data: list[Example]) -> Head:
    """Minimise the class-balanced logistic loss with Adam, from a fixed start."""
    claims = Table([example.features.claim for example in data])
    gaps = Table([gap for example in data for gap in example.features.gaps.values()])
    owner = np.array([i for i, example in enumerate(data) for _ in example.features.gaps])
    label = np.array([example.case.supported for example in data], dtype=float)
    share = np.where(label, 0.5 / label.sum(), 0.5 / (1 - label).sum())
    split = claims.values.shape[1]
    weights = np.zeros(split + gaps.values.shape[1])
    penalised = np.ones_like(weights)
    penalised[[split - 1, -1]] = 0
    mean, spread = np.zeros_like(weights), np.zeros_like(weights)
    for _ in range(STEPS):
        totals = gaps.values @ weights[split:]
        costs = np.bincount(owner, np.logaddexp(0, totals), len(data))
        error = share * (_sigmoid(claims.values @ weights[:split] - costs) - label)
        slope = np.concatenate(
            [error @ claims.values, -(error[owner] * _sigmoid(totals)) @ gaps.values]
        )
        slope += PENALTY * penalised * weights
        mean, spread = 0.9 * mean + 0.1 * slope, 0.99 * spread + 0.01 * slope**2
        weights -= RATE * mean / (np.sqrt(spread) + 1e-4)
    return Head(claims.named(weights[:split]), gaps.named(weights[split:]), 0, 0)


def _sigmoid(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(values / 2)


def cross_validated(data: list[Example]) -> np.ndarray:
    """Each example's score from a head that never saw its block."""
    fold = [zlib.crc32(example.case.block.encode()) % FOLDS for example in data]
    heads = [fit([e for e, f in zip(data, fold, strict=True) if f != k]) for k in range(FOLDS)]
    return np.array([heads[f].score(e.features) for e, f in zip(data, fold, strict=True)])


def train(data: list[Example]) -> Head:
    """Fit on everything, with thresholds from the cross-validated scores."""
    scores = cross_validated(data)
    label = np.array([example.case.supported for example in data])
    short = np.array([bool(example.features.claim["short"]) for example in data])
    least = {}
    for is_short, allowed in LET_THROUGH.items():
        among = short == is_short
        least[is_short] = round(float(np.quantile(scores[among & ~label], 1 - allowed)), 3)
        accepted = (scores[among & label] >= least[is_short]).mean()
        print(
            f"{among.sum()} open {'short' if is_short else 'other'} cases: accepts {accepted:.0%}"
        )
    fitted = fit(data)
    return Head(fitted.credit, fitted.cost, least[True], least[False])


def training_cases() -> list[Case]:
    paths = [path for path in sorted(DATA.glob("*.txt")) if not path.name.startswith("held-out")]
    written = [case for path in paths for case in read(path)]
    return [*written, *corruptions(written)]


if __name__ == "__main__":
    WEIGHTS.write_text(json.dumps(asdict(train(examples(training_cases()))), indent=2) + "\n")
