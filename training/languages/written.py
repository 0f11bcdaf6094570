"""Reading the examples in other languages. `README.md` describes the files."""

import random
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
LANGUAGES = ("chinese", "german", "japanese", "spanish")
CARELESS = 0.4
"""The share of examples that are typed in a hurry."""
SLOT = re.compile(r"\{(p|w|n|wn|e|o|topic|ask)\}")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


class Family(NamedTuple):
    """Wordings of one kind of fact. `{}` stands for one of its values."""

    holds_one: bool
    is_work: bool
    facts: list[str]
    news: list[str]
    endings: list[str]
    others: list[str]
    topics: list[str]
    values: list[str]
    kin: int = 0
    """Families that were made from one block, for different subjects, share this number."""

    def worded(self, wordings: list[str], rng: random.Random, new: str = "", old: str = "") -> str:
        new = new or rng.choice(self.values)
        old = old or rng.choice([value for value in self.values if value != new])
        return rng.choice(wordings).replace("{}", new).replace("{old}", old)


def families(language: str) -> list[Family]:
    found = []
    blocks = (HERE / f"families-{language}.txt").read_text("utf-8").strip().split("\n\n")
    for number, block in enumerate(blocks, 1):
        kind, *rows = block.splitlines()
        *lists, values = [[] if row == "-" else row.split(" | ") for row in rows]
        traits = kind.startswith("one"), kind.endswith("work")
        if "=" not in values[0]:
            found.append(Family(*traits, *lists, values))
            continue
        own = ""
        for subject, _, given in (one.partition("=") for one in values):
            own = given or own
            filled = [[wording.replace("@", subject) for wording in row] for row in lists]
            found.append(Family(*traits, *filled, own.split("/"), number))
    return found


def careless(rng: random.Random) -> Callable[[str], str]:
    """One way to type in a hurry: with no capitals, and perhaps no accents or punctuation."""
    accents, umlauts, commas, colons = (rng.random() < share for share in (0.6, 0.4, 0.8, 0.5))

    def typed(text: str) -> str:
        text = text.lower().translate(_UMLAUTS if umlauts else {})
        if accents:
            text = re.sub("[áéíóú]", lambda one: unicodedata.normalize("NFD", one[0])[0], text)
        if commas:
            text = re.sub(r"[¿¡]|[,.?!](?!\S)", "", re.sub("[，。？！、]", " ", text))
        return re.sub(r":(?!\S)", "", text.replace("：", " ")) if commas and colons else text

    return typed
