"""Fit the support check's adapter.

PYTHONPATH=training python training/support/train.py UNLABELLED.jsonl
"""

import random
import sys
from pathlib import Path

import numpy as np
import torch
from adapter import BASE, CONTRADICTION, ENTAILMENT, UNLABELLED, Example, Tuned, fit
from cases import DATA, Case, blocks, real_turns
from variants import variants

from citemem.gate.support.judge import ADAPTER, OBJECTIONS
from citemem.gate.support.passage import excerpts, passage

KEPT_ASIDE = 0.03
REASON_WEIGHT = 0.25
SHARES = {
    "real": ((1.0, 0.6), (0.5, 0.0)),
    "agents": ((1.0, 1.0), (1.0, 0.5)),
    "languages": ((1.0, 0.0), (1.0, 0.0)),
    "parts": ((1.0, 0.0), (1.0, 0.0)),
    "friends": ((1.0, 1.0), (0.0, 0.5)),
    "catching-up": ((1.0, 1.0), (0.5, 1.0)),
    "contrasts": ((0.6, 0.0), (0.4, 0.0)),
    "personal": ((0.5, 0.2), (0.5, 0.1)),
    "work": ((0.5, 0.2), (0.5, 0.1)),
}
"""For each epoch, the share of a file's dialogues that is read, and that gives variants."""
OTHER_SHARES = ((0.5, 0.1), (0.6, 0.1))


def example(case: Case) -> Example:
    labels = np.full((1, 1 + len(OBJECTIONS)), UNLABELLED, np.float32)
    labels[0, 0] = case.supported
    if case.reason in OBJECTIONS:
        labels[0, 1:] = [reason == case.reason for reason in OBJECTIONS]
    return Example(BASE.pair(passage(excerpts(case.claim, case.replies)), case.claim), labels)


def split(real: Path, rng: random.Random) -> tuple[list[list[Case]], list[Case]]:
    """The cases of each epoch, and those kept aside. Epochs take a file's dialogues in turn."""
    turns = real_turns(real)
    epochs: list[list[Case]] = [[], []]
    aside = []
    for path in sorted(DATA.glob("*.txt")):
        found = list(blocks(path, turns))
        rng.shuffle(found)
        for _ in range(int(KEPT_ASIDE * len(found))):
            aside += found.pop()
        for epoch, (read, varied) in zip(epochs, SHARES.get(path.stem, OTHER_SHARES), strict=True):
            epoch += [case for block in found[: int(read * len(found))] for case in block]
            for block in rng.sample(found, int(varied * len(found))):
                epoch += variants(block, found, rng)
            found.reverse()
    return epochs, aside


@torch.no_grad()
def report(model: Tuned, cases: list[Case]) -> None:
    odds = np.array([model([example(case).row])[0, 0, 0].item() for case in cases])
    sound = np.array([case.supported for case in cases])
    for least in (0.0, 0.5, 1.0, 1.5, 2.0):
        accepts, rejects = (odds[sound] >= least).mean(), (odds[~sound] < least).mean()
        print(
            f"{len(cases)} kept aside, from {least}: accepts {accepts:.0%}, rejects {rejects:.0%}"
        )


if __name__ == "__main__":
    fitted_on, kept_aside = split(Path(sys.argv[1]), random.Random(0))
    examples = [list(map(example, epoch)) for epoch in fitted_on]
    print(f"{sum(len(one.row) for epoch in examples for one in epoch):,} tokens", flush=True)
    tuned = Tuned(like=(ENTAILMENT, CONTRADICTION))
    tuned.output.bias.data[2:] = -1.5
    fit(tuned, examples, [1.0] + [REASON_WEIGHT] * len(OBJECTIONS), rate=8e-4)
    tuned.save(ADAPTER)
    report(tuned, kept_aside)
