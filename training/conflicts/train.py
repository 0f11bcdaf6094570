"""Fit the adapter of `citemem.gate.conflicts.judge`.

python training/conflicts/train.py REAL_TURNS.jsonl
"""

import random
import re
import sys
from pathlib import Path

import numpy as np

from examples import Pair, epoch, plain

sys.path.insert(0, str(Path(__file__).parents[1]))
from adapter import BASE, CONTRADICTION, ENTAILMENT, UNLABELLED, Example, Tuned, fit

ADAPTER = Path(__file__).parents[2] / "src/citemem/gate/conflicts/judge.npz"
ENDS, SAYS, ENDED_PART, VALUE = range(4)
TOKENS = 590_000
LABEL_WEIGHTS = (24, 12, 2, 8)


def marks(text: str, opening: str, closing: str) -> list[bool]:
    """For each token, whether it is within the marks."""
    found = re.search(f"{opening}.*?{closing}", text)
    start, end = (len(plain(text[:at])) for at in found.span()) if found else (0, 0)
    return [first < end and last > start for _, (first, last) in BASE.tokens(plain(text))]


def example(pair: Pair) -> Example:
    row = BASE.pair(plain(pair.new), plain(pair.old))
    labels = np.full((len(row), 4), UNLABELLED, np.float32)
    labels[0, :2] = [UNLABELLED if one is None else one for one in (pair.ends, pair.says)]
    part = marks(pair.old, "⟨", "⟩")
    old = slice(-1 - len(part), -1)
    if pair.ends:
        labels[old, ENDED_PART] = part if any(part) else 1
    if "⟦" in pair.new:
        labels[1:-1, VALUE] = [*marks(pair.new, "⟦", "⟧"), 0, *marks(pair.old, "⟦", "⟧")]
    return Example(row, labels)


def main_epochs(real_turns: Path, rng: random.Random) -> list[list[Example]]:
    first, last = ([example(pair) for pair in epoch(real_turns, rng)] for _ in range(2))
    share = TOKENS / sum(len(one.row) for one in last) - 1
    return [rng.sample(first, int(share * 0.99 * len(first))), last]


if __name__ == "__main__":
    model = Tuned(like=[CONTRADICTION, ENTAILMENT])
    epochs = main_epochs(Path(sys.argv[1]), random.Random(0))
    print(sum(len(one.row) for examples in epochs for one in examples), "tokens", flush=True)
    fit(model, epochs, LABEL_WEIGHTS)
    model.save(ADAPTER)
