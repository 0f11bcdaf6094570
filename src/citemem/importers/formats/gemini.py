"""Gemini CLI's saved chats: one object, or a header line and then a line for each message."""

from collections.abc import Iterator

from citemem.importers.conversation import (
    Conversation,
    Message,
    first_time,
    name_of,
    part,
    reporting,
    spoken,
)
from citemem.importers.source import Record, Source

_ROLES = {"user": "user", "gemini": "assistant"}


def recognises(record: Record) -> bool:
    return "sessionId" in record and "projectHash" in record


def read(source: Source) -> Iterator[Conversation]:
    header: Record = {}
    # A message is written again, under the same id, each time it grows.
    messages: dict[str, Message] = {}
    for line, record in source.records():
        if recognises(record) and not header:
            header = record
        listed = record.get("messages") or part(record, "$set").get("messages")
        for item in listed if isinstance(listed, list) else [record]:
            with reporting(source, line):
                if isinstance(item, dict) and (message := _message(item, line)):
                    messages[message.ref or str(len(messages))] = message
    if header.get("kind") != "subagent":
        session = name_of(header.get("sessionId")) or source.place.stem
        yield Conversation("gemini", session, messages.values())


def _message(item: Record, line: int) -> Message | None:
    role = _ROLES.get(str(item.get("type")))
    # `content` has the files that the prompt named spliced in; `displayContent` is as typed.
    if role and (text := spoken(role, item.get("displayContent") or item.get("content"))):
        return Message(role, text, line, first_time(item, "timestamp"), name_of(item.get("id")))
    return None
