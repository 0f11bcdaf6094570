"""Fit the head of `citemem.gate.conflicts.foreign`. `README.md` gives the command."""

import random
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from conflicts import examples
from conflicts.examples import Pair, lasting_part, plain
from fitting import ENCODER, UNLABELLED, Example, Ids, fit, read_all
from written import CARELESS, LANGUAGES, SLOT, Family, careless, families

from citemem.gate.conflicts import foreign
from citemem.models.head import Head
from citemem.text.terms import term_set
from examples import lines

FOREIGN_REPEATS, ROUNDS, KIN_ROUNDS, PAIR_WEIGHT = 6, 6, 4, 16
LEAD, LED = re.compile(r"([^[{]+)\[\[pn:\{[pn]\}\]\]."), 0.3
NEAR_MISSES = 0.3
"""The share of new values that differ from the old in one character, as a corrected slip does."""


def written_abroad(aside: bool = False) -> Iterator[Pair]:
    """Every fifth fact is kept aside, with its news."""
    old, count = "", 0
    for line in Path(__file__).with_name("changes.txt").read_text("utf-8").splitlines():
        if line[1] == ":":
            old, count = line[3:], count + 1
        elif (count % 5 == 0) == aside:
            yield Pair(line[2:], old, line[0] == "+")


def with_strangers(pairs: list[Pair], rng: random.Random) -> list[Pair]:
    """Add news beside facts that it was not written for, and each fact beside itself."""
    strangers = [Pair(pair.new, rng.choice(pairs).old, False) for pair in pairs[::5]]
    repeats = [Pair(old, old, False) for old in sorted({pair.old for pair in pairs})[::4]]
    return pairs + strangers + repeats


def of_families(language: str, rng: random.Random) -> Iterator[Pair]:
    """News, endings and requests to forget, beside a fact of their own family or of another."""
    kinds = families(language)
    frames = lines(f"../languages/turns-{language}")
    requests = [
        one.replace("{{{topic}}}", "{}") for one in frames if SLOT.findall(one) == ["topic"]
    ]

    # The judge may be given the whole sentence, and a "sorry" before the news must prove nothing.
    leads = [found[1] for one in frames if (found := LEAD.fullmatch(one))]

    def led(news: str) -> str:
        return rng.choice(leads) + news[0].lower() + news[1:] if rng.random() < LED else news

    def request(family: Family, value: str) -> str:
        fact = f"that {family.worded(family.facts, rng, value)}"
        if not family.topics:
            return f"Forget {fact}"
        topic = family.worded(family.topics, rng, value)
        asked = [topic, fact]
        return "Forget " + rng.choice(asked + [rng.choice(requests).format(topic)] * 5)

    for own in (one for one in kinds for _ in range(KIN_ROUNDS if one.kin else ROUNDS)):
        value, other = rng.sample(own.values, 2)
        if own.kin and value[-1] != other[-1] and rng.random() < NEAR_MISSES:
            other = value[:-1] + other[-1]
        stranger = rng.choice([one for one in kinds if one is not own])
        kin = [one for one in kinds if own.kin and one.kin == own.kin and one is not own]
        named = [one for one in own.endings if "{}" in one]
        choices = [
            (own.news, other, own.holds_one),
            (own.news, other, own.holds_one),
            (own.facts, other, own.holds_one),
            (own.endings, value, True),
            (named * (not own.holds_one), other, False),
            (own.others, other, False),
            (own.others, rng.choice([value, other]), False),
            ([one for one in own.facts + own.news if "{old}" not in one], value, False),
        ]
        told = [(own.worded(words, rng, its, value), ends) for words, its, ends in choices if words]
        for one in (stranger, *rng.choices(kin or [stranger], k=2)):
            told.append((one.worded(one.news * 2 + one.endings, rng), False))
        told = [(led(new), ends) for new, ends in told]
        told += [(request(own, value), True), (request(stranger, ""), False)]
        typed = careless(rng) if rng.random() < CARELESS else str
        old = typed(own.worded(own.facts, rng, value))
        for new, ends in told:
            yield Pair(typed(new).replace("forget ", "Forget "), old, ends)


def names_the_old(pair: Pair) -> bool:
    """A bare "make that Friday" ends a fact only by being said next to it, which is not judged."""
    return not pair.ends or bool(term_set(pair.new) & term_set(pair.old))


def ids_of(pair: Pair) -> list[Ids]:
    texts = (lasting_part(pair.new), pair.old)
    return [tuple(foreign.tokens(plain(text), ENCODER)) for text in texts]


def example(pair: Pair, states: dict[Ids, np.ndarray]) -> Example:
    new, old = (foreign.as_read(list(ids), states[ids].astype(np.float32)) for ids in ids_of(pair))
    rows = foreign.features(new, old).astype(np.float16)
    labels = np.full((len(rows), 1), UNLABELLED, np.float32)
    labels[len(new.ids)] = pair.ends
    return Example(rows, labels, PAIR_WEIGHT)


def report(kept_aside: list[Example]) -> None:
    head = Head(foreign.HEAD)
    scores = (head.scores(one.rows.astype(np.float32))[one.labels >= 0] for one in kept_aside)
    odds = np.concatenate(list(scores))
    ends = np.array([one.labels.max() for one in kept_aside]) == 1
    for least in range(6):
        right, wrong = ((odds[side] >= least).mean() for side in (ends, ~ends))
        print(f"from log-odds {least}: ends {right:.0%} of what ended, {wrong:.1%} of what stands")


if __name__ == "__main__":
    seeded = random.Random(0)
    written = list(examples.written())
    pairs = with_strangers(written, seeded)
    pairs += [pair for pair in examples.crowds(2000, seeded) if pair.ends is not None]
    pairs += [pair for pair in examples.orders(written, 2500, seeded) if names_the_old(pair)]
    pairs += list(written_abroad()) * FOREIGN_REPEATS
    pairs += [pair for language in LANGUAGES for pair in of_families(language, seeded)]
    aside = {"English": examples.written(aside=True), "other languages": written_abroad(aside=True)}
    aside = {name: list(own) for name, own in aside.items()}
    read = read_all(ids for pair in chain(pairs, *aside.values()) for ids in ids_of(pair))
    fit([example(pair, read) for pair in pairs], 128, 5, foreign.HEAD, members=3)
    for name, own in aside.items():
        print(f"{len(own)} pairs in {name}")
        report([example(pair, read) for pair in own])
