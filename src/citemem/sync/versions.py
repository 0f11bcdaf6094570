"""Merging two versions of a record. Words only ever leave a row, so what either has lost goes."""

from typing import Any

from citemem.text.words import BLANK, Span


def merge_values(ours: Any, theirs: Any, theirs_is_newer: bool | None) -> Any:
    """Of a text, or of a list of sets of metadata. Any order of merging ends in the same value."""
    if ours == theirs or theirs is None:
        return ours
    if ours is None:
        return theirs
    if isinstance(ours, list):
        return [_merge_sets(*pair, theirs_is_newer) for pair in zip(ours, theirs, strict=True)]
    if not ours.strip(BLANK) or not theirs.strip(BLANK):
        return min((ours, theirs), key=lambda text: (bool(text.strip(BLANK)), len(text)))
    if are_alike(ours, theirs):
        return "".join(a if a == b else BLANK for a, b in zip(ours, theirs, strict=True))
    # An erased session's wording of a fact is replaced by the wording that stays.
    if theirs_is_newer is None:
        return max(ours, theirs, key=lambda text: (text.count(BLANK), text))
    return theirs if theirs_is_newer else ours


def are_alike(one: str, other: str) -> bool:
    """Whether they differ only where one of them is blanked."""
    pairs = zip(one, other, strict=False)
    return one == other or (
        len(one) == len(other) and all(a == b or BLANK in (a, b) for a, b in pairs)
    )


def newly_blank(before: str, after: str) -> list[Span]:
    return [(at, at + 1) for at, (a, b) in enumerate(zip(before, after, strict=True)) if a != b]


def _merge_sets(
    ours: dict[str, Any], theirs: dict[str, Any], theirs_is_newer: bool | None
) -> dict[str, Any]:
    shared = {key: value for key, value in ours.items() if key in theirs}
    if all(theirs[key] == value for key, value in shared.items()):
        return shared
    if theirs_is_newer is None:
        return max(ours, theirs, key=lambda entries: repr(sorted(entries.items())))
    return theirs if theirs_is_newer else ours
