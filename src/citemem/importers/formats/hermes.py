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
    text_of,
)
from citemem.importers.json_stream import Broken, parse_record
from citemem.importers.source import Record, Source
from citemem.text.labels import sender_name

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
            sender=_sender(session),
        )


def _sender(session: Record) -> str | None:
    if not (user := name_of(session.get("user_id"))):
        return None
    is_private = session.get("chat_type") in (None, "dm", "private")
    room = "" if is_private else str(session.get("chat_id") or session["chat_type"])
    return sender_name(str(session.get("source")), user, room)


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
            content = _content(row["content"])
            # The user's caption follows an attachment with no mark between them, so both are kept.
            has_caption = "[Content of " in text_of(content)
            if text := text_of(content) if has_caption else spoken(row["role"], content):
                yield Message(row["role"], text, None, first_time(row, "timestamp"), cwd=cwd)


def _content(stored: object) -> object:
    if not isinstance(stored, str) or not stored.startswith(_BLOCKS_PREFIX):
        return stored
    blocks = parse_record(stored.removeprefix(_BLOCKS_PREFIX).encode())
    if isinstance(blocks, Broken):
        raise InputError(blocks.reason)
    return blocks
