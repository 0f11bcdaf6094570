"""Judging two statements of which one is not English, by a head on the multilingual encoder."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from citemem.models import multilingual

if TYPE_CHECKING:
    from citemem.models.checkpoint import Floats
    from citemem.models.multilingual_onnx import MultilingualEncoder

HEAD = Path(__file__).with_name("foreign.npz")
_AS_ONE = 0.95
_CAUTION = 1.5
"""Taken off the head's log-odds, as it errs more often than the judge of English."""
_JOINS = re.compile(r"[,;，、；،]| (?:y|e|et|und|och|og|ve|dan|và|i|и) ")


class Comparison(NamedTuple):
    cosine: float
    ends: float
    """The log-odds that the old statement no longer holds, once the new words have been said."""

    @property
    def says(self) -> float:
        """As log-odds: each says what the other does only if the two are all but the same."""
        return 99 if self.cosine >= _AS_ONE and self.ends < 0 else -99


def compare(new: str, old: str) -> Comparison | None:
    """None if both are English, or the encoder is not here."""
    encoder = multilingual.encoder_for(new) or multilingual.encoder_for(old)
    if encoder is None:
        return None
    from citemem.models.head import head

    row = features(*(_states(bare(text), encoder) for text in (new, old)))
    return Comparison(float(row[-1]), float(head(HEAD).scores(row[None])[0, 0]) - _CAUTION)


def may_say_more(statement: str) -> bool:
    """Whether it may hold several statements, of which news would end only one."""
    return bool(_JOINS.search(statement))


def bare(statement: str) -> str:
    return statement[:400].rstrip(".!。！")


def features(new: Floats, old: Floats) -> Floats:
    """Each text's states, how they differ, and their cosines. The last layer's comes last."""
    import numpy as np

    from citemem.models.embedding_onnx import unit

    new, old = unit(new), unit(old)
    parts = (new[1:], old[1:], abs(new - old)[1:], (new * old)[-1], (new * old).sum(axis=1))
    return np.concatenate([part.ravel() for part in parts])


@lru_cache(maxsize=4096)
def _states(statement: str, encoder: MultilingualEncoder) -> Floats:
    states: Floats = encoder.read_parts([statement])[0]
    return states
