"""A table of common words with their vectors and related words, so that hooks need no model.

`lexicon_making.py` writes it once for each model and language. It holds none of the user's text.
The file has the sorted terms, each padded to `TERM_BYTES`, and then a record for each, so that
looking up a word reads only a few pages.
"""

import mmap
import struct
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from math import hypot
from pathlib import Path

from citemem.models.folders import converted_folder
from citemem.quick_typing import NamedTuple
from citemem.recall.state import FORMAT, State

TERM_BYTES = 16
RELATED = 24


class Word(NamedTuple):
    related: dict[str, float]
    """Terms of like meaning, and how like, from 0 to 1."""
    vector: tuple[int, ...]


def record_layout(dimensions: int) -> struct.Struct:
    """The related terms' places, their likeness, and the vector."""
    return struct.Struct(f"<{RELATED}H{RELATED}B{dimensions}b")


def lexicon_path(state: State) -> Path:
    name = ".".join(filter(None, [state.model.replace("/", "--"), state.languages]))
    return converted_folder() / f"{name}.lexicon{FORMAT}"


def key_of(term: str) -> str:
    """As much of a term as the table has room for."""
    return term.encode()[:TERM_BYTES].decode(errors="ignore")


def look_up(state: State, terms: Iterable[str]) -> dict[str, Word] | None:
    """Those of the terms that the table has, or None if there is no table for this model."""
    if not state.model:
        return None
    try:
        with (
            open(lexicon_path(state), "rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            table = _Table(data, state.dimensions)
            return {term: word for term in terms if (word := table.word(term))}
    except (OSError, ValueError):
        return None


def blend(words: Mapping[str, Word], weights: Mapping[str, float]) -> list[float]:
    """A unit vector for a text, as the weighted sum of its words'."""
    total: list[float] = []
    for term, word in words.items():
        scale = weights[term] / hypot(*word.vector)
        pairs = zip(total or [0.0] * len(word.vector), word.vector, strict=True)
        total = [so_far + scale * number for so_far, number in pairs]
    length = hypot(*total)
    return [number / length for number in total]


class _Table:
    def __init__(self, data: mmap.mmap, dimensions: int) -> None:
        self._data, self._layout = data, record_layout(dimensions)
        self._count, spare = divmod(len(data), TERM_BYTES + self._layout.size)
        if spare:
            raise ValueError("The table is cut short.")

    def _term(self, place: int) -> bytes:
        return self._data[place * TERM_BYTES : (place + 1) * TERM_BYTES].rstrip(b"\0")

    def word(self, term: str) -> Word | None:
        place = bisect_left(range(self._count), term.encode(), key=self._term)
        if place == self._count or self._term(place) != term.encode():
            return None
        start = self._count * TERM_BYTES + place * self._layout.size
        fields = self._layout.unpack_from(self._data, start)
        pairs = zip(fields[:RELATED], fields[RELATED : 2 * RELATED], strict=True)
        related = {self._term(at).decode(): like / 255 for at, like in pairs if like}
        return Word(related, fields[2 * RELATED :])
