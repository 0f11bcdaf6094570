"""Fit the support check's head on the model-labelled sets in `data/`, and write `head.json`.

    python training/support/train.py

Only cases that the rules leave open are fitted.
"""

import json
import zlib
from dataclasses import asdict, dataclass

import numpy as np
from cases import DATA, Case, corruptions, read

from citemem.gate.support.alignment import Alignment
from citemem.gate.support.check import by_rules
from citemem.gate.support.dialogue import checked_turns
from citemem.gate.support.features import Part, measure
from citemem.gate.support.head import WEIGHTS, Head
from citemem.models.embedding import default_embedder

FOLDS = 5
STEPS = 1500
RATE = 0.03
PENALTY = 0.002
# The share of unsupported open cases that may pass, by kind of claim.
LET_THROUGH = {"plain": 0.08, "narrated": 0.03}


@dataclass(frozen=True)
class Example:
    case: Case
    features: list[Part]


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
    """Minimise the class-balanced logistic loss with Adam, from a fixed start.

    Every feature is defined so that more of it can only add credit, or only add cost. Holding the
    weights to that keeps the head from learning accidents of our wording.
    """
    parts = [part for example in data for part in example.features]
    wholes = Table([part.whole for part in parts])
    gaps = Table([gap for part in parts for gap in part.gaps.values()])
    claim_of = np.array([i for i, example in enumerate(data) for _ in example.features])
    part_of = np.array([i for i, part in enumerate(parts) for _ in part.gaps])
    label = np.array([example.case.supported for example in data])
    share = np.where(label, 0.5 / label.sum(), 0.5 / (~label).sum())
    split = wholes.values.shape[1]
    weights = np.zeros(split + gaps.values.shape[1])
    is_feature = np.ones(len(weights), dtype=bool)
    is_feature[[split - 1, -1]] = False
    mean, spread = np.zeros_like(weights), np.zeros_like(weights)
    for _ in range(STEPS):
        totals = gaps.values @ weights[split:]
        costs = np.bincount(part_of, np.logaddexp(0, totals), len(parts))
        odds = wholes.values @ weights[:split] - costs
        chance = np.exp(-np.bincount(claim_of, np.logaddexp(0, -odds)))
        by_claim = share * np.where(label, -1, chance / (1 - chance + 1e-9))
        by_part = by_claim[claim_of] * _sigmoid(-odds)
        by_gap = -by_part[part_of] * _sigmoid(totals)
        slope = np.concatenate([by_part @ wholes.values, by_gap @ gaps.values])
        slope += PENALTY * is_feature * weights
        mean, spread = 0.9 * mean + 0.1 * slope, 0.99 * spread + 0.01 * slope**2
        weights -= RATE * mean / (np.sqrt(spread) + 1e-4)
        weights[is_feature] = np.maximum(weights[is_feature], 0)
    return Head(wholes.named(weights[:split]), gaps.named(weights[split:]))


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
    narrated = np.array([bool(example.features[0].whole["narrated"]) for example in data])
    # Among plain claims the rule-made ones are far too easy to set a threshold by.
    written = np.array([(DATA / f"{example.case.kind}.txt").exists() for example in data])
    least = []
    for name, among in (("plain", ~narrated & written), ("narrated", narrated)):
        least.append(round(float(np.quantile(scores[among & ~label], 1 - LET_THROUGH[name])), 3))
        accepted = (scores[among & label] >= least[-1]).mean()
        print(f"{among.sum()} open {name} cases: accepts {accepted:.0%} of the supported")
    fitted = fit(data)
    return Head(fitted.credit, fitted.cost, *least)


def training_cases() -> list[Case]:
    written = [case for path in sorted(DATA.glob("*.txt")) for case in read(path)]
    return [*written, *corruptions(written)]


if __name__ == "__main__":
    WEIGHTS.write_text(json.dumps(asdict(train(examples(training_cases()))), indent=2) + "\n")
