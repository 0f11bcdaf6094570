"""Fit `citemem.gate.statements.tagger`, and measure it on a part kept aside.

    python training/statements/train_tagger.py

`turns*.txt` hold whole turns, and `changes*.txt` news. `lasting.txt` and `passing.txt` hold single
clauses. Each epoch also joins some anew: a lead from `handover.txt` makes what follows someone
else's, and one from `ordinary.txt` does not.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from labelled import (
    FORGET,
    HANDED_OVER,
    LASTS,
    MARKED_CHANGES,
    changes,
    is_kept_aside,
    lines,
    marked,
    unmarked,
)

sys.path.insert(0, str(Path(__file__).parents[1]))
from adapter import BASE, UNLABELLED, Example, fit

from citemem.gate.statements import tagger
from citemem.gate.statements.types import Tags

EPOCHS = 4
JOINED = 450
"""Of each sort, in each epoch."""
UNKNOWN = Tags(*[UNLABELLED] * len(Tags._fields))
OWN = Tags(lasting=UNLABELLED, handed_over=0, news=UNLABELLED, to_forget=0)
LASTING, PASSING = OWN._replace(lasting=1), UNKNOWN._replace(lasting=0, to_forget=0)
OTHERS = Tags(lasting=0, handed_over=1, news=0, to_forget=0)
TURNS = {
    "turns": PASSING,
    "turns-asides": OWN._replace(lasting=0),
    "turns-long": PASSING._replace(news=0),
    "turns-framed": PASSING._replace(news=0),
    "turns-forget": PASSING._replace(news=0),
    "turns-others": OWN._replace(lasting=0, news=0),
}
"""Each file, with what is known of its unmarked words."""
Said = list[tuple[str, Tags]]


def said(line: str, rest: Tags = PASSING) -> Said:
    """A marked turn. `rest` labels what has no mark."""
    by_mark = {LASTS: LASTING, FORGET: OWN._replace(lasting=0, to_forget=1), HANDED_OVER: OTHERS}
    news = 1 if rest.news == 1 else UNLABELLED
    return [(w, by_mark[m]._replace(news=news) if m else rest) for w, m in marked(line)]


def example(turn: Said) -> Example:
    labels = [tags for words, tags in turn for _ in words]
    row, spans = tagger.row("".join(words for words, _ in turn), BASE)
    return Example(row, np.array([UNKNOWN, *(labels[start] for start, _ in spans), UNKNOWN]))


def fitted(name: str) -> list[str]:
    return [line for line in lines(name) if not is_kept_aside(line)]


def closed(clause: str, rng: random.Random) -> str:
    return clause + rng.choice([".", ".", ""]) * clause[-1].isalnum()


def written(rng: random.Random) -> Iterator[Said]:
    for name, rest in TURNS.items():
        yield from (said(line, rest) for line in fitted(name))
    yield from ([(closed(line, rng), LASTING)] for line in fitted("lasting"))
    yield from ([(closed(line, rng), PASSING._replace(news=0))] for line in fitted("passing"))


def news(rng: random.Random) -> list[Said]:
    """A sample of turns that tell of a change or only seem to, and of facts that tell of none."""
    found: list[Said] = []
    for one in changes(*MARKED_CHANGES):
        if not is_kept_aside(one.block) and rng.random() < 0.4:
            # A bare ending has no mark, though it may be worth keeping.
            told = OWN._replace(news=1, lasting=0 if LASTS in one.new else UNLABELLED)
            found.append(said(one.new, told if one.outdates else PASSING))
            found += [[(closed(one.old, rng), LASTING._replace(news=0))]] * (rng.random() < 0.3)
    return found


def joined(told: list[Said], rng: random.Random) -> Iterator[Said]:
    lasting, handover, ordinary = map(fitted, ("lasting", "handover", "ordinary"))
    turns = [said(line) for line in fitted("turns")]
    for _ in range(JOINED):
        link = rng.choice([": ", ": ", ":\n", ". ", ".\n\n", "\n", " - "]), UNKNOWN
        gap = rng.choice([" ", ". ", "\n"]), UNKNOWN
        pasted = [closed(line, rng) for line in rng.sample(lasting, rng.randint(0, 2))]
        other = " ".join(pasted) or "".join(words for words, _ in rng.choice(told))
        yield [(rng.choice(handover), Tags(0, 0, 0, 0)), link, (other, OTHERS)]
        yield [(rng.choice(ordinary), OWN), link, (closed(rng.choice(lasting), rng), LASTING)]
        one, two = rng.sample(lasting, 2)
        yield [(one, LASTING), (rng.choice([" and ", ". ", ", "]), UNKNOWN), (two + ".", LASTING)]
        first, second = rng.sample([rng.choice(turns), rng.choice(rng.choice([turns, told]))], 2)
        yield [*first, gap, *second]


def epoch(rng: random.Random) -> list[Example]:
    told = news(rng)
    return [example(turn) for turn in (*written(rng), *told, *joined(told, rng))]


def report(name: str, mark: str, label: str) -> None:
    right: dict[bool, list[bool]] = {True: [], False: []}
    for line in filter(is_kept_aside, lines(name)):
        found = any(
            getattr(tags, label) >= 0.5 for tags in tagger.tag(unmarked(line), BASE).values()
        )
        right[mark in line].append(found == (mark in line))
    print(
        f"{name}, {label}: a word in {np.mean(right[True]):.1%} of {len(right[True])} marked "
        f"turns, and none in {np.mean(right[False]):.1%} of {len(right[False])} others"
    )


if __name__ == "__main__":
    seeded = random.Random(0)
    fit([epoch(seeded) for _ in range(EPOCHS)], tagger.ADAPTER)
    for name in TURNS:
        report(name, LASTS, "lasting")
    report("turns-forget", FORGET, "to_forget")
    report("turns-others", HANDED_OVER, "handed_over")
