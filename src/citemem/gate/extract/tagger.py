"""The tagger: the entailment model, tuned to judge each word of a turn in its context."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from citemem.gate.extract.clauses import foreign_sentences
from citemem.gate.extract.sentences import OwnWords, worth_reading
from citemem.models import entailment
from citemem.text.words import Span

if TYPE_CHECKING:
    from citemem.models.entailment_onnx import EntailmentModel, Floats

ADAPTER = Path(__file__).with_name("tagger.npz")
_WINDOW, _OPENING, _SHORT_GAP = 160, 24, 12

Token = tuple[int, Span | None]
"""A token's id, and its place in the turn unless it is there only as context."""


class Tag(IntEnum):
    """What the tagger gives a chance for, at each token."""

    KEEP = 0
    """It is part of a statement that bears on long-term memory."""
    FIRST = 1
    LAST = 2
    WORK = 3
    """The statement is about the work in hand, rather than the person or all of their work."""
    ENDED = 4
    """The statement says only that something has stopped."""
    AMENDS = 5
    """The statement changes an earlier one, and is no fact alone: "I meant Trieste"."""
    NEWS = 6
    """The words tell of a change."""
    FORGET = 7
    """The words name what the user asks us to forget."""
    OTHERS = 8
    """The words are pasted, acted, supposed or said in jest."""
    PLAY = 9
    """The words begin a game in which the user will speak in a role."""
    STOP = 10
    """The words end such a game."""
    OPEN = 11
    """The statement is an open loop: something owed, awaited or still to be decided."""


class Tagged(NamedTuple):
    """A sentence, with the place of each token and a row of chances for it."""

    start: int
    end: int
    tokens: list[Span]
    chances: Floats

    def chance(self, tag: Tag, span: Span | None = None) -> float:
        """The mean chance over the tokens in a span, or in the whole sentence."""
        start, end = span or (self.start, self.end)
        rows = [row for row, token in enumerate(self.tokens) if start <= token[0] < end]
        return float(self.chances[rows, tag].mean()) if rows else 0.0

    def peak(self, tag: Tag) -> float:
        """The highest mean chance over three tokens in a row."""
        column = self.chances[:, tag]
        return max(float(column[at : at + 3].mean()) for at in range(max(1, len(column) - 2)))


def tag(turn: OwnWords) -> list[Tagged]:
    """The user's own sentences that the model can read. With no model, there are none."""
    model = entailment.entailment_model()
    return _tag(turn, model, frozenset(foreign_sentences(turn))) if model else []


@lru_cache(maxsize=64)
def _tag(turn: OwnWords, model: EntailmentModel, foreign: frozenset[Span]) -> list[Tagged]:
    import numpy as np

    from citemem.models.head import chances

    places: list[Span] = []
    rows = []
    sentences = [span for span in worth_reading(turn) if span not in foreign]
    for window in windows(turn, sentences, model):
        scores = model.scores(ADAPTER, [id for id, _ in window])
        places += [span for _, span in window if span]
        rows.append(scores[[span is not None for _, span in window], : len(Tag)])
    if not rows:
        return []
    by_token = chances(np.concatenate(rows))
    bounds = np.searchsorted([start for start, _ in places], sentences)
    return [
        Tagged(*sentence, places[first:stop], by_token[first:stop])
        for sentence, (first, stop) in zip(sentences, bounds.tolist(), strict=True)
        if first < stop
    ]


def windows(turn: OwnWords, sentences: list[Span], model: EntailmentModel) -> Iterator[list[Token]]:
    """The rows that the model reads. Each repeats the turn's opening, which may set the scene."""
    from citemem.models.entailment_onnx import SEPARATOR, START

    opening: list[Token] = []
    window: list[Token] = []
    for part in _parts(turn, sentences, model):
        if window and len(window) + len(part) > _WINDOW and part[-1][1]:
            yield [(START, None), *opening, *window, (SEPARATOR, None)]
            opening = opening or [(id, None) for id, _ in (*window[:_OPENING], *model.tokens("…"))]
            window = []
        window += part
    if any(span for _, span in window):
        yield [(START, None), *opening, *window, (SEPARATOR, None)]


def _parts(turn: OwnWords, sentences: list[Span], model: EntailmentModel) -> Iterator[list[Token]]:
    """Each sentence's tokens, after a sign of what lies before it, such as a break or a paste."""
    text = turn.text

    def between(start: int, end: int) -> list[Token]:
        gap = text[start:end]
        if len(gap.strip()) > _SHORT_GAP:
            is_only_skipped = any(first <= start and end <= last for first, last in turn.spans)
            sign = "\n" if is_only_skipped else gap[:3] + " [pasted] " + gap[-3:]
            gap = sign if start else ""
        return [(id, None) for id, _ in model.tokens(re.sub(r"\s*\n\s*", " ¶ ", gap))]

    done = 0
    for start, end in sentences:
        words = model.tokens(text[start:end])
        tokens = between(done, start) + [(id, (start + a, start + b)) for id, (a, b) in words]
        yield from (tokens[at : at + _WINDOW] for at in range(0, len(tokens), _WINDOW))
        done = end
    if closing := between(done, len(text)):
        yield closing
