"""Finding a proposer's quote in a turn."""

import re

from citemem.text.words import Span

_WORD = re.compile(r"\w+")


def locate(quote: str, text: str) -> list[Span]:
    """Every place where the quote's words stand, whatever their case, spacing or punctuation."""
    words = _WORD.findall(quote)
    if not words:
        return []
    pattern = re.escape(quote) if quote in text else r"\W*+".join(map(re.escape, words))
    return [found.span() for found in re.finditer(pattern, text, re.IGNORECASE)]


def overlaps(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
