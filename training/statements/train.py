"""Fit the two heads of `citemem.gate.statements.head`, and measure them on a part kept aside.

    python training/statements/train.py

Each text file holds one example a line, model-written and model-labelled for this project:
`lasting` against `passing`, and `handover` against `ordinary`. A hash of each line keeps a fifth
out of a first fit, to measure on; the weights that ship are then fitted on all of them. Run this
again after any change to the cues or rules, which are among the features.
"""

import sys
import zlib
from pathlib import Path

import numpy as np

from citemem.gate.statements import context, head, lasting
from citemem.gate.statements.types import Worth
from citemem.models.embedding import default_embedder

HERE = Path(__file__).parent
NETWORKS, HIDDEN, EPOCHS, BATCH = 4, 24, 30, 64
RATE, DECAY, DROPOUT = 0.004, 0.05, 0.25


def lines(name):
    text = (HERE / f"{name}.txt").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def split(positive, negative):
    fitted, held_out = [], []
    for label, examples in ((1, positive), (0, negative)):
        for line in examples:
            (fitted if zlib.crc32(line.encode()) % 5 else held_out).append((line, label))
    return fitted, held_out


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


def train(name, examples, embedder, rules):
    rows = [head.features(line, embedder, rules(line)) for line, _ in examples]
    weights = fit(np.array(rows), np.array([label for _, label in examples]))
    np.savez_compressed(head.weights_path(name), **weights)


def report(name, judge, held_out):
    accepted = [judge(line) for line, label in held_out if label]
    rejected = [not judge(line) for line, label in held_out if not label]
    print(
        f"{name}: accepts {np.mean(accepted):.1%} of {len(accepted)}, "
        f"rejects {np.mean(rejected):.1%} of {len(rejected)}"
    )


def passes_rules(clause):
    return lasting.by_rules(clause) is Worth.LASTING


def main():
    embedder = default_embedder() or sys.exit("Training needs the embedding model.")
    fitted, held_out = split(lines("lasting"), lines("passing"))
    train("lasting", fitted, embedder, passes_rules)
    report("lasting, rules alone", passes_rules, held_out)
    report("lasting, with the head", lambda line: lasting.worth(line) is Worth.LASTING, held_out)
    train("lasting", fitted + held_out, embedder, passes_rules)
    # What people say of themselves introduces nothing either.
    fitted, held_out = split(lines("handover"), lines("ordinary") + lines("lasting")[::12])
    train("handover", fitted, embedder, lambda _: False)
    report("handover", lambda line: context.hands_over(line) >= context.LIKELY, held_out)
    train("handover", fitted + held_out, embedder, lambda _: False)


if __name__ == "__main__":
    main()
