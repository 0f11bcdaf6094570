"""Comparing, joining and overwriting stretches of a text."""

import re
from collections.abc import Iterable

from citemem.text.words import BLANK, Span


def overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def merged(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def blank(text: str, spans: Iterable[Span]) -> str:
    """Overwrite spans, keeping the text's length and its line breaks."""
    pieces, done = [], 0
    for start, end in merged(spans):
        pieces += [text[done:start], re.sub(r"[^\r\n]", BLANK, text[start:end])]
        done = end
    return "".join(pieces) + text[done:]
