"""Fit the head of `citemem.gate.extract.foreign`. `README.md` gives the command."""

import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from authors import is_kept_aside_abroad
from fitting import UNLABELLED, Example, States, fit, kept_states

from citemem.gate.extract import foreign
from citemem.gate.extract.clauses import clauses, features, wordings
from citemem.gate.extract.sentences import own_sentences
from citemem.gate.extract.tagger import Tag
from citemem.gate.extract.wording import standing_alone
from citemem.text.english import SURE, is_foreign
from examples import LASTS, MARKS, NOT_KEPT, OWN, PLAIN, Said, changes, lines, real_turns, said

ENGLISH = {
    "turns-coding": OWN,
    "turns-chat": OWN,
    "turns-blunt": OWN,
    "turns": NOT_KEPT,
    "turns-asides": NOT_KEPT | {Tag.OTHERS: 0},
    "turns-framed": NOT_KEPT | {Tag.NEWS: 0},
    "turns-forget": PLAIN,
    "turns-others": NOT_KEPT | {Tag.NEWS: 0},
}
"""The tagger's files, and what is known of their unmarked words."""
FOREIGN_REPEATS, JOINED, REAL_ENGLISH = 4, 2500, 2000
MOST_SENTENCES, LONGEST_SENTENCE = 5, 240
MARKED_SHARE = 0.3
"""A clause has a label if so much of it has."""
SOUNDS_NEW = re.compile(r"(?i)\b(?:now|new|just|these days|instead|any ?more|no longer|\w{3,}ed)\b")


def text_of(turn: Said) -> str:
    return "".join(words for words, _ in turn)


def labels_of(turn: Said) -> np.ndarray:
    """A row for each character. Words that lean on others, such as "she is six", do not last."""
    rows = []
    for words, labels in turn:
        row = np.full(len(Tag), UNLABELLED, np.float32)
        row[list(labels)] = list(labels.values())
        if row[Tag.KEEP] == 1 and row[Tag.NEWS] != 1 and not standing_alone(words, ""):
            row[Tag.KEEP] = 0
        rows += [row] * len(words)
    return np.stack(rows)


def clause_labels(characters: np.ndarray) -> np.ndarray:
    yes, no = ((characters == value).mean(axis=0) for value in (1, 0))
    is_no = (yes == 0) & (no >= MARKED_SHARE)
    return np.where(yes >= MARKED_SHARE, 1, np.where(is_no, 0, UNLABELLED)).astype(np.float32)


def example(turn: Said, states: States) -> Iterator[Example]:
    text, labels = text_of(turn), labels_of(turn)
    sentences = own_sentences(text, with_quotations=True)[:MOST_SENTENCES]
    cut = [clauses(text, span) for span in sentences if span[1] - span[0] <= LONGEST_SENTENCE]
    if cut:
        rows = [features(text, spans, states[wordings(text, spans)]) for spans in cut]
        known = [clause_labels(labels[start:end]) for spans in cut for start, end in spans]
        yield Example(np.concatenate(rows).astype(np.float16), np.stack(known))


def written_abroad() -> list[list[Said]]:
    """Each file's turns."""
    files = sorted(Path(__file__).parent.glob("turns-*.txt"))
    return [[said(line, OWN) for line in lines(f"../languages/{file.stem}")] for file in files]


def written_in_english(rng: random.Random) -> Iterator[Said]:
    for name, rest in ENGLISH.items():
        yield from (said(line, rest) for line in lines(name))
    for line in lines("lasting"):
        yield [(line, LASTS | {Tag.NEWS: UNLABELLED if SOUNDS_NEW.search(line) else 0})]
    yield from ([(line, NOT_KEPT | {Tag.NEWS: 0})] for line in lines("passing"))
    for line, ends in rng.sample(list(changes()), 4000):
        marks = re.findall(r"\[\[(.*?)\]\]", line)
        if marks and SOUNDS_NEW.search(marks[0]):
            yield [(marks[0], LASTS | {Tag.NEWS: 1 if ends else UNLABELLED})]
        elif ends and not marks and not re.search(r"[,;:.!] ", line):
            yield [(line, MARKS["[[e:"])]


def joined(turns: list[Said], count: int, rng: random.Random) -> Iterator[Said]:
    """Two of the user's own turns as one, so that neither's company tells anything."""
    own = [turn for turn in turns if all(labels.get(Tag.OTHERS) == 0 for _, labels in turn)]
    own = [turn for turn in own if len(text_of(turn)) < 150]
    for _ in range(count):
        first, second = rng.sample(own, 2)
        gap = rng.choice([" ", " ", "\n"]) if text_of(first)[-1] in ".?!。？！" else "\n"
        yield [*first, (gap, {}), *second]


def handed_over(facts: list[str], count: int, rng: random.Random) -> Iterator[Said]:
    """Facts after lead-ins that do and do not introduce someone else's words."""
    handover, ordinary = lines("handover"), lines("ordinary")
    for _ in range(count):
        link = rng.choice([". ", ".\n\n", "\n"]), {}
        pasted = ". ".join(fact.rstrip(".") for fact in rng.sample(facts, rng.randint(1, 3)))
        yield [(rng.choice(handover), OWN), link, (pasted, MARKS["<<"])]
        yield [(rng.choice(ordinary), OWN), link, (rng.choice(facts), LASTS)]


def turns_to_fit(real_file: Path, rng: random.Random) -> list[Said]:
    real = list(real_turns(real_file, is_kept_aside_abroad))
    abroad = [turn for turn in real if is_foreign(text_of(turn), SURE)]
    english = [turn for turn in real if text_of(turn).isascii() and len(text_of(turn)) < 300]
    english = [turn for turn in english if len(turn) > 1] + rng.sample(english, REAL_ENGLISH)
    written = list(written_in_english(rng))
    turns = [*written, *english, *abroad, *joined(written + english + abroad, JOINED, rng)]
    for language in written_abroad():
        turns += [*language * FOREIGN_REPEATS, *joined(language, 2 * len(language), rng)]
    return [*turns, *handed_over(lines("lasting"), JOINED // 3, rng)]


if __name__ == "__main__":
    with kept_states() as read:
        chosen = turns_to_fit(Path(sys.argv[1]), random.Random(0))
        fitted = [one for turn in chosen for one in example(turn, read)]
    fit(fitted, 192, 8, foreign.HEAD)
