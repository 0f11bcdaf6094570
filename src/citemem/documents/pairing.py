"""Working out which block of an edited file was which before."""

from collections.abc import Sequence
from typing import NamedTuple

from citemem.documents.alignment import Pair, differences, kept_pairs
from citemem.documents.layout import Piece
from citemem.documents.merging import Key, key_of
from citemem.text.words import normalise

MAX_BLOCK_CHARS = 20_000

# How alike two texts must be for one to be a rewording of the other. Place is evidence too.
_IN_PLACE, _NEARBY, _ELSEWHERE = 0.25, 0.45, 0.55
_REACH = 25


class Pairing(NamedTuple):
    """From a new block's index to its old one. `in_order` holds the new ones that did not move."""

    same: dict[int, int]
    reworded: dict[int, int]
    in_order: set[int]


def is_fact(key: Key) -> bool:
    return key[0] and len(key[1]) <= MAX_BLOCK_CHARS


def pair_up(pieces: Sequence[Piece], keys: Sequence[Key], seared: set[int]) -> Pairing:
    """Pair new blocks with old ones.

    Anything typed in place of a `seared` lineage counts as its edit.
    """
    old_keys = [key_of(piece.text) for piece in pieces]
    stretches = differences(old_keys, keys)
    same = {j: i for i, j in kept_pairs(stretches, len(pieces))}
    in_order = set(same)
    same |= _moved(old_keys, keys, stretches)
    shown = {entry.lineage for i in same.values() if (entry := pieces[i].entry)}
    said = {keys[j] for j, i in same.items() if pieces[i].entry}
    lost = {p.entry.lineage: i for i, p in enumerate(pieces) if p.entry}
    old = {i: old_keys[i][1] for lineage, i in lost.items() if lineage not in shown}
    new = {j: k[1] for j, k in enumerate(keys) if j not in same and is_fact(k) and k not in said}
    matcher = _Matcher(old, new)
    for gone, come in stretches:
        olds, news = matcher.unpaired(gone, come)
        matcher.pair(olds, news, _NEARBY)
        if len(olds) == len(news):
            for i, j in zip(olds, news, strict=True):
                entry = pieces[i].entry
                matcher.pair([i], [j], 0 if entry and entry.lineage in seared else _IN_PLACE)
    in_order |= matcher.pairs.keys()
    matcher.pair(*matcher.unpaired(range(len(pieces)), range(len(keys))), _ELSEWHERE)
    return Pairing(same, matcher.pairs, in_order)


def _moved(
    old_keys: Sequence[Key], keys: Sequence[Key], stretches: Sequence[tuple[range, range]]
) -> dict[int, int]:
    left: dict[Key, list[int]] = {}
    for gone, _ in reversed(stretches):
        for i in reversed(gone):
            left.setdefault(old_keys[i], []).append(i)
    return {j: left[keys[j]].pop() for _, come in stretches for j in come if left.get(keys[j])}


class _Matcher:
    """Pairs old texts with new ones, the most alike first."""

    def __init__(self, old: dict[int, str], new: dict[int, str]) -> None:
        both = bool(old and new)
        self.old = {i: _trigrams(text) for i, text in old.items() if both}
        self.new = {j: _trigrams(text) for j, text in new.items() if both}
        self.pairs: dict[int, int] = {}

    def unpaired(self, gone: range, come: range) -> tuple[list[int], list[int]]:
        return [i for i in gone if i in self.old], [j for j in come if j in self.new]

    def pair(self, olds: list[int], news: list[int], least: float) -> None:
        scored = [
            (-likeness, i, j)
            for i, j in _near_pairs(olds, news)
            if i in self.old and j in self.new
            if (likeness := _likeness(self.old[i], self.new[j])) >= least
        ]
        for _, i, j in sorted(scored):
            if i in self.old and j in self.new:
                self.pairs[j] = i
                del self.old[i], self.new[j]


def _near_pairs(olds: list[int], news: list[int]) -> list[Pair]:
    """Every pair if they are few. In a long rewrite, only those at about the same height."""
    if len(olds) * len(news) <= 100_000:
        return [(i, j) for i in olds for j in news]
    reach = max(2, min(_REACH, 100_000 // len(olds)))
    middles = (n * len(news) // len(olds) for n in range(len(olds)))
    return [
        (i, j)
        for i, middle in zip(olds, middles, strict=True)
        for j in news[max(0, middle - reach) : middle + reach + 1]
    ]


def _trigrams(text: str) -> set[str]:
    padded = f" {normalise(text)} "
    return {padded[at : at + 3] for at in range(max(1, len(padded) - 2))}


def _likeness(old: set[str], new: set[str]) -> float:
    """A mean of overlap and containment, so that a line that was added to is still alike."""
    shared = len(old & new)
    return shared / (len(old) + len(new)) + shared / (2 * min(len(old), len(new)))
