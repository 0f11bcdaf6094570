"""Telling another computer which words to erase, without writing the words down.

Each clue is encrypted under its own letters. Only a text that holds the words can open it, so a
computer learns nothing that it did not have. A right guess opens it too.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from citemem.erase.spelling import UNSPACED, fold

_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_OPENING = 2


def make_clues(secrets: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Each secret is a spelling, and the JSON that a text with that spelling reveals."""
    salt = os.urandom(16)
    clues: list[list[Any]] = []
    for spelling, content in secrets:
        letters = "".join(_WORD.findall(fold(spelling)))
        if len(letters) >= _OPENING:
            sealed = _mask(salt, letters, len(clues), json.dumps(content).encode())
            tag = _tag(salt, letters[:_OPENING])
            clues.append([tag, len(letters), _check(salt, letters), sealed.hex()])
    return {"salt": salt.hex(), "clues": clues}


def open_clues(made: dict[str, Any], texts: Iterable[str]) -> list[Any]:
    """The contents of the clues whose spellings start at a word of any of these texts."""
    if not made.get("clues"):
        return []
    salt, clues = bytes.fromhex(made["salt"]), made["clues"]
    checks = {check for _, _, check, _ in clues}
    lengths: dict[str, Sequence[int]] = {}
    found: dict[str, str] = {}
    for text in texts:
        words = _WORD.findall(fold(text))
        letters = "".join(words)
        for start in accumulate(map(len, words), initial=0):
            opening = letters[start : start + _OPENING]
            if opening not in lengths:
                own = _tag(salt, opening)
                lengths[opening] = list({length for tag, length, *_ in clues if tag == own})
            for length in lengths[opening]:
                if (check := _check(salt, piece := letters[start : start + length])) in checks:
                    found[check] = piece
    return [
        json.loads(_mask(salt, found[check], place, bytes.fromhex(sealed)))
        for place, (_, _, check, sealed) in enumerate(clues)
        if check in found
    ]


def _tag(salt: bytes, opening: str) -> int:
    """A one-byte hash of an opening, which cheaply rules out most places in a text."""
    return hashlib.blake2b(opening.encode(), salt=salt, digest_size=1).digest()[0]


def _check(salt: bytes, letters: str) -> str:
    return hashlib.blake2b(letters.encode(), salt=salt, digest_size=12).hexdigest()


def _mask(salt: bytes, letters: str, place: int, data: bytes) -> bytes:
    stream = hashlib.shake_256(salt + f"{place} {letters}".encode()).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, stream, strict=True))
