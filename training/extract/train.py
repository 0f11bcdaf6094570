"""Fit the tagger's adapter.

PYTHONPATH=training python training/extract/train.py UNLABELLED.jsonl [--resume]

`--resume` starts from the stored adapter, runs only the late epochs, and stores the mean of the
adapter before and after them. Resume only from an adapter that has been fitted on every tag, as
the mean would weaken a new one.
"""

import random
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from adapter import BASE, UNLABELLED, Example, Tuned, fit

from citemem.gate.extract import tagger
from citemem.gate.extract.sentences import own_words, worth_reading
from citemem.gate.extract.tagger import Tag
from examples import (
    LASTS,
    MARKS,
    NOT_KEPT,
    OWN,
    PLAIN,
    UNKNOWN,
    Labels,
    Said,
    changes,
    idle_stories,
    lines,
    real_turns,
    said,
)

EPOCHS = 3
JOINED = 300
"""Turns of each sort that an epoch puts together from others."""
WEIGHTS = {
    Tag.KEEP: 2.0,
    Tag.FIRST: 5.0,
    Tag.LAST: 5.0,
    Tag.FORGET: 1.5,
    Tag.PLAY: 2.0,
    Tag.STOP: 2.0,
    Tag.OPEN: 2.0,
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
LATE = ("turns-blunt", "turns-contrasts", "turns-commitments", "turns-news", "turns-news")
"""The files that only the late epochs read. The shortest is read twice."""
RARE = ("[[stop:", "[[stop:", "[[play:", "[[c:", "[[w:")
"""Lines with these marks are read again."""
SOUNDS_NEW = r"(?i)\b(?:now|new|just|these days|instead|any ?more|no longer|not|\w{3,}ed|got)\b"
MAY_BE_OPEN = (
    r"(?i)\b(?:promis|owe|told|said|agreed|due|deadline|wait|remind|consider|decid|decision|might"
    r"|thinking|leaning|plan|will\b|by\b|before|(?:ha(?:ve|s)|needs?|got|supposed) to)|'ll"
)
"""Only `turns-commitments.txt` marks open loops. Elsewhere, such words are left unlabelled."""
LOOKS_LASTING = r"(?i)\b(?:I|im|my|we|our|always|never|should|must|don.?t|do not|use|make sure)\b"


def examples(turn: Said) -> Iterator[Example]:
    text = "".join(words for words, _ in turn)
    parts = [number for number, (words, _) in enumerate(turn) for _ in words]
    turn = [(words, _not_open(words, labels) | labels) for words, labels in turn]
    own = own_words(text)
    for window in tagger.windows(own, worth_reading(own), BASE):
        part_of = [parts[min(span[0], len(text) - 1)] if span else None for _, span in window]
        labels = np.full((len(window), len(Tag)), UNLABELLED, np.float32)
        for at, part in enumerate(part_of):
            known = UNKNOWN if part is None else turn[part][1]
            labels[at, list(known)] = list(known.values())
            if (keep := known.get(Tag.KEEP, UNLABELLED)) != UNLABELLED:
                labels[at, Tag.FIRST] = keep * (part_of[at - 1] != part)
                labels[at, Tag.LAST] = keep * (part_of[at + 1] != part)
        yield Example([id for id, _ in window], labels)


def _not_open(words: str, labels: Labels) -> Labels:
    return {Tag.OPEN: 0} if labels.get(Tag.KEEP) == 1 and not re.search(MAY_BE_OPEN, words) else {}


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


def _news(line: str, usually: int) -> Labels:
    """Words can end a fact without telling of a change, and only the telling is the tagger's."""
    is_as_usual = bool(re.search(SOUNDS_NEW, line)) == usually
    return {Tag.NEWS: usually if is_as_usual else UNLABELLED}


def written(rng: random.Random) -> Iterator[Said]:
    for name, (rest, share) in WRITTEN.items():
        yield from (said(line, rest) for line in some(lines(name), share, rng))
    for line in lines("turns-coding") + lines("turns-chat"):
        yield from [said(line, OWN)] * sum(mark in line for mark in RARE)
    yield from ([(line, LASTS | _news(line, 0))] for line in some(lines("lasting"), 0.8, rng))
    yield from ([(line, NOT_KEPT | {Tag.NEWS: 0})] for line in some(lines("passing"), 0.7, rng))
    for line, ends in some(list(changes()), 0.3, rng):
        if not ends:
            yield said(line, NOT_KEPT)
        elif "[[" in line:
            yield [(words, labels | _news(line, 1)) for words, labels in said(line, NOT_KEPT)]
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
        if _lasts(turn):
            turns += [turn, hurried(turn, rng)]
        # What has no first person and no sound of a rule is easy, so less of it is needed.
        elif rng.random() < (0.85 if re.search(LOOKS_LASTING, text) else 0.3):
            turns.append(turn)
    return [example for turn in turns for example in examples(turn)]


def among_real(turn: Said, real: list[str], rng: random.Random) -> Said:
    """A written turn before, after or between real sentences, so that its style tells nothing."""
    before, after = (rng.choice([rng.choice(real), rng.choice(real), ""]) for _ in range(2))
    lead = before + rng.choice([" ", "\n", "\n\n"] if before[-1:] in ".?!" else [". ", "\n"])
    tail = rng.choice([". ", "\n", ".\n\n"]) + after
    return [(lead, OWN)] * bool(before) + turn + [(tail, OWN)] * bool(after)


def side_by_side(rng: random.Random) -> Iterator[Said]:
    """Short lasting sentences in a row. Without them, the tagger learns to keep one in a turn."""
    short = [line for line in lines("lasting") if len(line) < 36 and line[:2] in ("I ", "I'", "My")]
    for _ in range(JOINED):
        chosen = rng.sample(short, rng.choice([2, 2, 3]))
        yield [part for line in chosen for part in ((". ", NOT_KEPT), (line, LASTS))][1:]


def late_epoch(real: list[Said], rng: random.Random) -> list[Example]:
    """The first epochs miss too much in real turns, so this one dwells on what lasts in them."""
    idle = [turn[0][0] for turn in real if len(turn) == 1 and turn[0][1] is OWN]
    short = [text for text in idle if len(text) < 110 and text.isascii()]
    blunt = [said(line, OWN) for name in LATE for line in lines(name)]
    marked = [said(line, OWN) for line in lines("turns-coding") + lines("turns-chat")]
    lasting = [turn for turn in blunt + some(marked, 0.4, rng) if _lasts(turn)]
    turns = [*blunt * 2, *side_by_side(rng), *some(list(written(rng)), 0.3, rng), *idle_stories()]
    turns += [[(line, LASTS | _news(line, 0))] for line in some(lines("lasting"), 0.25, rng)]
    turns += [said(line) for line in some(lines("turns-forget"), 0.25, rng)]
    turns += [among_real(turn, short, rng) for turn in lasting]
    turns += [among_real(turn, short, rng) for turn in some(blunt, 0.5, rng) if not _lasts(turn)]
    found = [one for turn in turns for one in examples(closed(hurried(turn, rng), rng))]
    for turn in real:
        if _lasts(turn):
            found += [replace(one, weight=2) for one in examples(turn)]
            found += examples(hurried(turn, rng))
        elif rng.random() < (0.7 if len(turn) > 1 else 0.16):
            found += examples(turn)
    return found


def _lasts(turn: Said) -> bool:
    return any(labels.get(Tag.KEEP) == 1 for _, labels in turn)


if __name__ == "__main__":
    seeded = random.Random(0)
    labelled = list(real_turns(Path(sys.argv[1])))
    weights = [WEIGHTS.get(tag, 1.0) for tag in Tag]
    model = Tuned()
    if "--resume" in sys.argv:
        model.load(tagger.ADAPTER)
    else:
        model.output.bias.data[:] = -3
        fit(model, [epoch(labelled, seeded) for _ in range(EPOCHS)], weights, rate=1.5e-3)
    late = [late_epoch(labelled, seeded) for _ in range(2)]
    print(sum(len(one.row) for examples in late for one in examples), "tokens", flush=True)
    before = [tensor.detach().clone() for tensor in model.parameters()]
    fit(model, late, weights, rate=6e-4)
    if "--resume" in sys.argv:
        for tensor, earlier in zip(model.parameters(), before, strict=True):
            tensor.data.lerp_(earlier, 0.5)
    model.save(tagger.ADAPTER)
