"""Fit the tagger's adapter.

PYTHONPATH=training python training/extract/train.py UNLABELLED.jsonl
"""

import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from adapter import BASE, UNLABELLED, Example, Tuned, fit
from examples import (
    LASTS,
    MARKS,
    NOT_KEPT,
    OWN,
    PLAIN,
    UNKNOWN,
    Said,
    changes,
    lines,
    real_turns,
    said,
)

from citemem.gate.extract import tagger
from citemem.gate.extract.sentences import worth_reading
from citemem.gate.extract.tagger import Tag

EPOCHS = 4
JOINED = 300
"""Turns of each sort that an epoch puts together from others."""
WEIGHTS = {
    Tag.KEEP: 2.0,
    Tag.FIRST: 5.0,
    Tag.LAST: 5.0,
    Tag.NEWS: 0.5,
    Tag.PLAY: 2.0,
    Tag.STOP: 2.0,
}
WRITTEN = {
    "turns-coding": (OWN, 1.0),
    "turns-chat": (OWN, 1.0),
    "turns": (NOT_KEPT, 0.5),
    "turns-asides": (NOT_KEPT | {Tag.OTHERS: 0}, 0.7),
    "turns-long": (PLAIN, 0.4),
    "turns-framed": (NOT_KEPT | {Tag.NEWS: 0}, 0.5),
    "turns-forget": (PLAIN, 0.6),
    "turns-others": (NOT_KEPT | {Tag.NEWS: 0}, 1.0),
}
"""Each file, what is known of its unmarked words, and the share of it that an epoch reads."""
RARE = ("[[stop:", "[[stop:", "[[play:", "[[c:", "[[w:")
"""Lines with these marks are read again."""
LOOKS_LASTING = r"(?i)\b(?:I|im|my|we|our|always|never|should|must|don.?t|do not|use|make sure)\b"


def examples(turn: Said) -> Iterator[Example]:
    text = "".join(words for words, _ in turn)
    parts = [number for number, (words, _) in enumerate(turn) for _ in words]
    for window in tagger.windows(text, worth_reading(text), BASE):
        part_of = [parts[min(span[0], len(text) - 1)] if span else None for _, span in window]
        labels = np.full((len(window), len(Tag)), UNLABELLED, np.float32)
        for at, part in enumerate(part_of):
            known = UNKNOWN if part is None else turn[part][1]
            labels[at, list(known)] = list(known.values())
            if (keep := known.get(Tag.KEEP, UNLABELLED)) != UNLABELLED:
                labels[at, Tag.FIRST] = keep and part_of[at - 1] != part
                labels[at, Tag.LAST] = keep and part_of[at + 1] != part
        yield Example([id for id, _ in window], labels)


def closed(turn: Said, rng: random.Random) -> Said:
    """Final stops stand outside what is marked, and come and go, so that they tell nothing."""
    found: Said = []
    for words, labels in turn:
        bare = words.rstrip(".!") if labels.get(Tag.KEEP) == 1 else words
        found += [part for part in ((bare, labels), (words[len(bare) :], NOT_KEPT)) if part[0]]
    words, labels = found.pop()
    words = words.rstrip(".")
    stop = [(".", NOT_KEPT)] * (rng.random() < 0.5 and (words or "x")[-1].isalnum())
    return found + [(words, labels)] * bool(words) + stop


def hurried(turn: Said, rng: random.Random) -> Said:
    """Now and then, the turn as someone in a hurry types it."""
    if rng.random() > 0.25:
        return turn
    dropped = rng.choice(["$^", "'", "[',]"])
    return [(re.sub(dropped, "", words.lower()) or " ", labels) for words, labels in turn]


def some(items: list, share: float, rng: random.Random) -> list:
    return rng.sample(items, int(len(items) * share))


def written(rng: random.Random) -> Iterator[Said]:
    for name, (rest, share) in WRITTEN.items():
        yield from (said(line, rest) for line in some(lines(name), share, rng))
    for line in lines("turns-coding") + lines("turns-chat"):
        yield from [said(line, OWN)] * sum(mark in line for mark in RARE)
    yield from ([(line, LASTS)] for line in some(lines("lasting"), 0.8, rng))
    yield from ([(line, NOT_KEPT | {Tag.NEWS: 0})] for line in some(lines("passing"), 0.7, rng))
    for line, ends in some(list(changes()), 0.3, rng):
        if not ends:
            yield said(line, NOT_KEPT)
        elif "[[" in line:
            yield [(words, labels | {Tag.NEWS: 1}) for words, labels in said(line, NOT_KEPT)]
        else:
            is_one_clause = not re.search(r"[,;:.!] ", line)
            yield [(line, MARKS["[[e:"] if is_one_clause else {Tag.NEWS: 1, Tag.OTHERS: 0})]


def joined(real: list[Said], rng: random.Random) -> Iterator[Said]:
    """Written turns, lasting or not, set beside real ones; and facts after lead-ins."""
    lasting, handover, ordinary = map(lines, ("lasting", "handover", "ordinary"))
    turns = [said(line, OWN) for line in lines("turns-coding") + lines("turns-chat")]
    turns = [turn for turn in turns if all(labels.get(Tag.OTHERS) == 0 for _, labels in turn)]
    short = [turn for turn in real if len(turn) == 1 and turn[0][1] is OWN and turn[0][0].isascii()]
    for _ in range(JOINED):
        link = rng.choice([": ", ": ", ":\n", ". ", ".\n\n", "\n", " - "]), NOT_KEPT
        pasted = ". ".join(rng.sample(lasting, rng.randint(1, 2)))
        yield [(rng.choice(handover), OWN), link, (pasted, MARKS["<<"])]
        yield [(rng.choice(ordinary), {Tag.OTHERS: 0}), link, (rng.choice(lasting), LASTS)]
        one, two = rng.sample(lasting, 2)
        if two.startswith(("I ", "I'", "My ", "We ", "Our ")):
            yield [(one, LASTS), (rng.choice([" and ", ". ", ", "]), NOT_KEPT), (two, LASTS)]
        for _ in range(3):
            first, second = rng.sample([rng.choice(turns), rng.choice(short)], 2)
            gap = " " if first[-1][0][-1] in ".?!" else rng.choice([". ", "\n", ". also, "])
            yield [*first, (gap, NOT_KEPT), *second]


def epoch(real: list[Said], rng: random.Random) -> list[Example]:
    turns = [closed(hurried(turn, rng), rng) for turn in (*written(rng), *joined(real, rng))]
    for turn in real:
        text = "".join(words for words, _ in turn)
        if any(labels.get(Tag.KEEP) == 1 for _, labels in turn):
            turns += [turn, hurried(turn, rng)]
        # What has no first person and no sound of a rule is easy, so less of it is needed.
        elif rng.random() < (0.85 if re.search(LOOKS_LASTING, text) else 0.3):
            turns.append(turn)
    return [example for turn in turns for example in examples(turn)]


if __name__ == "__main__":
    seeded = random.Random(0)
    labelled = list(real_turns(Path(sys.argv[1])))
    epochs = [epoch(labelled, seeded) for _ in range(EPOCHS)]
    print(f"{sum(len(one.row) for examples in epochs for one in examples):,} tokens", flush=True)
    model = Tuned()
    model.output.bias.data[:] = -3
    fit(model, epochs, [WEIGHTS.get(tag, 1.0) for tag in Tag], rate=1.5e-3)
    model.save(tagger.ADAPTER)
