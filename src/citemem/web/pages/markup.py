"""Stored text as HTML in which nothing runs, loads or hides."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from citemem.text.words import Span

# A link stays as it was typed, so that a person who checks memory sees where it leads.
_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True})
_MARKDOWN.enable(["table", "strikethrough"])
_MARKDOWN.disable(["image", "link", "autolink", "reference", "entity", "escape"])
_LONGEST_PARSED = 20_000
_MARGIN = 280


class DiffLine(NamedTuple):
    """`kind` is `file`, `gap`, `added`, `removed` or `same`."""

    kind: str
    text: str


def markdown(text: str) -> Markup:
    if len(text) > _LONGEST_PARSED:
        return Markup("<pre>{}</pre>").format(text)
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        # A table's alignment is an inline style, which the content policy refuses.
        token.attrs.pop("style", None)
        if token.type.startswith("heading_"):
            token.tag = f"h{min(6, int(token.tag[1]) + 2)}"
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def highlighted(text: str, spans: Iterable[Span]) -> Markup:
    pieces, at = [], 0
    for start, end in sorted(spans):
        if end > (start := max(start, at)):
            pieces += [escape(text[at:start]), Markup("<mark>{}</mark>").format(text[start:end])]
            at = end
    return Markup().join([*pieces, text[at:]])


def around(text: str, span: Span) -> Markup:
    """A quote with the words near it. An ellipsis stands for the rest of a long turn."""
    start, end = max(0, span[0] - _MARGIN), span[1] + _MARGIN
    middle = highlighted(text[start:end], [(span[0] - start, span[1] - start)])
    return Markup().join(["…" if start else "", middle, "…" if end < len(text) else ""])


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
