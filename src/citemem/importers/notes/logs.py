"""Reading another agent's history files into entries, which become summaries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from citemem.errors import InputError, LimitError
from citemem.importers.conversation import first_time, reporting
from citemem.importers.notes.dialects import without_dreaming
from citemem.importers.notes.markdown import split_front_matter, without_comments
from citemem.importers.notes.text import DAMAGED
from citemem.importers.source import Source
from citemem.records import MAX_TURN_BYTES
from citemem.text.dates.stamps import read_time

_STAMP = re.compile(r"(?m)^\[(\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?)[^\]\n]{0,40}\]")


@dataclass(frozen=True)
class Logged:
    text: str
    at: datetime | None
    line: int


def read_log(source: Source, text: str) -> Iterator[Logged]:
    """A day's or a session's notes are one entry; HISTORY.md has one for each time stamp."""
    body = without_comments(without_dreaming(split_front_matter(text)[1]))
    day = re.match(r"\d{4}-\d\d-\d\d", source.place.name)
    stamp, line = day and day[0], 1
    for index, piece in enumerate(_STAMP.split(body)):
        if index % 2:
            stamp = piece
            continue
        whole_lines = "\n".join(each for each in piece.split("\n") if DAMAGED not in each)
        if _is_summary(whole_lines):
            with reporting(source, line):
                yield _logged(whole_lines, read_time(stamp, local=True), line)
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
