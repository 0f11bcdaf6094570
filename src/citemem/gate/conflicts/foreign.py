"""Judging two statements of which one is not English, by a head on the multilingual encoder."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from citemem.models import multilingual
from citemem.text.terms import term_set

if TYPE_CHECKING:
    from citemem.models.checkpoint import Floats
    from citemem.models.multilingual_onnx import MultilingualEncoder

HEAD = Path(__file__).with_name("foreign.npz")
_MOST_TOKENS, _AS_ONE = 64, 0.95
_STEEPER, _CAUTION = 3, 3
"""These put the head's log-odds on the scale of the judge of English, whose thresholds apply."""
_PLAIN, _WORTH_ASKING = 4.8, 1.5
_SAME_SUBJECT, _NEAR, _DISTANCE, _LONG_WORD = 0.62, 0.45, 6, 7
_NAME = re.compile(r"(?<= )[A-Z][A-Za-z]{3,}|[A-Za-z]{4,}(?=[\u3040-\u9fff])")
_JOINS = re.compile(r"[,;，；،]|(?<!は)、| (?:y|e|et|und|och|og|ve|dan|và|i|и) ")


class Read(NamedTuple):
    """A statement's tokens, with their unit states at each depth, and the unit mean of those."""

    ids: list[int]
    states: Floats
    mean: Floats


class Comparison(NamedTuple):
    new: Read
    old: Read
    is_vague: bool = False
    """A request to forget does not plainly name this fact, so the head must be all but certain."""

    @property
    def cosine(self) -> float:
        return float(self.new.mean[-1] @ self.old.mean[-1])

    @property
    def ends(self) -> float:
        """The log-odds that the old statement no longer holds, once the new words are said."""
        from citemem.models.head import head

        odds = float(head(HEAD).scores(features(self.new, self.old))[len(self.new.ids), 0])
        if self.is_vague and odds < _PLAIN:
            odds = min(odds, _WORTH_ASKING)
        # The head errs most on statements that are built alike and say different things.
        return _STEEPER * (odds - _DISTANCE * max(_NEAR - self.cosine, 0)) - _CAUTION

    @property
    def says(self) -> float:
        """As log-odds: each says what the other does only if the two are all but the same."""
        return 99 if self.cosine >= _AS_ONE and self.ends < 0 else -99


def compare(new: str, old: str) -> Comparison | None:
    """None if both are English, or the encoder is not here."""
    encoder = multilingual.encoder_for(new) or multilingual.encoder_for(old)
    if encoder is None:
        return None
    pair = Comparison(_read(new, encoder), _read(old, encoder))
    if new.startswith("Forget "):
        names_it = any(len(term) >= _LONG_WORD for term in term_set(new) & term_set(old))
        names_it = names_it or any(name in new for name in _NAME.findall(old))
        return pair._replace(is_vague=not names_it and pair.cosine < _SAME_SUBJECT)
    return pair


def may_say_more(statement: str) -> bool:
    """Whether it may hold several statements, of which news would end only one."""
    return bool(_JOINS.search(statement))


def tokens(statement: str, encoder: MultilingualEncoder) -> list[int]:
    return encoder.tokens([statement[:400].rstrip(".!。！")])[0][:_MOST_TOKENS]


def as_read(ids: list[int], states: Floats) -> Read:
    from citemem.models.embedding_onnx import unit

    return Read(ids, unit(states), unit(states.mean(axis=0)))


def features(new: Read, old: Read) -> Floats:
    """A row for each token of the new words, then of the old. The old's first gets the verdict."""
    import numpy as np

    return np.concatenate([_beside(new, old, is_old=False), _beside(old, new, is_old=True)])


def _beside(one: Read, other: Read, *, is_old: bool) -> Floats:
    """Each token's states, and how it differs from the other statement's likest token."""
    import numpy as np

    cosines = one.states.transpose(1, 0, 2) @ other.states.transpose(1, 2, 0)
    likest = other.states[cosines.sum(axis=0).argmax(axis=1), -1]
    shared = [is_old, *(one.mean * other.mean).sum(axis=1)]
    columns = [
        one.states[:, 1:].reshape(len(one.ids), -1),
        abs(one.states[:, -1] - likest),
        cosines.max(axis=2).T,
        (one.states * other.mean).sum(axis=2),
        [[id in other.ids, *shared] for id in one.ids],
    ]
    return np.hstack(columns, dtype=np.float32)


@lru_cache(maxsize=1024)
def _read(statement: str, encoder: MultilingualEncoder) -> Read:
    ids = tokens(statement, encoder)
    return as_read(ids, encoder.read([ids])[0])
