"""The part of a text that shows why it was found."""

from collections.abc import Collection

from citemem.text.terms import located_terms
from citemem.text.words import Span

_EXCERPT = 320


def excerpt(
    text: str, passage: Span, wanted: Collection[str], width: int = _EXCERPT
) -> tuple[str, tuple[Span, ...]]:
    """The part of a passage with the most of the wanted terms, on one line, and their places."""
    line = " ".join(text[passage[0] : passage[1]].split())
    found = [(span, term) for term, span in located_terms(line) if term in wanted]
    start, stop = _densest(line, found, width) if len(line) > width else (0, len(line))
    before = "…" if start or passage[0] else ""
    after = "…" if stop < len(line) or passage[1] < len(text) else ""
    shift = len(before) - start
    spans: list[Span] = []
    for (first, last), _ in sorted(found):
        if spans and first + shift <= spans[-1][1] and last <= stop:
            spans[-1] = (spans[-1][0], max(last + shift, spans[-1][1]))
        elif start <= first and last <= stop:
            spans.append((first + shift, last + shift))
    return before + line[start:stop] + after, tuple(spans)


def _densest(line: str, found: list[tuple[Span, str]], width: int) -> Span:
    def distinct_terms(start: int) -> int:
        return len(
            {term for (first, last), term in found if start <= first and last <= start + width}
        )

    starts = [
        0,
        *(min(max(first - width // 4, 0), len(line) - width) for (first, _), _ in found[:40]),
    ]
    start = max(starts, key=distinct_terms)
    stop = start + width
    if start:
        start = line.find(" ", start - 1, start + 20) + 1 or start
    if stop < len(line) and (space := line.rfind(" ", stop - 20, stop + 1)) > 0:
        stop = space
    return start, stop
