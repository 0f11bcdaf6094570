"""Hermes's `state.db`. Its columns vary by release, so all but a few are optional."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from citemem.errors import InputError
from citemem.importers.conversation import (
    Conversation,
    Message,
    first_time,
    name_of,
    reporting,
    spoken,
)
from citemem.importers.json_stream import Broken, parse_record
from citemem.importers.source import Record, Source

COLUMNS = {"session_id", "role", "content", "timestamp"}

_AUTOMATED = ("cron", "subagent", "tool", "webhook", "batch", "kanban")
_BLOCKS_PREFIX = "\x00json:"


def read_database(source: Source, database: sqlite3.Connection) -> Iterator[Conversation]:
    rows = database.execute(
        "SELECT rowid AS row_number, * FROM messages WHERE role IN ('user', 'assistant')"
        " ORDER BY session_id, rowid"
    )
    for key, group in groupby(rows, key=itemgetter("session_id")):
        found = database.execute("SELECT * FROM sessions WHERE id = ?", (key,)).fetchone()
        session = dict(found or {})
        is_delegated = "_delegate_from" in str(session.get("model_config"))
        yield Conversation(
            "hermes",
            str(key),
            _messages(source, map(dict, group), name_of(session.get("cwd"))),
            automated=is_delegated or session.get("source") in _AUTOMATED,
        )


def _messages(source: Source, rows: Iterable[Record], cwd: str | None) -> Iterator[Message]:
    # Compaction archives a session's rows, then writes the ones it keeps again.
    archived: set[int] = set()
    for row in rows:
        is_rewound = row.get("active") == 0 and not row.get("compacted")
        if is_rewound or row.get("observed"):  # Observed: said by others in a group.
            continue
        identity = hash((row["role"], row["content"], row["timestamp"]))
        if identity in archived:
            continue
        if row.get("compacted"):
            archived.add(identity)
        with reporting(source, None, f"message {row['row_number']}"):
            if text := spoken(row["role"], _content(row["content"])):
                yield Message(row["role"], text, None, first_time(row, "timestamp"), cwd=cwd)


def _content(stored: object) -> object:
    if not isinstance(stored, str) or not stored.startswith(_BLOCKS_PREFIX):
        return stored
    blocks = parse_record(stored.removeprefix(_BLOCKS_PREFIX).encode())
    if isinstance(blocks, Broken):
        raise InputError(blocks.reason)
    return blocks
