"""Cutting facts, turns and summaries into the entries that are indexed and ranked."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citemem.store.database import Database
from citemem.store.search import source_of
from citemem.text.terms import terms
from citemem.text.words import Span

PASSAGE = 1000
"""The most characters in an entry: about as much as the embedding model reads."""

FIRST_PLACE = 16
"""Leaves room, so that a key's neighbours are never in another group."""

ASKS, ENDS_ASKING, TELLS_TIME, CONTINUES, FIRST_PERSON = 1, 2, 4, 8, 16

TABLES = {"turn": "turns", "summary": "summaries", "fact": "facts"}

_TIME_WORDS = """yesterday today tonight tomorrow ago recently last next weekend week month year
    monday tuesday wednesday thursday friday saturday sunday january february march april june
    july august september october november december"""
_TIME_TERMS = frozenset(terms(_TIME_WORDS))


class Entry(NamedTuple):
    """A row of `entries`."""

    key: int
    serial: int
    item: int
    start: int
    stop: int
    at: int | None
    kind: str
    speaker: str = ""
    size: int = 0
    specifics: int = 0
    flags: int = 0
    novel: int = 0


SELECT_ENTRIES = f"SELECT {', '.join(Entry._fields)} FROM entries WHERE profile = :p"


def passages(text: str) -> Iterator[Span]:
    """Even pieces of at most `PASSAGE` characters, cut at the best break at hand."""
    start = 0
    while (left := len(text) - start) > PASSAGE:
        longest = min(PASSAGE, left // -(-left // PASSAGE) + PASSAGE // 5)
        low, high = start + longest // 2, start + longest
        breaks = (text.rfind(mark, low, high) + len(mark) for mark in _BREAKS)
        stop = next((place for place in breaks if place > low + 2), high)
        yield start, stop
        start = stop
    if left:
        yield start, len(text)


_BREAKS = ("\n\n", ". ", "。", "\n", " ", "，", ",")


def describe(entry: Entry, passage: str, speaker: str | None) -> tuple[Entry, list[str]]:
    """Fill in what ranking reads from an entry's text, and give its distinct terms."""
    found = list(dict.fromkeys(terms(passage)))
    flags = (
        ASKS * ("?" in passage or "？" in passage)
        | ENDS_ASKING * passage.rstrip().endswith(("?", "？"))
        | TELLS_TIME * (not _TIME_TERMS.isdisjoint(found))
        | CONTINUES * (entry.start > 0)
        | FIRST_PERSON * bool(re.search(r"\b(?:[Ii]|[Mm]y|[Ww]e|[Oo]ur)\b", passage))
    )
    # A name after a comma, or one that ends a greeting, is mostly that of the person addressed.
    specifics = re.findall(
        r"(?<=[a-z]{2} )(?<!Hey )[A-Z][a-z]+(?![a-z!,])|(?<=\ba )[A-Z]|\d+", passage
    )
    name = " ".join(terms(speaker)) if speaker else ""
    described = entry._replace(speaker=name, size=len(found), specifics=len(specifics), flags=flags)
    return described, found


def load_entries(db: Database, keys: Sequence[int]) -> dict[int, Entry]:
    rows = db.all(f"{SELECT_ENTRIES} AND key IN (:keys)", keys=list(keys))
    return dict(zip([row[0] for row in rows], map(Entry._make, rows), strict=True))


def passages_of(db: Database, entries: Sequence[Entry]) -> list[tuple[str, str | None]]:
    """Each entry's text as it stands now, and its speaker."""
    found: dict[tuple[str, int], tuple[str, str | None]] = {}
    for source, table in TABLES.items():
        if ids := list({entry.item for entry in entries if source_of(entry.key) == source}):
            speaker = "NULL" if source == "summary" else "speaker"
            ask = f"SELECT id, text, {speaker} FROM {table} WHERE profile = :p AND id IN (:ids)"
            found |= {(source, row[0]): (row[1], row[2]) for row in db.all(ask, ids=ids)}
    wholes = [found.get((source_of(entry.key), entry.item), ("", None)) for entry in entries]
    return [
        (text[entry.start : entry.stop], speaker)
        for entry, (text, speaker) in zip(entries, wholes, strict=True)
    ]
