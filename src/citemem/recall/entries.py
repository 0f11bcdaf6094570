"""The `entries` and `speakers` tables: the passages of memory that are indexed and ranked."""

import re
import sys
from collections.abc import Iterator, Sequence

from citemem.ledger.facts import FACTS
from citemem.quick_typing import Any, NamedTuple
from citemem.store.database import Database
from citemem.store.search import SOURCE_BITS, first_key, source_of
from citemem.store.table import Table
from citemem.text.headings import with_heading
from citemem.text.terms import index_terms, terms
from citemem.text.words import BLANK, Span
from citemem.transcript.summaries import SUMMARIES
from citemem.transcript.turn_rows import TURNS

PASSAGE = 1000
"""The most characters in an entry: about as much as the embedding model reads."""

FIRST_PLACE = 16
"""Leaves room, so that a key's neighbours are never in another group."""

ASKS, ENDS_ASKING, TELLS_TIME, CONTINUES, FIRST_PERSON = 1, 2, 4, 8, 16

ENTRIES = Table("entries", copies=["speaker"], codes=["kind"])
SPEAKERS = Table("speakers", copies=["term"])

_SOURCE_TABLES = {"turn": TURNS, "summary": SUMMARIES, "fact": FACTS}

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


_SELECT = f"SELECT {', '.join(Entry._fields)} FROM entries WHERE profile = :p"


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
    found = list(dict.fromkeys(index_terms(passage)))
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
    rows = db.all(f"{_SELECT} AND key IN (:keys)", keys=list(keys))
    return dict(zip([row[0] for row in rows], map(Entry._make, rows), strict=True))


def keys_of_items(db: Database, source: str, ids: list[int]) -> list[int]:
    """The keys of all the entries of these turns, summaries or facts."""
    low = first_key(source)
    return db.column(
        "SELECT key FROM entries WHERE profile = :p AND key >= :low AND key < :high "
        "AND item IN (:ids)",
        low=low,
        high=low + (1 << SOURCE_BITS),
        ids=ids,
    )


def passages_of(db: Database, entries: Sequence[Entry]) -> list[tuple[str, str | None]]:
    """Each entry's text as it stands now, and its speaker. A fact comes with its headings."""
    found: dict[tuple[str, int], tuple[str, str | None, str]] = {}
    for source, table in _SOURCE_TABLES.items():
        if ids := list({entry.item for entry in entries if source_of(entry.key) == source}):
            speaker = "NULL" if source == "summary" else "speaker"
            topic = "topic" if source == "fact" else "''"
            rows = table.rows(db, ["id", "text", speaker, topic], id=ids)
            found |= {(source, row[0]): (row[1], row[2], row[3]) for row in rows}
    wholes = [found.get((source_of(entry.key), entry.item), ("", None, "")) for entry in entries]
    return [
        (text and with_heading(topic, text[entry.start : entry.stop]), speaker)
        for entry, (text, speaker, topic) in zip(entries, wholes, strict=True)
    ]


def entries_after(db: Database, serial: int = -1, limit: int = sys.maxsize) -> list[Entry]:
    """The next entries in the order of indexing."""
    ask = f"{_SELECT} AND serial > :after ORDER BY serial LIMIT :limit"
    return [Entry._make(row) for row in db.all(ask, after=serial, limit=limit)]


def entries_erasure_may_touch(db: Database) -> list[Entry]:
    """Those of all facts and summaries, and of the turns that have been blanked."""
    rows = db.all(
        f"{_SELECT} AND (key >= :others OR item IN (SELECT id FROM turns WHERE "
        "profile = :p AND (text = '' OR text LIKE :blank OR speaker LIKE :blank)))",
        others=first_key("summary"),
        blank=f"%{BLANK}%",
    )
    return [Entry._make(row) for row in rows]


def last_key(db: Database, source: str, group: int) -> int | None:
    """The highest key of a session, a summary or a fact."""
    ask = "SELECT MAX(key) FROM entries WHERE profile = :p AND key >= :low AND key < :high"
    found: int | None = db.value(
        ask, low=first_key(source, group), high=first_key(source, group + 1)
    )
    return found


def keys_between(db: Database, start: int, end: int, most: int) -> list[int]:
    """The earliest entries of a period."""
    ask = "SELECT key FROM entries WHERE profile = :p AND at >= :start AND at < :end"
    return db.column(f"{ask} ORDER BY at LIMIT :most", start=start, end=end, most=most)


def keys_passing(
    db: Database,
    *,
    sessions: list[int] | None,
    since: int | None,
    until: int | None,
    project: str | None,
) -> frozenset[int] | None:
    """The keys that pass every filter, or None if none is given."""
    tests = []
    if since is not None:
        tests.append("at >= :since")
    if until is not None:
        tests.append("at < :until")
    if project is not None:
        own = "SELECT id FROM {} WHERE profile = :p AND project = :project"
        tests.append(_by_source(*(own.format(table.name) for table in _SOURCE_TABLES.values())))
    if sessions is not None:
        tests.append(_by_source(*_IN_SESSIONS))
    if not tests:
        return None
    ask = f"SELECT key FROM entries WHERE profile = :p AND {' AND '.join(tests)}"
    return frozenset(db.column(ask, since=since, until=until, project=project, sessions=sessions))


# A fact belongs to the sessions that it cites.
_IN_SESSIONS = (
    "SELECT id FROM turns WHERE profile = :p AND session IN (:sessions)",
    "SELECT id FROM summaries WHERE profile = :p AND session IN (:sessions)",
    "SELECT o.fact FROM turns t JOIN evidence e ON e.profile = t.profile AND e.turn = t.id "
    "JOIN ops o ON o.profile = e.profile AND o.id = e.op "
    "WHERE t.profile = :p AND t.session IN (:sessions)",
)


def _by_source(*selections: str) -> str:
    tests = (
        f"key >> {SOURCE_BITS} = {number} AND item IN ({ids})"
        for number, ids in enumerate(selections)
    )
    return f"({' OR '.join(tests)})"


def add_entries(db: Database, entries: Sequence[Entry]) -> None:
    db.insert("entries", *(entry._asdict() for entry in entries))
    _add_speakers(db, {entry.speaker for entry in entries})


def remove_entries(db: Database, /, **match: Any) -> int:
    """Gives how many went. Their speakers stay known until `recount_speakers`."""
    return ENTRIES.delete(db, **match)


def recount_speakers(db: Database) -> None:
    SPEAKERS.delete(db)
    _add_speakers(db, ENTRIES.distinct(db, "speaker"))


def _add_speakers(db: Database, names: set[str]) -> None:
    db.many(
        "INSERT INTO speakers (profile, term) VALUES (:p, :term) ON CONFLICT DO NOTHING",
        [{"term": term} for name in names for term in name.split()],
    )
