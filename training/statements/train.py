"""Fit the head that judges whether a clause lasts, and measure it on a part kept aside.

    python training/statements/train.py

`lasting.txt` and `passing.txt` hold one clause a line, model-written and model-labelled for this
project. A hash of each clause keeps a fifth of them out of the fit. Run this again after any
change to the cues or the rules, which are among the head's features.
"""

import sys
import zlib
from pathlib import Path

import numpy as np

from citemem.gate.statements import head, lasting
from citemem.gate.statements.types import Worth
from citemem.models.embedding import default_embedder

HERE = Path(__file__).parent
NETWORKS, HIDDEN, EPOCHS, BATCH = 4, 24, 30, 64
RATE, DECAY, DROPOUT = 0.004, 0.05, 0.25


def examples():
    for name, label in (("lasting", 1), ("passing", 0)):
        for line in (HERE / f"{name}.txt").read_text(encoding="utf-8").splitlines():
            if line and not line.startswith("#"):
                yield line, label


def gradients(rows, labels, weights):
    hidden = np.maximum(rows @ weights["hidden"] + weights["hidden_bias"], 0)
    error = (head.probability(rows, weights) - labels) / len(rows)
    back = np.outer(error, weights["output"]) * (hidden > 0)
    return {
        "hidden": rows.T @ back,
        "hidden_bias": back.sum(axis=0),
        "output": hidden.T @ error,
        "output_bias": error.sum(),
    }


def fit_one(rows, labels, seed):
    """A small network, by AdamW with dropout on its inputs."""
    random = np.random.default_rng(seed)
    weights = {
        "hidden": random.normal(0, 0.1, (rows.shape[1], HIDDEN)),
        "hidden_bias": np.zeros(HIDDEN),
        "output": random.normal(0, 0.2, HIDDEN),
        "output_bias": np.zeros(()),
    }
    mean, square, step = dict.fromkeys(weights, 0.0), dict.fromkeys(weights, 0.0), 0
    for epoch in range(EPOCHS):
        rate = RATE * (1 - epoch / EPOCHS)
        for batch in np.array_split(random.permutation(len(rows)), len(rows) // BATCH):
            step += 1
            kept = random.random(rows[batch].shape) > DROPOUT
            noisy = rows[batch] * kept / (1 - DROPOUT)
            for name, slope in gradients(noisy, labels[batch] * 0.96 + 0.02, weights).items():
                mean[name] = 0.9 * mean[name] + 0.1 * slope
                square[name] = 0.999 * square[name] + 0.001 * slope**2
                scale = np.sqrt(square[name] / (1 - 0.999**step)) + 1e-8
                weights[name] = weights[name] - rate * (mean[name] / scale + DECAY * weights[name])
    return weights


def fit(rows, labels):
    """The mean of several networks, written as one wider network."""
    networks = [fit_one(rows, labels, seed) for seed in range(NETWORKS)]
    joined = {name: np.hstack([one[name] for one in networks]) for name in networks[0]}
    joined["output"] /= NETWORKS
    joined["output_bias"] = joined["output_bias"].mean()
    return {name: np.asarray(values, np.float16) for name, values in joined.items()}


def report(name, judge, held_out):
    verdicts = [(judge(clause) is Worth.LASTING, label) for clause, label in held_out]
    kept = [lasts for lasts, label in verdicts if label]
    left = [not lasts for lasts, label in verdicts if not label]
    print(
        f"{name}: keeps {np.mean(kept):.1%} of {len(kept)}, "
        f"leaves out {np.mean(left):.1%} of {len(left)}"
    )


def main():
    embedder = default_embedder() or sys.exit("Training needs the embedding model.")
    fitted, held_out = [], []
    for clause, label in examples():
        (fitted if zlib.crc32(clause.encode()) % 5 else held_out).append((clause, label))
    rows = [
        head.features(clause, embedder, lasting.by_rules(clause) is Worth.LASTING)
        for clause, _ in fitted
    ]
    weights = fit(np.array(rows), np.array([label for _, label in fitted]))
    np.savez_compressed(head.WEIGHTS, **weights)
    print(f"Fitted on {len(fitted)} clauses. On the rest:")
    report("rules alone", lasting.by_rules, held_out)
    report("with the head", lasting.worth, held_out)


if __name__ == "__main__":
    main()
