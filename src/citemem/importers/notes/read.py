"""Reading a memory file into notes, and a history file into logged entries."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from citemem.errors import InputError, LimitError
from citemem.importers.conversation import first_time, reporting
from citemem.importers.notes.layout import PROJECT_FOLDER
from citemem.importers.notes.markdown import (
    Entry,
    entries,
    one_line,
    split_front_matter,
    without_comments,
)
from citemem.importers.notes.placeholders import is_placeholder
from citemem.importers.source import Source
from citemem.records import MAX_FACT_CHARS, MAX_TURN_BYTES
from citemem.text.dates.stamps import read_time
from citemem.text.decoding import decode
from citemem.text.machine import strip_injected
from citemem.text.private import without_private
from citemem.text.sentences import sentences
from citemem.text.words import storable

MAX_FACTS_FILE_BYTES = 1_000_000
MAX_LOG_BYTES = 32_000_000

_ABOUT_THE_USER = re.compile(r"(?i)\b(?:user|about me|personal|preferences)\b|用户")
_SEPARATOR = re.compile(r"(?m)^[ \t]*§[ \t]*$")
_INDEX_LINE = re.compile(r"(?:[^:\[]{1,80}: )?\[([^\]]*)\]\(([^():]{1,200}\.md)\)[\s—–:-]*(.*)")
_STAMP = re.compile(r"(?m)^\[(\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?)[^\]\n]{0,40}\]")
_DREAMT = re.compile(r"(?ms)^## (?:Light|REM|Deep) Sleep\b.*?(?=^## |\Z)")


@dataclass(frozen=True)
class Note:
    """One thing that another agent remembered."""

    text: str
    target: str
    heading: str
    file: str
    line: int
    project: str | None = None


@dataclass(frozen=True)
class Logged:
    text: str
    at: datetime | None
    line: int


def read_text(source: Source, limit: int) -> str:
    with source.open() as stream:
        data = stream.read(limit + 1)
    if len(data) > limit:
        raise LimitError(f"The file is past the limit of {limit // 1_000_000} MB. Split it.")
    text = decode(data)[0]
    if "\x00" in text:
        raise InputError("The file is not text. Check that it is the right one.")
    text = storable(strip_injected(text.replace("\r\n", "\n").replace("\r", "\n")))
    return without_private(text)


def read_notes(source: Source, text: str, places: Collection[PurePosixPath]) -> Iterator[Note]:
    front, body = split_front_matter(text.replace("\N{NO-BREAK SPACE}", " "))
    for entry in _entries(source.place, without_comments(body), front):
        if index := _INDEX_LINE.fullmatch(entry.text):
            if source.place.parent / index[2] in places:
                continue
            entry = Entry(index[3] or index[1], entry.line, entry.heading)
        target = _target(source.place, front, entry)
        for piece in _within_limit(entry.text):
            yield Note(piece, target, entry.heading, source.name, entry.line)


def _entries(place: PurePosixPath, body: str, front: dict[str, str]) -> Iterator[Entry]:
    has_structure = re.search(r"(?m)^(?:#+|[-*+]|\d+\.) ", body)
    if "type" in front and not has_structure:
        yield from _whole([body if body.strip() else front.get("description", "")])
    elif _SEPARATOR.search(body) or (place.parent.name == "memories" and not has_structure):
        yield from _whole(_SEPARATOR.split(body))
    else:
        yield from entries(body, notes_as_headings=_is_groks(place, body))


def _whole(pieces: list[str]) -> Iterator[Entry]:
    """Entries that the file itself marks off are kept whole, however many lines they span."""
    line = 1
    for piece in pieces:
        if not is_placeholder(text := one_line(piece)):
            yield Entry(text, line + piece.count("\n", 0, len(piece) - len(piece.lstrip())))
        line += piece.count("\n")


def _is_groks(place: PurePosixPath, body: str) -> bool:
    return bool(
        {".grok", ".rightnow"} & set(place.parts)
        or PROJECT_FOLDER.fullmatch(place.parent.name)
        or re.match(r"\s*# Global Memory", body)
    )


def _target(place: PurePosixPath, front: dict[str, str], entry: Entry) -> str:
    name = place.stem.lower()
    if name in ("user", "soul"):
        return name
    about_the_user = _ABOUT_THE_USER.search(entry.heading) or re.match(
        r"(?i)(?:the )?user\b", entry.text
    )
    return "user" if front.get("type") == "user" or about_the_user else "memory"


def _within_limit(text: str) -> list[str]:
    if len(text) <= MAX_FACT_CHARS:
        return [text]
    return [text[start:end] for start, end in sentences(text)]


def read_log(source: Source, text: str) -> Iterator[Logged]:
    """A day's or a session's notes are one entry; HISTORY.md has one for each time stamp."""
    body = _DREAMT.sub("", without_comments(split_front_matter(text)[1]))
    day = re.match(r"\d{4}-\d\d-\d\d", source.place.name)
    stamp, line = day and day[0], 1
    for index, piece in enumerate(_STAMP.split(body)):
        if index % 2:
            stamp = piece
            continue
        if _is_summary(piece):
            with reporting(source, line):
                yield _logged(piece, read_time(stamp, local=True), line)
        line += piece.count("\n")


def read_history(source: Source) -> Iterator[Logged]:
    for line, record in source.records():
        with reporting(source, line):
            content = record.get("content")
            if not isinstance(content, str):
                raise InputError("the record has no `content` text")
            if _is_summary(content):
                yield _logged(content, first_time(record, "timestamp", local=True), line)


def _is_summary(text: str) -> bool:
    """`[RAW]` marks a dump of messages, left where nanobot's model failed to write a summary."""
    body = "\n".join(line for line in text.splitlines() if not line.startswith("#")).strip()
    return bool(body) and body != "(nothing)" and not body.startswith("[RAW]")


def _logged(text: str, at: datetime | None, line: int) -> Logged:
    if len(text) > MAX_TURN_BYTES:
        raise LimitError("the entry is past the limit of 1 MB")
    return Logged(text.strip(), at, line)
