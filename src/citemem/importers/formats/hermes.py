"""Hermes's `state.db`, and its session logs. Columns vary by release, so most are optional."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter

from citemem.errors import InputError
from citemem.importers.conversation import (
    Conversation,
    Message,
    first_time,
    name_of,
    part,
    report_if_partly_read,
    reporting,
    role_of,
    spoken,
    text_of,
)
from citemem.importers.json_stream import Broken, parse_record
from citemem.importers.source import Record, Source
from citemem.text.labels import sender_name

COLUMNS = {"session_id", "role", "content", "timestamp"}

_AUTOMATED = ("cron", "subagent", "tool", "webhook", "batch", "kanban")
_BLOCKS_PREFIX = "\x00json:"
_INTERRUPTED = "Operation interrupted"
LOG_NAME = re.compile(r"\d{8}_\d{6}_[0-9a-f]+\.jsonl")


def recognises(record: Record) -> bool:
    is_whole_log = {"session_id", "session_start", "messages"} <= record.keys()
    return is_whole_log or record.get("role") == "session_meta"


def read(source: Source) -> Iterator[Conversation]:
    """A log is a line for each message, or one object that lists them."""
    records = source.records()
    line, header = next(records, (1, {}))
    rows: Iterable[tuple[int, Record]] = chain([(line, header)], records)
    if isinstance(header.get("messages"), list):
        rows = ((line, row) for row in header["messages"] if isinstance(row, dict))
    session = name_of(header.get("session_id")) or source.place.stem
    index = source.object_beside("sessions.json")
    listed = (part(index, key) for key in index if part(index, key).get("session_id") == session)
    origin = part(next(listed, {}), "origin")
    platform = origin.get("platform") or header.get("platform")
    messages = _logged(source, rows, header.get("session_start"))
    sender = _sender(origin | {"source": platform})
    yield Conversation("hermes", session, messages, platform in _AUTOMATED, sender)


def _logged(source: Source, rows: Iterable[tuple[int, Record]], start: object) -> Iterator[Message]:
    gives_reasons = False
    for line, row in rows:
        gives_reasons = gives_reasons or bool(row.get("finish_reason"))
        if row.get("content") and not row.get("observed"):
            with reporting(source, line):
                yield from _message({"timestamp": start} | row, line, None, gives_reasons)


def read_database(source: Source, database: sqlite3.Connection) -> Iterator[Conversation]:
    rows = database.execute(
        "SELECT rowid AS row_number, * FROM messages WHERE role IS NOT 'tool'"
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
    gives_reasons = False
    for row in rows:
        gives_reasons = gives_reasons or bool(row.get("finish_reason"))
        is_rewound = row.get("active") == 0 and not row.get("compacted")
        if is_rewound or row.get("observed"):  # Observed: said by others in a group.
            continue
        identity = hash((row["role"], row["content"], row["timestamp"]))
        if identity in archived:
            continue
        if row.get("compacted"):
            archived.add(identity)
        with reporting(source, None, f"message {row['row_number']}"):
            yield from _message(row, None, cwd, gives_reasons)


def _message(
    row: Record, line: int | None, cwd: str | None, gives_reasons: bool
) -> Iterator[Message]:
    role = role_of(row.get("role"), ["session_meta"])
    if role not in ("user", "assistant"):
        return
    content = _content(row.get("content"))
    # The user's caption follows an attachment with no mark between them, so both are kept.
    has_caption = "[Content of " in text_of(content)
    if text := text_of(content) if has_caption else spoken(role, content):
        at = first_time(row, "timestamp", local=True)
        cut_off = role == "assistant" and _is_cut_off(row, text, gives_reasons)
        yield Message(role, text, line, at, cwd=cwd, cut_off=cut_off)
    report_if_partly_read(content)


def _is_cut_off(row: Record, text: str, gives_reasons: bool) -> bool:
    """Hermes saves what had streamed before a stop, without the reason that other replies have."""
    has_no_reason = gives_reasons and not row.get("finish_reason") and not row.get("tool_calls")
    ends_midway = text[-1].isalpha() or text.endswith(",")
    return text.startswith(_INTERRUPTED) or (has_no_reason and ends_midway)


def _content(stored: object) -> object:
    if not isinstance(stored, str) or not stored.startswith(_BLOCKS_PREFIX):
        return stored
    blocks = parse_record(stored.removeprefix(_BLOCKS_PREFIX).encode())
    if isinstance(blocks, Broken):
        raise InputError(blocks.reason)
    return blocks
