"""Fit `citemem.gate.statements.outdating` on `changes*.txt`, and measure it on a part kept aside.

python training/statements/train_outdating.py
"""

import random
import sys
from pathlib import Path

import numpy as np
from labelled import MARKED_CHANGES, Change, changes, is_kept_aside, lines, unmarked

sys.path.insert(0, str(Path(__file__).parents[1]))
from adapter import BASE, Example, fit

from citemem.gate.statements import outdating

FILES = ("changes", "changes-by-news", "changes-forget", *MARKED_CHANGES)
EPOCHS = 5
STRANGERS = 1500
"""In each epoch. In a real memory, nearly every fact has nothing to do with the news."""


def example(change: Change) -> Example:
    row = outdating.row(unmarked(change.new), change.old, BASE)
    return Example(row, np.array([[change.outdates]], int))


def strangers(written: list[Change], rng: random.Random) -> list[Change]:
    """News beside facts on other subjects."""
    facts = sorted({change.old for change in written}) + lines("lasting")
    pairs = [(rng.choice(written), rng.choice(facts)) for _ in range(STRANGERS)]
    return [
        Change(fact, change.new, False, "")
        for change, fact in pairs
        if np.prod(BASE.embed([change.old, fact]), axis=0).sum() < 0.3
    ]


if __name__ == "__main__":
    rng = random.Random(0)
    written = [change for change in changes(*FILES) if not is_kept_aside(change.block)]
    epochs = [list(map(example, written + strangers(written, rng))) for _ in range(EPOCHS)]
    fit(epochs, outdating.ADAPTER)
    aside = [change for change in changes(*FILES) if is_kept_aside(change.block)]
    odds = np.array([outdating.odds(unmarked(one.new), one.old, BASE) for one in aside])
    ends = np.array([change.outdates for change in aside])
    for least in (-2, 0, 1, 2, 3):
        print(
            f"log-odds of {least} or more: {np.mean(odds[ends] >= least):.1%} of {ends.sum()} "
            f"outdated facts, {np.mean(odds[~ends] >= least):.1%} of {(~ends).sum()} others"
        )
