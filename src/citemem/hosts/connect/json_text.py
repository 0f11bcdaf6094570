"""Editing JSON in place, so that layout, order and comments stay as their author left them."""

import json
import re
from collections.abc import Sequence

from citemem.quick_typing import Any, NamedTuple

Key = str | int

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]++|\\.)*+"?|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.S)
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: Key
    start: int
    value: int
    end: int


class JsonText:
    """A JSON object. Raises ValueError for text, or a path through it, of another shape."""

    def __init__(self, text: str, *, comments: bool = False) -> None:
        self._comments = comments
        self._load(text if text.strip() else "{}\n")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^[ \t]+(?=")', self._bare, re.M)
        self._step = indented[0] if indented else "  "

    def _load(self, text: str) -> None:
        self.text = text
        self._bare = _STRING_OR_COMMENT.sub(_blank_comment, text) if self._comments else text
        self.data = json.loads(self._bare)
        if not isinstance(self.data, dict):
            raise ValueError("its top level is not an object")

    def get(self, path: Sequence[Key]) -> Any:
        """The value there, or None."""
        found: Any = self.data
        for depth, key in enumerate(path):
            if found is None:
                return None
            if not isinstance(found, dict if isinstance(key, str) else list):
                shape = "an object" if isinstance(key, str) else "a list"
                raise ValueError(f"`{'.'.join(map(str, path[:depth]))}` is not {shape}")
            found = found.get(key) if isinstance(found, dict) else _item(found, key)
        return found

    def put(self, path: Sequence[Key], value: Any) -> None:
        """Set a value, making what leads to it. An index past a list's end appends."""
        if self.get(path) == value:
            return
        *outer, key = path
        if self.get(outer) is None:
            self.put(outer, {key: value} if isinstance(key, str) else [value])
            return
        opening = self._start_of(outer)
        members, closing = self._members(opening)
        if found := _named(members, key):
            rendered = self._render(value, self._indent_at(found.start))
            self._load(self.text[: found.value] + rendered + self.text[found.end :])
            return
        label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
        margin = self._indent_at(opening)
        indent = margin + self._step
        added = self._newline + indent + label + self._render(value, indent)
        last = members[-1].end if members else opening + 1
        # A comment after the last member stays beside that member.
        trailing = self.text[last:closing].rstrip()
        rest = self.text[last + len(trailing) :]
        if not members and rest[0] in "]}":
            added += self._newline + margin
        self._load(self.text[:last] + ("," if members else "") + trailing + added + rest)

    def delete(self, path: Sequence[Key]) -> None:
        """Remove a value, and each object or list that this leaves empty."""
        if self.get(path) is None:
            return
        *outer, key = path
        if outer and len(self.get(outer)) == 1:
            self.delete(outer)
            return
        opening = self._start_of(outer)
        members, closing = self._members(opening)
        gone = _named(members, key)
        assert gone
        before, after = self.text[: gone.start].rstrip(), self.text[gone.end :]
        if gone != members[-1]:
            comma = self._bare.index(",", gone.end)
            before, after = self.text[: gone.start], self.text[comma + 1 :].lstrip()
        elif len(members) > 1:
            comma = self._bare.index(",", members[-2].end)
            before = before[:comma] + before[comma + 1 :]
        elif len(before) == opening + 1 and not self.text[gone.end : closing].strip():
            after = self.text[closing:]
        ends_in_comment = self._comments and _ends_in_line_comment(before)
        gap = self._newline if ends_in_comment and after[0] in "]}" else ""
        self._load(before + gap + after)

    def _start_of(self, path: Sequence[Key]) -> int:
        position = self._skip(0)
        for key in path:
            member = _named(self._members(position)[0], key)
            assert member
            position = member.value
        return position

    def _members(self, opening: int) -> tuple[list[_Member], int]:
        """The members of the object or list that opens here, and where it closes."""
        members: list[_Member] = []
        start = self._skip(opening + 1)
        while self._bare[start] not in "]}":
            key, value = len(members), start
            if self._bare[opening] == "{":
                key, after_key = _DECODER.raw_decode(self._bare, start)
                value = self._skip(after_key)
            end = _DECODER.raw_decode(self._bare, value)[1]
            members.append(_Member(key, start, value, end))
            start = self._skip(end)
        return members, start

    def _skip(self, position: int) -> int:
        between = _BETWEEN.match(self._bare, position)
        return between.end() if between else position

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]

    def _render(self, value: Any, indent: str) -> str:
        rendered = json.dumps(value, indent=self._step, ensure_ascii=False)
        return rendered.replace("\n", self._newline + indent)


def read_loosely(text: str) -> Any:
    """Parse JSON that may have comments, and a comma after a last member."""
    bare = _STRING_OR_COMMENT.sub(_blank_comment, text)
    return json.loads(re.sub(r'("(?:[^"\\]++|\\.)*+")|,(?=\s*[]}])', r"\1", bare))


def _item(items: list[Any], index: Key) -> Any:
    return items[int(index)] if int(index) < len(items) else None


def _named(members: list[_Member], key: Key) -> _Member | None:
    """Of a repeated key, the last counts."""
    return next((member for member in reversed(members) if member.key == key), None)


def _ends_in_line_comment(text: str) -> bool:
    *_, last = None, *_STRING_OR_COMMENT.finditer(text)
    return last is not None and last.end() == len(text) and last[0].startswith("//")


def _blank_comment(found: re.Match[str]) -> str:
    return found[0] if found[0].startswith('"') else re.sub(r"[^\r\n]", " ", found[0])
