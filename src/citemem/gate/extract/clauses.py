"""Sentences that are not English, cut into pieces and described for the head that tags them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from citemem.gate.extract.sentences import OwnWords
from citemem.models import multilingual
from citemem.text.english import SURE, is_foreign, may_be_foreign
from citemem.text.frequency import language_of
from citemem.text.words import Span

if TYPE_CHECKING:
    from citemem.models.checkpoint import Floats

_PIECE = re.compile(r"\S+?(?:(?<=[，、；：،])|(?<=[,;:])(?=[^\x00-\u2e7f])|(?!\S))")
_LONGEST_SENTENCE, _EDGE = 500, 15


def foreign_sentences(turn: OwnWords) -> list[Span]:
    """The user's own sentences that are not English, if the multilingual encoder is here.

    A sentence that is too short to tell goes by the turn as a whole.
    """
    if not multilingual.is_downloaded():
        return []
    text, spans = turn.text, turn.sentences
    unsure = [span for span in spans if may_be_foreign(text[slice(*span)])]
    if _is_for_the_encoder(" ".join(text[slice(*span)] for span in spans[:_EDGE])):
        return unsure
    return [span for span in unsure if _is_for_the_encoder(text[slice(*span)])]


def _is_for_the_encoder(text: str) -> bool:
    """Hurried English can look a little foreign by its letters, and then its words decide."""
    if not multilingual.encoder_for(text):
        return False
    return is_foreign(text, SURE) or language_of(re.findall(r"[^\W\d_]+", text)) != "en"


def readable(sentences: list[Span]) -> list[Span]:
    """Those near either end of a turn, unless they are too long to be one statement."""
    short = [(start, end) for start, end in sentences if end - start <= _LONGEST_SENTENCE]
    return short[:_EDGE] + short[_EDGE:][-_EDGE:]


def pieces(text: str, sentence: Span) -> list[Span]:
    """A sentence cut at its spaces and pauses: into words, or into clauses if it has no spaces."""
    return [piece.span() for piece in _PIECE.finditer(text, *sentence)]


def wordings(text: str, spans: Sequence[Span]) -> list[str]:
    """The pieces as the encoder reads them. A final stop tells nothing, so it is left out."""
    *others, last = (text[start:end] for start, end in spans)
    return [*others, last.rstrip(".!。！")]


def features(text: str, sentence: Span, states: Floats) -> Floats:
    """A row for each token of a sentence: its states, and how the sentence is laid out."""
    import numpy as np

    start, end = sentence
    layout = np.zeros((len(states), 7), np.float32)
    layout[:, :2] = text[end - 1] in "?？؟", math.log(len(text.encode(errors="replace")))
    layout[0, 2:5] = 1, *(text.count("\n", max(0, start - 4), start) > count for count in (0, 1))
    layout[-1, 5:] = 1, "\n" in text[end : end + 3]
    return np.hstack([states.reshape(len(states), -1), layout], dtype=np.float32)
