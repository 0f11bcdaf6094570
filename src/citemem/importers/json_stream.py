"""The records of a JSON Lines file or a JSON array, one at a time.

Records are cut out of the bytes before they are parsed. A streaming parser would stop for good at
the first fault; this way a broken record costs only itself, and its line is known.
"""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

MAX_DEPTH = 200
MAX_RECORD_BYTES = 64_000_000
# A parsed value takes some 60 bytes however short its text, so size alone would not bound memory.
MAX_RECORD_VALUES = 2_000_000
_HOPELESS_DEPTH = 100_000
# Not strict: people paste tabs into strings.
_DECODER = json.JSONDecoder(strict=False)

# A string ends with its line, so that a lost quote in an indented file spoils one record only.
_STRING_BODY = rb'(?:[^"\\\n]++|\\.)*+'
_TO_NEXT_BRACKET = re.compile(rb'(?s)(?:[^"\[\]{}]++|"' + _STRING_BODY + rb'["\n])*+')
_REST_OF_STRING = re.compile(rb"(?s)" + _STRING_BODY)


@dataclass(frozen=True)
class Broken:
    """Stands where a record could not be read."""

    reason: str


_TOO_DEEP = Broken(f"the record nests past the limit of {MAX_DEPTH} levels of JSON")
_TOO_LARGE = Broken("the record is past the limit of 64 MB or 2 million JSON values")
_CUT_SHORT = Broken("the record that starts here never ends, so the file may be cut short")


def json_records(chunks: Iterator[bytes]) -> Iterator[tuple[int, object]]:
    """Each record's line, and its value or a `Broken`."""
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    if re.match(rb"\s*+\[\s*+(?:\{|\]\s*+$)", first):
        pieces = _values(chunks, in_array=True)
    elif re.match(rb'\s*+\{[ \t]*+[\r\n]\s*+"', first):
        pieces = _values(chunks, in_array=False)
    else:
        pieces = _lines(chunks)
    for line, piece in pieces:
        yield (line, piece) if isinstance(piece, Broken) else _parse(line, piece)


def parse_record(data: bytes) -> object:
    """One record that stands alone, as in a database's cell: its value or a `Broken`."""
    return _TOO_DEEP if _is_too_deep(data) else _parse(1, data)[1]


def _parse(line: int, data: bytes) -> tuple[int, object]:
    if len(data) > MAX_RECORD_VALUES and sum(map(data.count, b",[{")) > MAX_RECORD_VALUES:
        return line, _TOO_LARGE
    try:
        return line, _DECODER.decode(data.removeprefix(codecs.BOM_UTF8).decode())
    except UnicodeDecodeError as error:
        line += data.count(b"\n", 0, error.start)
        return line, Broken("the text is not UTF-8; save the file as UTF-8")
    except json.JSONDecodeError as error:
        if b"\0" in data:
            return line, Broken("the text holds zero bytes; save the file as UTF-8")
        reason = error.msg.removesuffix(" at").lower()
        return line + error.lineno - 1, Broken(f"not valid JSON ({reason} at column {error.colno})")
    except ValueError:
        return line, Broken("not valid JSON (a number is too long)")
    except RecursionError:
        return line, _TOO_DEEP


class _Record:
    """Gathers a record's bytes, and lets go of them once they pass the limit."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []
        self._size = 0

    def add(self, part: bytes) -> None:
        self._size += len(part)
        if self._size > MAX_RECORD_BYTES:
            self._parts.clear()
        else:
            self._parts.append(part)

    def finish(self, part: bytes) -> bytes | Broken:
        self.add(part)
        whole = _TOO_LARGE if self._size > MAX_RECORD_BYTES else b"".join(self._parts)
        self._parts, self._size = [], 0
        return whole


def _lines(chunks: Iterator[bytes]) -> Iterator[tuple[int, bytes | Broken]]:
    record, line = _Record(), 1
    for chunk in chain(_with_newlines(chunks), [b"\n"]):
        *ends, rest = chunk.split(b"\n", 1 if chunk.isspace() else -1)
        for end in ends:
            data = record.finish(end)
            if isinstance(data, Broken):
                yield line, data
            elif data := data.strip():
                yield line, _TOO_DEEP if _is_too_deep(data) else data
            line += 1
        line += rest.count(b"\n")
        record.add(rest)


def _with_newlines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Turn CRLF and a lone CR into LF, also where a chunk ends between the two."""
    after_return = False
    for chunk in chunks:
        kept = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r")
        yield kept.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


class _Brackets:
    """Finds the brackets that stand outside strings, across chunks."""

    def __init__(self) -> None:
        self._in_string = False
        self._escaped = False

    def find(self, chunk: bytes) -> Iterator[tuple[int, bool]]:
        """Each bracket's place, and whether it opens."""
        position, self._escaped = int(self._escaped), self._escaped and not chunk
        while position < len(chunk):
            pattern = _REST_OF_STRING if self._in_string else _TO_NEXT_BRACKET
            skipped = pattern.match(chunk, position)
            position = skipped.end() if skipped else position
            mark = chunk[position : position + 1]
            if mark == b"\\":
                self._escaped = True
            elif mark in (b'"', b"\n"):
                self._in_string = not self._in_string
            elif mark:
                yield position, mark in b"[{"
            position += 1


def _is_too_deep(data: bytes) -> bool:
    if data.count(b"[") + data.count(b"{") <= MAX_DEPTH:
        return False
    depth = 0
    for count, (_, opens) in enumerate(_Brackets().find(data)):
        depth += 1 if opens else -1
        if depth > MAX_DEPTH or count > 2 * MAX_RECORD_VALUES:
            break
    return depth > MAX_DEPTH


def _values(chunks: Iterator[bytes], *, in_array: bool) -> Iterator[tuple[int, bytes | Broken]]:
    """Cut out the elements of an array, or objects that follow one another."""
    brackets, record = _Brackets(), _Record()
    outer = int(in_array)
    depth = deepest = 0
    line = first_line = 1
    for chunk in chunks:
        done = 0
        for position, opens in brackets.find(chunk):
            if depth <= outer:
                yield from _unexpected_text(line, chunk[done:position])
                line = first_line = line + chunk.count(b"\n", done, position)
                done, deepest = position + (depth < outer or not opens), 0
            depth = max(0, depth + (1 if opens else -1))
            deepest = max(deepest, depth)
            if depth > _HOPELESS_DEPTH:
                yield first_line, _TOO_DEEP
                return
            if depth == outer and not opens and deepest > outer:
                data = record.finish(chunk[done : position + 1])
                yield first_line, _TOO_DEEP if deepest > MAX_DEPTH else data
                line += chunk.count(b"\n", done, position)
                done = position + 1
        if depth > outer:
            record.add(chunk[done:])
        else:
            yield from _unexpected_text(line, chunk[done:])
        line += chunk.count(b"\n", done)
    if depth > outer:
        yield first_line, _TOO_DEEP if deepest > MAX_DEPTH else _CUT_SHORT
    elif depth:
        yield line, Broken("the list never ends, so the file may be cut short")


def _unexpected_text(line: int, between: bytes) -> Iterator[tuple[int, Broken]]:
    if text := between.lstrip(b", \t\r\n"):
        line += between.count(b"\n", 0, len(between) - len(text))
        yield line, Broken("expected a JSON object")
