"""The JSON of mem0's `get_all`: an object with `results`, or the list alone."""

from collections.abc import Iterator
from datetime import timedelta

from citemem.config import check_name
from citemem.errors import InputError
from citemem.importers.conversation import first_time, name_of, reporting
from citemem.importers.notes.read import Note
from citemem.importers.source import Record, Source
from citemem.store.metadata import check_metadata
from citemem.text.private import without_private
from citemem.text.words import storable


def recognises(record: Record) -> bool:
    return any(
        isinstance(item, dict) and isinstance(item.get("memory"), str) and "id" in item
        for item in _items(record)
    )


def read(source: Source) -> Iterator[Note]:
    for line, record in source.records():
        for number, item in enumerate(_items(record), 1):
            with reporting(source, line, f"memory {number}" if "results" in record else ""):
                yield _note(item if isinstance(item, dict) else {}, source.name, line)


def _items(record: Record) -> list[object]:
    results = record.get("results")
    return results if isinstance(results, list) else [record]


def _note(item: Record, file: str, line: int) -> Note:
    if not isinstance(item.get("memory"), str):
        raise InputError("it has no `memory` text")
    text = without_private(storable(item["memory"])).strip()
    user = name_of(item.get("user_id"))
    last_day = first_time(item, "expiration_date")
    return Note(
        text,
        "user",
        "Said by the assistant" if item.get("role") == "assistant" else "",
        file,
        line,
        profile=user and check_name("profile", user),
        until=last_day and last_day + timedelta(days=1, microseconds=-1),
        metadata=check_metadata(item.get("metadata")),
    )
