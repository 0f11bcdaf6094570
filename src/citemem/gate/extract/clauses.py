"""Sentences that are not English, cut into clauses and described for the head that tags them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from citemem.gate.extract.sentences import own_sentences
from citemem.models import multilingual
from citemem.text.english import may_be_foreign
from citemem.text.sentences import trimmed
from citemem.text.words import Span

if TYPE_CHECKING:
    from citemem.models.checkpoint import Floats

_PAUSE = re.compile(r"[，、；：،]|[,;:](?=\s|[^\x00-\u2e7f])| [—–-] ")
_LONGEST_SENTENCE, _MOST_CLAUSES, _EDGE = 500, 12, 15


def foreign_sentences(text: str) -> list[Span]:
    """The user's own sentences that are not English, if the multilingual encoder is here.

    A sentence that is too short to tell goes by the turn as a whole.
    """
    if not multilingual.is_downloaded():
        return []
    spans = own_sentences(text, with_quotations=True)
    unsure = [span for span in spans if may_be_foreign(text[slice(*span)])]
    if multilingual.encoder_for(" ".join(text[slice(*span)] for span in spans[:_EDGE])):
        return unsure
    return [span for span in unsure if multilingual.encoder_for(text[slice(*span)])]


def readable(sentences: list[Span]) -> list[Span]:
    """Those near either end of a turn, unless they are too long to be one statement."""
    short = [(start, end) for start, end in sentences if end - start <= _LONGEST_SENTENCE]
    return short[:_EDGE] + short[_EDGE:][-_EDGE:]


def clauses(text: str, sentence: Span) -> list[Span]:
    cuts = [pause.end() for pause in _PAUSE.finditer(text, *sentence)][: _MOST_CLAUSES - 1]
    spans = (trimmed(text, *span) for span in pairwise([sentence[0], *cuts, sentence[1]]))
    return [(start, end) for start, end in spans if start < end]


def wordings(text: str, spans: Sequence[Span]) -> tuple[str, ...]:
    """The clauses as the encoder reads them. A final stop tells nothing, so it is left out."""
    return tuple(text[start:end].rstrip(".!。！") for start, end in spans)


def features(text: str, spans: Sequence[Span], states: Floats) -> Floats:
    """A row for each clause of a sentence: its states, the sentence's, and how it is laid out."""
    import numpy as np

    sentence = np.average(states[:, 1:], axis=0, weights=[end - start for start, end in spans])
    layout = [
        (
            text[end - 1] in "?？؟",
            text[end - 1] in ":：",
            text[spans[-1][1] - 1] in "?？؟",
            "\n" in text[max(0, start - 3) : start],
            "\n" in text[end : end + 3],
            start == spans[0][0],
            end == spans[-1][1],
            math.log(len(text.encode(errors="replace"))),
        )
        for start, end in spans
    ]
    shared = np.tile(sentence.ravel(), (len(spans), 1))
    return np.hstack([states.reshape(len(spans), -1), shared, layout], dtype=np.float32)
