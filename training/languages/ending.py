"""Fit the head of `citemem.gate.conflicts.foreign`. `README.md` gives the command."""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from conflicts import examples
from conflicts.examples import Pair, lasting_part, plain
from fitting import Example, States, fit, kept_states

from citemem.gate.conflicts import foreign
from citemem.models.head import Head

FOREIGN_REPEATS = 4


def written_abroad(aside: bool = False) -> Iterator[Pair]:
    """Every third fact is kept aside, with its news."""
    old, count = "", 0
    for line in Path(__file__).with_name("changes.txt").read_text("utf-8").splitlines():
        if line[1] == ":":
            old, count = line[3:], count + 1
        elif (count % 3 == 0) == aside:
            yield Pair(line[2:], old, line[0] == "+")


def with_strangers(pairs: list[Pair], rng: random.Random) -> list[Pair]:
    """Add news beside facts that it was not written for, and each fact beside itself."""
    strangers = [Pair(pair.new, rng.choice(pairs).old, False) for pair in pairs[::2]]
    repeats = [Pair(old, old, False) for old in sorted({pair.old for pair in pairs})[::4]]
    return pairs + strangers + repeats


def example(pair: Pair, states: States) -> Example:
    texts = (foreign.bare(plain(text)) for text in (lasting_part(pair.new), pair.old))
    new, old = (states[(text,)][0] for text in texts)
    row = foreign.features(new.astype(np.float32), old.astype(np.float32))
    return Example(row[None].astype(np.float16), np.array([[pair.ends]], np.float32))


def report(kept_aside: list[Example]) -> None:
    head = Head(foreign.HEAD)
    odds = np.array([head.scores(one.rows.astype(np.float32))[0, 0] for one in kept_aside])
    ends = np.array([one.labels[0, 0] for one in kept_aside]) == 1
    for least in range(6):
        right, wrong = ((odds[side] >= least).mean() for side in (ends, ~ends))
        print(f"from log-odds {least}: ends {right:.0%} of what ended, {wrong:.1%} of what stands")


if __name__ == "__main__":
    seeded = random.Random(0)
    made = [*examples.crowds(2500, seeded), *examples.swaps(2500, seeded)]
    pairs = with_strangers(list(examples.written()), seeded)
    pairs += [pair for pair in made if pair.ends is not None]
    pairs += list(written_abroad()) * FOREIGN_REPEATS
    with kept_states() as read:
        fitted = [example(pair, read) for pair in pairs]
        english = [example(pair, read) for pair in examples.written(aside=True)]
        abroad = [example(pair, read) for pair in written_abroad(aside=True)]
    fit(fitted, 256, 16, foreign.HEAD)
    for name, aside in (("English", english), ("other languages", abroad)):
        print(f"{len(aside)} pairs in {name}")
        report(aside)
