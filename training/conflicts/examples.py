"""Pairs of news and an old fact to fit on, nearly all written for this project.

In `changes*.txt` an old fact (`O:`) or news (`N:`) comes first, then its partners: `+` if the news
ends the fact. `[[…]]` marks what lasts. In a pair, `⟦…⟧` marks a value that changes, and `⟨…⟩` the
part of an old fact that ends, when the rest stands.
"""

import json
import random
import re
import zlib
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from citemem.text.terms import term_set

HERE = Path(__file__).parent
_ORDERS = [
    "sorry, I meant {new}",
    "I meant {new}",
    "oops, {new}",
    "Actually, make that {new}.",
    "no, {new}",
    "it's {new}, not {old}",
    "I meant {new}, not {old}.",
    "not {old}, {new}",
    "Correction: {new}.",
    "Change {old} to {new}",
    "Replace {old} with {new}.",
    "That should be {new}",
    "scratch that, {new}",
    "make it {new} instead",
    "Sorry, typo: it's {new}.",
    "we switched from {old} to {new}",
    "it's {new} now",
    "wait no it is {new} actually",
    "{new}, sorry",
    "I said {old} but it's {new}",
]
_NAMING_ORDERS = [
    "Change {it} to {new}",
    "Replace {it} with {new}.",
    "Please update {it} to {new}.",
    "move {it} to {new}",
    "Make that {new} for {it}.",
    "set {it} to {new} from now on",
    "Switch {it} from {old} to {new}",
    "Can you change {it} to {new}?",
    "Replace the old value for {it} with {new}",
    "Correct {it}: it should be {new}",
]
_OPENINGS = (
    "My bad, ",
    "Sorry, ",
    "Actually, ",
    "Correction: ",
    "oh and ",
    "Update: ",
    "no wait, ",
)


class Pair(NamedTuple):
    new: str
    old: str
    ends: bool | None
    says: bool | None = False
    """The new words say all that the old ones do."""


def is_kept_aside(text: str) -> bool:
    """A twentieth is never fitted on, and is there to measure on."""
    return zlib.crc32(text.encode()) % 20 == 0


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").splitlines() if line and line[0] != "#"]


def written(aside: bool = False) -> Iterator[Pair]:
    head = ""
    for line in (line for path in sorted(HERE.glob("changes*.txt")) for line in _lines(path)):
        if line[1] == ":":
            head = line
        elif is_kept_aside(head) == aside:
            old, new = (head[3:], line[2:])[:: 1 if head[0] == "O" else -1]
            yield Pair(new, old, line[0] == "+")


def retold() -> Iterator[Pair]:
    """The support check's examples: a turn (`U:`), and claims that it does and does not make."""
    said = ""
    for path in sorted((HERE.parent / "support/data").glob("*.txt")):
        previous = ""
        for line in _lines(path):
            if line[1] == ":":
                said = line[3:] if line[0] == "U" and previous[1:2] != ":" else ""
            elif line[0] in "+-" and 0 < len(said) < 90:
                yield Pair(said, line[2:], False if line[0] == "+" else None, line[0] == "+")
            previous = line


def plain(text: str) -> str:
    return re.sub(r"\[\[|\]\]|[⟦⟧⟨⟩]", "", text)


def lasting_part(text: str) -> str:
    return found[1] if (found := re.search(r"\[\[(.*?)\]\]", text)) else text


def _shared_opening(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, (a == b for a, b in zip(one, other, strict=False))))


def swapped_value(pair: Pair) -> tuple[str, str] | None:
    """If the news is the old fact with another value: the fact with its value marked, and that."""
    old = pair.old.rstrip(".").split()
    new = re.sub(r" (now|these days|from now on)\b", "", lasting_part(pair.new)).rstrip(".").split()
    lowered = [[word.lower() for word in words] for words in (old, new)]
    head = _shared_opening(*lowered)
    tail = _shared_opening(*(words[head:][::-1] for words in lowered))
    was, value = old[head : len(old) - tail], new[head : len(new) - tail]
    if not (pair.ends and head + tail >= 3 and 0 < len(was) < 5 and 0 < len(value) < 5):
        return None
    if re.search(r"n't|\b(not?|never|longer|anymore)\b|,", " ".join(was + value)):
        return None
    return " ".join([*old[:head], f"⟦{' '.join(was)}⟧", *old[len(old) - tail :]]), " ".join(value)


def order(fact: str, value: str, rng: random.Random) -> str:
    """An order to give the fact this value."""
    subject = re.match(r"((?:My|Our|The) [^⟦]+?) (?:is|are|starts|runs|listens)\b", fact)
    wording = rng.choice(_NAMING_ORDERS if subject and rng.random() < 0.6 else _ORDERS)
    it = subject[1][0].lower() + subject[1][1:] if subject else ""
    if rng.random() < 0.2:
        it = it.replace(" ", " old ", 1) + (" time" if re.search(r"day|\d:", value) else "")
    return wording.format(new=f"⟦{value}⟧", old=re.split("[⟦⟧]", fact)[1], it=it)


def orders(pairs: list[Pair], count: int, rng: random.Random) -> Iterator[Pair]:
    swaps = [swap for pair in pairs if (swap := swapped_value(pair))]
    for fact, value in rng.choices(swaps, k=count):
        typed = order(fact, value, rng)
        yield Pair(typed, fact, True)
        other = plain(rng.choice(swaps)[0])
        if other != plain(fact) and rng.random() < 0.6:
            yield Pair(plain(typed), other, False)


def crowds(count: int, rng: random.Random) -> Iterator[Pair]:
    """News beside facts that are worded like it. Most of them stand."""
    blocks = (HERE / "families.txt").read_text("utf-8").strip().split("\n\n")[1:]
    families = [[line.split(" | ") for line in block.splitlines()] for block in blocks]

    def worded(wordings: list[str], value: str, subject: str = "") -> str:
        return rng.choice(wordings).replace("@", subject).format(value)

    for _ in range(count):
        (kind,), facts, brings, ends, values, *subjects = rng.choice(families)
        value, other, third = rng.sample(values, 3)
        if kind != "one":
            old, stranger = worded(facts, value), rng.choice([f for f in families if not f[5:]])
            both = facts[0].format(rng.choice([f"⟨{value}⟩ and {other}", f"{other} and ⟨{value}⟩",
                                               f"{other}, ⟨{value}⟩ and {third}"]))  # fmt: skip
            unrelated = worded(stranger[rng.randint(1, 3)], rng.choice(stranger[4]))
            choices = [
                Pair(worded(brings, other), old, False),
                Pair(worded(brings + facts, other), old, False),
                Pair(worded(facts, other), old, False),
                Pair(worded(ends, other), old, False),
                Pair(worded(ends, value), old, True),
                Pair(worded(ends, value), both, True),
                Pair(worded(brings, value), old, False, None),
                Pair(unrelated, old, None if stranger[1] is facts else False, None),
            ] + (kind == "same") * 2 * [Pair(worded(facts, value), old, False, True)]
        else:
            who, another = rng.choice(subjects[0]), rng.choice(subjects[0])
            old, marked = worded(facts, value, who), worded(facts, f"⟦{value}⟧", who)
            choices = [
                Pair(worded(brings + facts, other, who), old, True),
                Pair(worded(ends, value, who), old, True),
                Pair(order(marked, other, rng), marked, True),
                Pair(worded(facts + brings, value, who), old, False, True),
            ] + (who != another) * [
                Pair(worded(brings, other, another), old, False),
                Pair(worded(facts, other, another), old, False),
                Pair(worded(brings + facts, value, another), old, False),
                Pair(worded(brings + ends, other, another), old, False),
            ]
        yield rng.choice(choices)


def compounds(pairs: list[Pair], count: int, rng: random.Random) -> Iterator[Pair]:
    """Facts of two statements, of which the news ends at most one; and fragments of them."""
    for pair in rng.sample(pairs, count):
        parts = [pair.old.rstrip("."), rng.choice(pairs).old.rstrip(".")]
        ended = rng.randrange(2)
        parts = parts[:: -1 if ended else 1]
        subject = "I " if all(part.startswith("I ") for part in parts) else ""
        parts = [part.removeprefix(subject) for part in parts]
        parts[1] = re.sub(r"^(?!I\b).", lambda first: first[0].lower(), parts[1])
        fragment = subject + parts[ended]
        if pair.ends:
            parts[ended] = f"⟨{parts[ended]}⟩"
        whole = subject + rng.choice([" and ", " and ", ", ", ", and ", ", but "]).join(parts)
        yield pair._replace(old=whole)
        if rng.random() < 0.25:
            yield Pair(fragment, plain(whole), False)
            yield Pair(plain(whole), fragment, False, True)


def as_note(fact: str, rng: random.Random) -> str:
    """The wording of an agent or an imported file: "Lives in Ghent", "The user's cat is Otto"."""
    who = rng.choice(["", "", "User ", "The user "])
    if fact.startswith("My "):
        fact = (who and who[:-1] + "'s ") + fact[3:]
    elif found := re.match(r"I(?:'m| am| (have)| (don't)| ([a-z]+[^d\W]))(?= )", fact):
        verb = "has" if found[1] else "doesn't" if found[2] else found[3] or "is"
        is_plain = found[3] and not re.search("s$|^(can|never|only|also|got)$|ly$", verb)
        fact = who + verb + ("s" if is_plain else "") + fact[found.end() :]
    else:
        return fact
    return (fact[0].upper() + fact[1:]).replace(" my ", " their ")


def varied(pair: Pair, rng: random.Random) -> Pair:
    new = lasting_part(pair.new) if rng.random() < 0.15 and not pair.ends else pair.new
    new, old = re.sub(r"\[\[|\]\]", "", new), pair.old
    if rng.random() < 0.06:
        new = rng.choice(_OPENINGS) + new
    elif rng.random() < 0.08:
        new = as_note(new, rng)
    if rng.random() < 0.2 and "⟨" not in old:
        old = as_note(old, rng)
    if rng.random() < 0.1:
        new, old = new.lower(), rng.choice([old, old.lower()])
    return pair._replace(new=new.rstrip("."), old=old.rstrip("."))


def restated(pairs: list[Pair], count: int, rng: random.Random) -> Iterator[Pair]:
    """A fact beside its own wording as a note, and beside a request to forget it."""
    for pair in rng.sample(pairs, count):
        yield Pair(*rng.sample([pair.old, as_note(pair.old, rng)], 2), False, True)
        if rng.random() < 0.3:
            yield Pair(f"Forget that {pair.old}", pair.old, True)


def typed(path: Path, pairs: list[Pair], count: int, rng: random.Random) -> Iterator[Pair]:
    """Sentences that people typed, beside others with the same words. Hardly any ends another."""
    turns = [json.loads(line)["text"] for line in _lines(path)]
    sentences = {one.strip() for turn in turns for one in re.split(r"\n|(?<=[.!?]) ", turn[:400])}
    plain_ones = [one for one in sorted(sentences) if re.fullmatch(r"[A-Za-z][ -~]{19,95}", one)]
    real = [one for one in plain_ones if not re.search(r"[?{}=<>]", one)]
    pools = [[(one, term_set(one)) for one in pool] for pool in (real, [p.old for p in pairs])]
    for new in rng.sample(real, count):
        words = term_set(new)
        others = [one for one in rng.sample(rng.choice(pools), 1500) if one[1] != words]
        old, _ = max(others, key=lambda one: len(one[1] & words) / (len(one[1]) + 4))
        yield Pair(new, old, False, None)


def epoch(real_turns: Path, rng: random.Random) -> list[Pair]:
    pairs, told = list(written()), list(retold())
    others = [Pair(rng.choice(rng.choice(pairs)[:2]), p.old, False) for p in rng.sample(pairs, 500)]
    made = [
        *orders(pairs, 600, rng),
        *crowds(4200, rng),
        *compounds(pairs, 700, rng),
        *restated(pairs, 300, rng),
        *typed(real_turns, pairs, 700, rng),
    ]
    return [varied(pair, rng) for pair in (*pairs, *rng.sample(told, 1500), *others, *made)]
