"""Stored text as HTML in which nothing runs, loads or hides."""

import re
from collections.abc import Iterable
from textwrap import dedent
from typing import NamedTuple

from markupsafe import Markup, escape

from citemem.records.search import Hit
from citemem.text.words import Span

_HEADING = re.compile(r"(#{1,6})[ \t]+(.+)")
_MARGIN = 280


class DiffLine(NamedTuple):
    """`kind` is `file`, `gap`, `added`, `removed` or `same`."""

    kind: str
    text: str


def as_typed(block: str) -> Markup:
    """A part of a file that is no fact. Only a heading is styled, so no character goes missing."""
    if heading := _HEADING.fullmatch(block.strip()):
        return Markup("<h{0}>{1}</h{0}>").format(min(6, len(heading[1]) + 2), heading[2])
    return Markup('<p class="typed">{}</p>').format(dedent(block).strip("\r\n"))


def highlighted(text: str, spans: Iterable[Span]) -> Markup:
    pieces, at = [], 0
    for start, end in sorted(spans):
        if end > (start := max(start, at)):
            pieces += [escape(text[at:start]), Markup("<mark>{}</mark>").format(text[start:end])]
            at = end
    return Markup().join([*pieces, text[at:]])


def cited(text: str, span: Span) -> Markup:
    """A whole text with one span marked, at which the address `#cited` opens."""
    start, end = span[0], max(span)
    marked = Markup('<span id="cited">{}</span>').format(
        highlighted(text[start:end], [(0, len(text[start:end]))])
    )
    return Markup().join([text[:start], marked, text[end:]])


def around(text: str, span: Span) -> Markup:
    """A quote with the words near it. An ellipsis stands for the rest of a long turn."""
    start, end = max(0, span[0] - _MARGIN), span[1] + _MARGIN
    middle = highlighted(text[start:end], [(span[0] - start, span[1] - start)])
    return Markup().join(["…" if start else "", middle, "…" if end < len(text) else ""])


def place_of(hit: Hit) -> Span:
    """Where in a hit's text its marked words stand, or its whole excerpt if none is marked."""
    shown, marks = hit.excerpt, hit.highlights or ((0, len(hit.excerpt)),)
    start, end = marks[0][0], marks[-1][1]
    # An excerpt is on one line, and an ellipsis stands for what is cut from it.
    before, marked, after = (
        r"\s+".join(map(re.escape, part.strip("…").split()))
        for part in (shown[:start], shown[start:end], shown[end:])
    )
    found = re.search(rf"{before}[\s…]*({marked})[\s…]*{after}", hit.text)
    return found.span(1) if found else (0, 0)


def with_code(message: str) -> Markup:
    """One of our own messages, with its `commands` set as code."""
    return Markup(re.sub(r"`([^`]{1,200})`", r"<code>\1</code>", str(escape(message))))


def diff_lines(diff: str) -> list[DiffLine]:
    """Split a unified diff. Each hunk's length is counted, as text may look like a header."""
    found: list[DiffLine] = []
    left, old_name = 0, ""
    for line in diff.removesuffix("\n").split("\n") if diff else ():
        if left:
            kind = {"+": "added", "-": "removed"}.get(line[:1], "same")
            left -= 2 if kind == "same" else 1
            found.append(DiffLine(kind, line[1:].removesuffix("\r")))
        elif sizes := re.match(r"@@ -\d+,(\d+) \+\d+,(\d+)", line):
            left = int(sizes[1]) + int(sizes[2])
            found += [DiffLine("gap", "")] if found[-1].kind != "file" else []
        elif line.startswith("--- "):
            old_name = line[6:]
        else:
            found.append(DiffLine("file", old_name if line == "+++ /dev/null" else line[6:]))
    return found
