"""Fit the head of `citemem.gate.extract.foreign`. `README.md` gives the command."""

import random
import re
import sys
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from authors import is_kept_aside_abroad
from fitting import ENCODER, UNLABELLED, Example, Ids, fit, read_all
from written import CARELESS, LANGUAGES, SLOT, Family, careless, families

from citemem.gate.extract import foreign
from citemem.gate.extract.clauses import features, pieces, wordings
from citemem.gate.extract.sentences import own_words
from citemem.gate.extract.tagger import Tag
from citemem.gate.extract.wording import standing_alone
from citemem.text.english import SURE, is_foreign
from citemem.text.words import Span
from examples import LASTS, MARKS, NOT_KEPT, OWN, PLAIN, Said, changes, lines, real_turns, said

ENGLISH = {
    "turns-coding": OWN,
    "turns-chat": OWN,
    "turns-blunt": OWN,
    "turns-contrasts": OWN,
    "turns-news": OWN,
    "turns": NOT_KEPT,
    "turns-asides": NOT_KEPT | {Tag.OTHERS: 0},
    "turns-framed": NOT_KEPT | {Tag.NEWS: 0},
    "turns-forget": PLAIN,
    "turns-others": NOT_KEPT | {Tag.NEWS: 0},
}
"""The tagger's files, and what is known of their unmarked words."""
FOREIGN_REPEATS, FILLINGS, JOINED, REAL_ENGLISH = 4, 14, 1200, 1200
MOST_SENTENCES, LONGEST_SENTENCE = 5, 240
KIN_SHARE = 0.3
"""Only so many of the families that differ in their subject alone are used."""
WRITTEN_SHARE = 0.6
"""So many slots take a turn that is one statement, as those vary more than a family's wordings."""
STATEMENT = re.compile(r"\[\[([pw]):([^]:：]+)\]\][.。]?")
MARKED_SHARE = 0.3
"""A piece has a label if so much of it has."""
SOUNDS_NEW = re.compile(r"(?i)\b(?:now|new|just|these days|instead|any ?more|no longer|\w{3,}ed)\b")


class Sentence(NamedTuple):
    span: Span
    ids: Ids
    labels: np.ndarray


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


def piece_labels(characters: np.ndarray) -> np.ndarray:
    yes, no = ((characters == value).mean(axis=0) for value in (1, 0))
    is_no = (yes == 0) & (no >= MARKED_SHARE)
    return np.where(yes >= MARKED_SHARE, 1, np.where(is_no, 0, UNLABELLED)).astype(np.float32)


def sentence_labels(characters: np.ndarray) -> np.ndarray:
    """A request to forget is tagged whole. If it names nothing, it counts as an amendment."""
    named = characters[:, Tag.FORGET] == 1
    if named.any() and not (characters[:, Tag.KEEP] == 1).any():
        characters[:, Tag.FORGET], characters[:, Tag.AMENDS] = 1, named[:-1].all()
    return characters


def cut(turn: Said) -> list[Sentence]:
    text, labels, found = text_of(turn), labels_of(turn), []
    for start, end in own_words(text).sentences[:MOST_SENTENCES]:
        if end - start <= LONGEST_SENTENCE:
            spans, own = pieces(text, (start, end)), sentence_labels(labels[start:end])
            tokens = ENCODER.tokens(wordings(text, spans))
            known = [piece_labels(own[a - start : b - start]) for a, b in spans]
            by_token = np.repeat(known, list(map(len, tokens)), axis=0)
            found.append(Sentence((start, end), tuple(chain(*tokens)), by_token))
    return found


def example(text: str, sentences: list[Sentence], states: dict[Ids, np.ndarray]) -> Example:
    """A long turn has many labels that say the same, so each counts for less."""
    rows = np.concatenate([features(text, one.span, states[one.ids]) for one in sentences])
    labels = np.concatenate([one.labels for one in sentences])
    return Example(rows.astype(np.float16), labels, min(1.5, (16 / len(rows)) ** 0.5))


def written_abroad(language: str, rng: random.Random) -> Iterator[Said]:
    """A language's turns, with their slots filled, and its families' wordings."""
    every = lines(f"../languages/turns-{language}")
    plain = [line for line in every if not SLOT.search(line)]
    asks = [line for line in plain if not re.search(r"\[\[|<<|\{\{|[:：]", line)]
    kinds = families(language) if language in LANGUAGES else []
    kinds = [one for one in kinds if not one.kin or rng.random() < KIN_SHARE]

    alone = [found.groups() for line in plain if (found := STATEMENT.fullmatch(line))]

    def filling(slot: re.Match[str], family: Family) -> str:
        if slot[1] == "ask":
            words = rng.choice(asks)
            return (
                words if words[-1] in ".?!。？！" or slot.end() == len(slot.string) else words + " "
            )
        if slot[1] in ("p", "w", "wn", "o"):
            among = [one for one in kinds if one.others or slot[1] != "o"]
            family = rng.choice([one for one in among if one.is_work == slot[1].startswith("w")])
        field = {"n": "news", "wn": "news", "e": "endings", "o": "others", "topic": "topics"}
        own = getattr(family, field.get(slot[1], "facts"))
        words = family.worded([one for one in own if not re.search("[:：]", one)], rng)
        if slot[1] in ("p", "w") and rng.random() < WRITTEN_SHARE:
            words = rng.choice([statement for mark, statement in alone if mark == slot[1]])
        goes_on = re.search(r"[\w,] (?:\[\[\w*:|<<|\{\{)?$", slot.string[: slot.start()])
        return words[0].lower() + words[1:] if goes_on else words

    made = []
    personal = [one for one in kinds if one.endings and one.topics and not one.is_work]
    for frame in [line for line in every if SLOT.search(line)] * FILLINGS:
        made.append(SLOT.sub(partial(filling, family=rng.choice(personal)), frame))
    for one in kinds:
        scope = "w" if one.is_work else "p"
        for mark, own in ((scope, one.facts * 2), (f"{scope}n", one.news), ("e", one.endings)):
            made += [f"[[{mark}:{one.worded([wording], rng)}]]" for wording in own]
    for line in plain * FOREIGN_REPEATS + made:
        turn, typed = said(line, OWN), careless(rng) if rng.random() < CARELESS else str
        yield [(typed(words), labels) for words, labels in turn if typed(words)]


def written_in_english(rng: random.Random) -> Iterator[Said]:
    for name, rest in ENGLISH.items():
        yield from (said(line, rest) for line in lines(name))
    for line in lines("lasting"):
        yield [(line, LASTS | {Tag.NEWS: UNLABELLED if SOUNDS_NEW.search(line) else 0})]
    yield from ([(line, NOT_KEPT | {Tag.NEWS: 0})] for line in lines("passing"))
    for line, ends in rng.sample(list(changes()), 3000):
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
    for language in (*LANGUAGES, "more"):
        own = list(written_abroad(language, rng))
        turns += [*own, *joined(own, len(own) // 6, rng)]
    return [*turns, *handed_over(lines("lasting"), JOINED // 3, rng)]


if __name__ == "__main__":
    chosen = turns_to_fit(Path(sys.argv[1]), random.Random(0))
    turns = [(text_of(turn), sentences) for turn in chosen if (sentences := cut(turn))]
    read = read_all(one.ids for _, sentences in turns for one in sentences)
    fit([example(*turn, read) for turn in turns], 128, 7, foreign.HEAD)
