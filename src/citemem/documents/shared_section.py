"""The marked section of a repository's instruction file, which holds the facts that were shared."""

import re

from citemem.text.headings import qualifier

_BEGIN = "<!-- citemem:begin -->"
_END = "<!-- citemem:end -->"
_HEADING = "## Project notes"
_FOUND = " (found by an agent)"


def line_for(topic: str, text: str, *, is_finding: bool) -> str:
    """One list item, which can neither close the section nor hide what follows it."""
    heading = qualifier(topic, text)
    line = " ".join((f"**{heading}:** {text}" if heading else text).split())
    return f"- {line.replace('<!--', '&lt;!--')}{_FOUND if is_finding else ''}"


def texts_of(line: str) -> set[str]:
    """The fact that a line of the section states, with and without what may be its heading."""
    text = re.sub(r"^\s*[-*+]\s+", "", line).strip().removesuffix(_FOUND)
    text = text.replace("&lt;!--", "<!--")
    return {text, re.sub(r"^\*\*.+?:\*\* ", "", text)}


def read_section(document: str) -> list[str]:
    """The section's lines. Raises ValueError if its marks are out of order."""
    marks = _marks(document)
    return document[marks[0].end() : marks[1].start()].splitlines() if marks else []


def with_section(document: str, lines: list[str]) -> str:
    """The document with these lines in its section. With no facts left, the section goes."""
    newline = next((end for end in ("\r\n", "\n", "\r") if end in document), "\n")
    is_empty = all(line.strip() in ("", _HEADING) for line in lines)
    if not (marks := _marks(document)):
        gap = newline * (1 if document.endswith(("\n", "\r")) else 2) if document else ""
        section = newline.join([_BEGIN, _HEADING, "", *lines, _END, ""])
        return document if is_empty else document + gap + section
    if is_empty:
        before, after = document[: marks[0].start()], document[marks[1].end() :]
        return (before.removesuffix(newline) if before.endswith(newline * 2) else before) + after
    body = "".join(line + newline for line in lines)
    return document[: marks[0].end()] + body + document[marks[1].start() :]


def _marks(document: str) -> list[re.Match[str]]:
    marks = list(re.finditer(rf"(?<![^\r\n])({_BEGIN}|{_END})[ \t]*(?:\r\n?|\n|\Z)", document))
    if marks and [mark[1] for mark in marks] != [_BEGIN, _END]:
        raise ValueError(f"it must have one line {_BEGIN}, and then one line {_END}")
    return marks
