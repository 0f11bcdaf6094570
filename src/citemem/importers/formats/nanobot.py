"""nanobot's sessions: a JSON Lines file each, or together in `sessions.sqlite3`."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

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
)
from citemem.importers.json_stream import Broken, parse_record
from citemem.importers.source import Record, Source
from citemem.text.labels import sender_name

COLUMNS = {"session_key", "position", "record"}

_NOT_SAID = (
    *("_command", "_hidden_history", "_automation_turn", "_cron_turn"),
    *("_recovery_interrupted", "injected_event"),
)
_LONGEST_RECORD = 64_000_000
_AUTOMATED = ("heartbeat", "cron")
_LOCAL = (*_AUTOMATED, "cli", "sdk", "unified", "websocket")


def recognises(record: Record) -> bool:
    return record.get("_type") == "metadata"


def read(source: Source) -> Iterator[Conversation]:
    header = next((record for _, record in source.quietly().records() if recognises(record)), {})
    # Older files have the key only in their name, with `_` for `:`.
    key = name_of(header.get("key")) or source.place.stem.replace("_", ":", 1)
    yield from _conversation(source, key, source.records())


def read_database(source: Source, database: sqlite3.Connection) -> Iterator[Conversation]:
    rows = database.execute(
        "SELECT session_key, position, CAST(record AS BLOB) FROM messages"
        " ORDER BY session_key, position"
    )
    for key, group in groupby(rows, key=itemgetter(0)):
        yield from _conversation(source, str(key), _parsed(source, group))


def _parsed(source: Source, rows: Iterable[sqlite3.Row]) -> Iterator[tuple[None, Record]]:
    for key, position, data in rows:
        record = parse_record(_unpacked(data or b""))
        if isinstance(record, dict):
            yield None, record
        else:
            reason = record.reason if isinstance(record, Broken) else "expected a JSON object"
            source.report(None, f"session {key}, position {position}: {reason}")


def _unpacked(data: bytes) -> bytes:
    """The records of a chat, which nanobot compresses when it archives one."""
    try:
        return zlib.decompressobj().decompress(data, _LONGEST_RECORD) or data
    except zlib.error:
        return data


def _conversation(
    source: Source, key: str, records: Iterable[tuple[int | None, Record]]
) -> Iterator[Conversation]:
    kind, _, chat = key.partition(":")
    # A sub-agent's "user" is the agent that started it.
    if kind not in ("dream", "subagent"):
        # A saved chat does not name its sender, but a private one mostly has the sender's id.
        sender = sender_name(kind, chat.partition(":")[0]) if chat and kind not in _LOCAL else None
        messages = _messages(source, key, records)
        yield Conversation("nanobot", key, messages, kind in _AUTOMATED, sender)


def _messages(
    source: Source, key: str, records: Iterable[tuple[int | None, Record]]
) -> Iterator[Message]:
    for line, record in records:
        if "_type" in record or any(record.get(flag, False) is not False for flag in _NOT_SAID):
            continue
        with reporting(source, line, "" if line else f"session {key}"):
            role = role_of(record.get("role"))
            if role in ("user", "assistant") and (text := spoken(role, _content(record))):
                yield Message(role, text, line, first_time(record, "timestamp", local=True))
                report_if_partly_read(_content(record))


def _content(record: Record) -> object:
    """The content without the context that nanobot appended, of which it keeps a copy."""
    content, appended = record.get("content"), part(record, "_runtime_context")
    suffix, blocks = appended.get("suffix"), appended.get("blocks")
    if isinstance(content, str) and isinstance(suffix, str):
        return content.removesuffix(suffix).rstrip()
    if isinstance(content, list) and isinstance(blocks, list) and blocks:
        return content[: -len(blocks)] if content[-len(blocks) :] == blocks else content
    return content
