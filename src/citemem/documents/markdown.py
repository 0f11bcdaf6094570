"""Cutting Markdown into blocks that join back into the same text, whatever it holds.

This departs from CommonMark in two ways, both so that a new line never swallows its neighbours:
an unindented line after a list item starts a block, and what is never closed was never opened.
"""

import io
import re
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

from citemem.text.decoding import BOM as BOM

# Text that is pasted from a web page or typed in Chinese has other spaces after its marks.
_ITEM = re.compile(r" {0,3}(?:[-*+•]|\d{1,9}[.)])(?:[^\S\r\n]|$)")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[^\S\r\n]|$)")
_LEAD_IN = re.compile(r"([^\s>|`<].{0,150}?)[:：][*_]{0,2}|\*\*([^*]{1,150})\*\*")
_FENCE = re.compile(r" {0,3}(`{3,}+(?=[^`]*+$)|~{3,})")
_UNDERLINE = re.compile(r" {0,3}(?:={2,}|-{2,})$")
# All but those that count as white space, and so as layout.
_CONTROLS = re.compile("[\x01-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]")


def lines_of(text: str) -> list[str]:
    """Lines with their ends. Unlike `splitlines`, only CR and LF end one."""
    return io.StringIO(text, newline="").readlines()


def line_end(text: str) -> str:
    return next((end for end in ("\r\n", "\n", "\r") if text.endswith(end)), "")


def is_blank(text: str) -> bool:
    return not text.removeprefix(BOM).strip()


def is_item(block: str) -> bool:
    return bool(_ITEM.match(block[:16].replace("\r", "\n").partition("\n")[0]))


def parse(text: str) -> list[str]:
    """Top-level blocks. Each blank line is one, and so is a byte-order mark."""
    blocks = [BOM] if text.startswith(BOM) else []
    lines = lines_of(text.removeprefix(BOM))
    scanner = _Scanner([line.rstrip() for line in lines])
    start = 0
    while start < len(lines):
        end = scanner.block_end(start)
        blocks.append("".join(lines[start:end]))
        start = end
    return blocks


def heading_of(block: str) -> tuple[int, str] | None:
    """A heading's level and words."""
    text = block.rstrip()
    if marks := _HEADING.match(text):
        words = text[marks.end() :]
        unclosed = words.rstrip("#")
        return len(marks[1]), (unclosed if unclosed.endswith(" ") else words).strip()
    if text.endswith(("--", "==")) and not is_item(text) and not text.startswith("---"):
        lines = lines_of(text)
        if len(lines) == 2 and _UNDERLINE.match(lines[1]):
            return (1 if text.endswith("=") else 2), lines[0].strip()
    return None


def lead_in(block: str) -> str | None:
    """The words of a line that can introduce a list: one that ends in a colon, or is all bold."""
    found = None if is_item(block) else _LEAD_IN.fullmatch(block.strip())
    return (found[1] or found[2]).strip("*_:： ") if found else None


def fact_text(block: str) -> str | None:
    """What a block says, less its list marker. Headings, comments and the like say nothing."""
    if is_blank(block) or heading_of(block):
        return None
    first, *rest = (line.rstrip() for line in lines_of(block))
    if _is_rule(first):
        # A rule alone, or the line that opens front matter.
        return None
    marker = _ITEM.match(first)
    width = marker.end() if marker else 0
    text = "\n".join([first[width:], *(_dedent(line, width) for line in rest)]).strip()
    return None if not text or _is_comment(text) else text


def inert(text: str) -> str:
    """Spell out control codes, so that showing a file cannot drive a terminal."""
    return _CONTROLS.sub(lambda code: f"\\x{ord(code[0]):02x}", text)


def tidy(text: str) -> str:
    """A fact's text as it reads back from a file."""
    return "\n".join(line.rstrip() for line in lines_of(text.strip()))


def as_item(text: str, marker: str = "- ", newline: str = "\n") -> str:
    """Any text as one list item."""
    if text[:1].isalnum() and "\n" not in text and "\r" not in text:
        return f"{marker}{text.rstrip()}{newline}"
    first, *rest = tidy(text).split("\n")
    marker = "+ " if _is_rule(marker + first) else marker
    lines = [marker + first, *(line and " " * len(marker) + line for line in rest)]
    return newline.join(lines) + newline


def restyled(text: str, like: str, newline: str) -> str:
    """New words for a block, with its list marker, or bare if it was and they can be."""
    if marker := _ITEM.match(like):
        return as_item(text, marker[0].rstrip() + " ", newline)
    bare = tidy(text).replace("\n", newline) + newline
    if not is_blank(like) and parse(bare) == [bare] and fact_text(bare) == tidy(text):
        return bare
    return as_item(text, newline=newline)


def _dedent(line: str, width: int) -> str:
    return line[min(width, len(line) - len(line.lstrip(" "))) :]


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _is_rule(line: str) -> bool:
    marks = line.replace(" ", "").replace("\t", "")
    if len(marks) >= 3 and marks[0] in "-*_" and not marks.strip(marks[0]):
        return _indent(line) < 4
    return line == "+++"


def _is_comment(text: str) -> bool:
    return text.startswith("<!--") and text.find("-->") == len(text) - 3


def _closes(line: str, mark: str, depth: int) -> int:
    """The widest fence of this mark and depth that a line closes, or 0."""
    marks = line.lstrip()
    return len(marks) if marks and not marks.strip(mark) and _indent(line) <= depth + 1 else 0


class _Scanner:
    """Finds where blocks end, in lines that have no trailing space."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self._closers: dict[tuple[str, int], list[int]] = {}

    def block_end(self, start: int) -> int:
        line = self.lines[start]
        if end := self._front_matter_end(start) or self._enclosure_end(start):
            return end
        if not line or _HEADING.match(line) or _is_rule(line):
            return start + 1
        return self._item_end(start) if _ITEM.match(line) else self._paragraph_end(start)

    def _front_matter_end(self, start: int) -> int | None:
        opener = self.lines[start]
        if start or opener not in ("---", "+++"):
            return None
        end = self._seek(1, lambda line: line in (opener, "..."))
        first = next((line for line in self.lines[1:end] if line and line[0] != "#"), "")
        return end if re.match(r"[\w\"'][^:=]*[:=]|\[", first) else None

    def _enclosure_end(self, start: int) -> int | None:
        """The end of a fence or comment that opens here."""
        line = self.lines[start]
        if fence := _FENCE.match(line):
            mark, width, depth = fence[1][0], len(fence[1]), _indent(line)
            if self._widest_closers(mark, depth)[start + 1] >= width:
                return self._seek(start + 1, lambda other: _closes(other, mark, depth) >= width)
        elif line.lstrip().startswith("<!--") and start <= self._last_comment_end:
            return self._seek(start, lambda other: "-->" in other)
        return None

    def _widest_closers(self, mark: str, depth: int) -> list[int]:
        """The widest closing fence from each line on, so that an unclosed fence costs no search."""
        if (mark, depth) not in self._closers:
            widths = (_closes(line, mark, depth) for line in reversed(self.lines))
            self._closers[mark, depth] = list(accumulate(widths, max, initial=0))[::-1]
        return self._closers[mark, depth]

    @cached_property
    def _last_comment_end(self) -> int:
        return max((at for at, line in enumerate(self.lines) if "-->" in line), default=-1)

    def _seek(self, start: int, closes: Callable[[str], bool]) -> int | None:
        return next(
            (at + 1 for at in range(start, len(self.lines)) if closes(self.lines[at])), None
        )

    def _item_end(self, start: int) -> int:
        depth, end = _indent(self.lines[start]), start + 1
        for at in range(end, len(self.lines)):
            if line := self.lines[at]:
                if _indent(line) < depth + 2:
                    break
                end = at + 1
        return end

    def _paragraph_end(self, start: int) -> int:
        """Tables, quotes and HTML end as paragraphs do."""
        for at in range(start + 1, len(self.lines)):
            line = self.lines[at]
            if at == start + 1 and _UNDERLINE.match(line):
                return at + 1
            if not line or _HEADING.match(line) or _ITEM.match(line) or _is_rule(line):
                return at
            if self._enclosure_end(at):
                return at
        return len(self.lines)
