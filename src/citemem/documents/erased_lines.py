"""Recognising erased text in a copy of a file that was opened before the erasure.

The text is gone from the ledger's past too, so it would otherwise pass for newly typed. What is
left to know it by is its keyed hash, its place, and the words around a blank.
"""

import re
from collections.abc import Sequence
from itertools import chain, combinations

from citemem.documents.alignment import differences
from citemem.documents.contents import ERASED_MARK
from citemem.documents.markdown import as_item, is_blank
from citemem.documents.merging import key_of
from citemem.ledger.ops import TEXTS
from citemem.store.workspace import Workspace
from citemem.text.words import BLANK
from citemem.transcript.erased import ERASED

_MOST_WORDS = 80


def notice(path: str) -> str:
    return (
        f"{path} was saved from a copy that is older than an erasure or a fork. What had been "
        "removed, and anything typed over it, was left out. Check the file, and type again "
        "what you meant to keep."
    )


def is_mask(block: str) -> bool:
    return ERASED_MARK in block


def masked(
    ws: Workspace, saved: Sequence[str], opened: Sequence[str], present: Sequence[str]
) -> list[str]:
    """The saved blocks as the ledger's past now shows them: masked if erased, or with blanks."""
    known = {key_of(block) for block in (*opened, *present)}
    new = {block for block in saved if not is_blank(block) and key_of(block) not in known}
    hashes = {block: (ws.digest(key_of(block)[1]), ws.digest(block)) for block in new}
    erased = _erased_among(ws, [digest for pair in hashes.values() for digest in pair])
    blanked = [(_pattern(block), block) for block in {*opened, *present} if BLANK in block]
    shown = {}
    for block in new:
        said = key_of(block)[1]
        fitting = [stored for pattern, stored in blanked if pattern.fullmatch(said)]
        if fitting:
            shown[block] = min(fitting)
        elif erased.intersection(hashes[block]):
            shown[block] = as_item(ERASED_MARK + hashes[block][0])
    return [shown.get(block, block) for block in saved]


def without_rewordings(ws: Workspace, base: Sequence[str], saved: Sequence[str]) -> list[str]:
    """Leave out what was typed around an erased line's words, or in its place.

    What is typed in its place may have reworded a neighbour instead, so those stay as they were.
    """
    old, new = (list(map(key_of, blocks)) for blocks in (base, saved))
    lost, typed = set(old) - set(new), set(new) - set(old)
    missing = {key for key in lost if ERASED_MARK in key[1] or BLANK in key[1]}
    if not missing:
        return list(saved)
    left_out = set()
    for key in typed:
        if held := missing.intersection((True, ERASED_MARK + run) for run in _runs(ws, key[1])):
            missing -= held
            left_out.add(key)
    put_back = {}
    for gone, come in differences(old, new):
        kinds = {old[i][0] for i in gone if old[i] in missing}
        if over := [j for j in come if new[j] in typed and new[j][0] in kinds and new[j][1]]:
            left_out |= {new[j] for j in over}
            put_back[over[0]] = [base[i] for i in gone if old[i] in lost]
    kept = (put_back.get(j, []) if key in left_out else [saved[j]] for j, key in enumerate(new))
    return list(chain.from_iterable(kept))


def _erased_among(ws: Workspace, hashes: list[str]) -> set[str]:
    """An erasure empties a text or blanks part of it, and keeps the hash of what it said."""
    texts = TEXTS.rows(ws.db, ["hash", "body"], hash=hashes)
    noted = ERASED.column(ws.db, "hash", hash=hashes)
    return {*noted, *(digest for digest, body in texts if not body or BLANK in body)}


def _pattern(block: str) -> re.Pattern[str]:
    """A pattern for a block's words before erasure.

    A blank hides one character, or if alone a topic.
    """
    said = re.escape(key_of(block)[1])
    return re.compile(said.replace(BLANK, ".+" if said.count(BLANK) == 1 else "."), re.DOTALL)


def _runs(ws: Workspace, text: str) -> set[str]:
    """The hash of each run of words."""
    words = text.split()[:_MOST_WORDS]
    ends = combinations(range(len(words) + 1), 2)
    return {ws.digest(" ".join(words[start:stop]).rstrip(",;:")) for start, stop in ends}
