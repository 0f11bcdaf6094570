"""Plain JSON Lines: `role` and `text`, and optionally `session`, `at`, `speaker` and `ref`."""

from collections.abc import Iterator

from citemem.errors import InputError
from citemem.importers.conversation import (
    Conversation,
    Message,
    Row,
    by_session,
    first_time,
    name_of,
    refuse_if_unread,
    report_if_partly_read,
    reporting,
    role_of,
    text_of,
)
from citemem.importers.source import Record, Source


def recognises(record: Record) -> bool:
    fields = _folded(record)
    return "role" in fields and ("text" in fields or "content" in fields)


def read(source: Source) -> Iterator[Conversation]:
    return by_session(source, None, _rows)


def recognises_chat(record: Record) -> bool:
    """The same turns as a list under `messages`, as chat APIs take them."""
    messages = record.get("messages")
    return isinstance(messages, list) and any(
        isinstance(message, dict) and recognises(message) for message in messages
    )


def read_chats(source: Source) -> Iterator[Conversation]:
    for line, record in source.records():
        if not recognises_chat(record):
            source.report(line, "the record has no list of `messages`")
            continue
        messages = []
        for number, item in enumerate(record["messages"], 1):
            with reporting(source, line, f"message {number}"):
                fields = _folded(item) if isinstance(item, dict) else {}
                messages.append(_message(fields, line))
                report_if_partly_read(_content(fields))
        yield Conversation(None, _session(_folded(record)), messages)


def _rows(source: Source) -> Iterator[Row]:
    for line, record in source.records():
        with reporting(source, line):
            fields = _folded(record)
            yield _session(fields), _message(fields, line)
            report_if_partly_read(_content(fields))


def _folded(record: Record) -> Record:
    return {key.strip().lower(): value for key, value in record.items()}


def _session(fields: Record) -> str | None:
    return name_of(fields.get("session")) or name_of(fields.get("session_id"))


def _content(fields: Record) -> object:
    return fields["text"] if fields.get("text") else fields.get("content", fields.get("text"))


def _message(fields: Record, line: int) -> Message:
    role = role_of(fields.get("role"))
    content = _content(fields)
    if content is None and not fields.get("tool_calls"):
        raise InputError("the record has no `text` or `content`")
    refuse_if_unread(content)
    return Message(
        role,
        text_of(content),
        line,
        at=first_time(fields, "at", "timestamp", "created_at"),
        ref=name_of(fields.get("ref")),
        speaker=name_of(fields.get("speaker")),
    )
