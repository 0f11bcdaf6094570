"""Lining up two versions of a sequence, in time that stays near linear on any input."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from citemem.documents.markdown import lines_of

Pair = tuple[int, int]

_MAX_DEPTH = 12


def common_ends(old: Sequence[Any], new: Sequence[Any]) -> tuple[int, int]:
    """How many items two sequences share at their start, and how many more at their end."""
    head, most = 0, min(len(old), len(new))
    # Halving compares whole slices, which is far quicker than a loop over their items.
    while head < most:
        middle = (head + most + 1) // 2
        head, most = (middle, most) if old[head:middle] == new[head:middle] else (head, middle - 1)
    tail, most = 0, min(len(old), len(new)) - head
    while tail < most:
        middle = (tail + most + 1) // 2
        same = old[len(old) - middle : len(old) - tail] == new[len(new) - middle : len(new) - tail]
        tail, most = (middle, most) if same else (tail, middle - 1)
    return head, tail


def changed_lines(old: str, new: str, margin: int = 0) -> tuple[int, list[str], list[str]]:
    """Two texts' lines without the ends that they share, and where those start in either text.

    Splitting all of a large file would cost more than the rest of a change.
    """
    head, tail = common_ends(old, new)
    start, stop = head + 1, len(old) - tail
    for _ in range(margin + 1):
        start = old.rfind("\n", 0, max(0, start - 1)) + 1
        stop = old.find("\n", stop) + 1 or len(old)
    return start, lines_of(old[start:stop]), lines_of(new[start : stop + len(new) - len(old)])


def differences(
    old: Sequence[Hashable], new: Sequence[Hashable], depth: int = 0
) -> list[tuple[range, range]]:
    """Each stretch of `old` that gave way to a stretch of `new`. One of the two may be empty."""
    head, tail = common_ends(old, new)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if not old and not new:
        return []
    anchors = _anchors(old, new) if depth < _MAX_DEPTH else []
    if not anchors:
        return [(range(head, head + len(old)), range(head, head + len(new)))]
    found = []
    i = j = 0
    for next_i, next_j in [*anchors, (len(old), len(new))]:
        if (i, j) != (next_i, next_j):
            for gone, come in differences(old[i:next_i], new[j:next_j], depth + 1):
                found.append((_shifted(gone, head + i), _shifted(come, head + j)))
        i, j = next_i + 1, next_j + 1
    return found


def kept_pairs(stretches: Sequence[tuple[range, range]], old_length: int) -> Iterator[Pair]:
    """The old and new index of each item that lies outside the differences."""
    i = j = 0
    for gone, come in [*stretches, (range(old_length, old_length), range(0))]:
        yield from zip(range(i, gone.start), range(j, j + gone.start - i), strict=True)
        i, j = gone.stop, come.stop


def _shifted(stretch: range, by: int) -> range:
    return range(stretch.start + by, stretch.stop + by)


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """Patience diff: the items that occur once in each, or else each item's nth occurrences."""
    in_old, in_new = Counter(old), Counter(new)
    unique = {item for item, count in in_old.items() if count == 1 == in_new[item]}
    places: dict[Hashable, list[int]] = {}
    for j in reversed(range(len(new))):
        if not unique or new[j] in unique:
            places.setdefault(new[j], []).append(j)
    return _longest_rising([(i, places[x].pop()) for i, x in enumerate(old) if places.get(x)])


def _longest_rising(pairs: list[Pair]) -> list[Pair]:
    tops: list[int] = []
    ends: list[int] = []
    before: list[int] = []
    for index, (_, j) in enumerate(pairs):
        pile = bisect_left(tops, j)
        before.append(ends[pile - 1] if pile else -1)
        tops[pile : pile + 1], ends[pile : pile + 1] = [j], [index]
    chain, index = [], ends[-1] if ends else -1
    while index >= 0:
        chain.append(pairs[index])
        index = before[index]
    return chain[::-1]
