"""Gemini CLI's saved chats, and the checkpoints that `/chat save` writes."""

import re
from collections.abc import Iterable, Iterator

from citemem.importers.conversation import (
    Conversation,
    Message,
    first_time,
    label,
    marking_cut_off,
    name_of,
    part,
    refuse_if_unread,
    report_if_partly_read,
    reporting,
    role_of,
    spoken,
    text_of,
)
from citemem.importers.source import Record, Source

_NOTICES = ("info", "error", "warning")
# The CLI files a shell command's output and a compaction's summary as the user's, and may answer
# them itself.
_NOT_SAID = {
    "user": re.compile(
        r"(?s)\s*+(?:I ran the following shell command:\s+```|System: Please continue\.$"
        r"|Here is (?:the|a summary of changes in the) user's editor context"
        r"|(?:.*\n)?(?:```xml\s+)?<state_snapshot>)"
    ),
    "assistant": re.compile(r"Got it\. Thanks for the (?:additional )?context!$"),
}


def recognises(record: Record) -> bool:
    return "sessionId" in record and "projectHash" in record


def read(source: Source) -> Iterator[Conversation]:
    """A chat is one object, or a header line and then a line for each message."""
    header: Record = {}
    cwd = source.text_beside("../.project_root")
    # A message is written again, under the same id, each time it grows.
    messages: dict[str, Message | None] = {}
    for line, record in source.records():
        if recognises(record) and not header:
            header = record
        listed = record.get("messages") or part(record, "$set").get("messages")
        for item in _objects(listed, record):
            with reporting(source, line):
                if item.get("type") == "info" and item.get("content") == "Request cancelled.":
                    messages[f"#{len(messages)}"] = None
                elif message := _message(item, line, cwd):
                    messages[message.ref or f"#{len(messages)}"] = message
                    report_if_partly_read(_content(item))
    if header.get("kind") != "subagent":
        session = name_of(header.get("sessionId")) or source.place.stem
        yield Conversation("gemini", session, marking_cut_off(messages.values()))


def recognises_checkpoint(record: Record) -> bool:
    first = next(iter(_objects(record.get("history"), record)), {})
    return first.get("role") in ("user", "model") and isinstance(first.get("parts"), list)


def read_checkpoint(source: Source) -> Iterator[Conversation]:
    """A checkpoint is a list of messages, alone or under `history`. It has no id and no times."""
    cwd = source.text_beside(".project_root")
    messages = []
    for line, record in source.records():
        for item in _objects(record.get("history"), record):
            with reporting(source, line):
                if message := _message(item, line, cwd):
                    messages.append(message)
                    report_if_partly_read(_content(item))
    yield Conversation("gemini", None, messages)


def _objects(listed: object, otherwise: Record) -> Iterable[Record]:
    items = listed if isinstance(listed, list) else [otherwise]
    return (item for item in items if isinstance(item, dict))


def _content(item: Record) -> object:
    # `content` has the files that the prompt named spliced in; `displayContent` is as typed.
    return item.get("displayContent") or item.get("content") or item.get("parts")


def _message(item: Record, line: int, cwd: str | None) -> Message | None:
    # Files come as further parts, so the parts are joined before they are cut off.
    content = _content(item)
    if not content:
        return None
    kind = label(item.get("type") or item.get("role"))
    role = "assistant" if kind == "gemini" else role_of(kind, _NOTICES)
    if role not in _NOT_SAID:
        return None
    refuse_if_unread(content)
    whole = text_of(content)
    if _NOT_SAID[role].match(whole) or not (text := spoken(role, whole)):
        return None
    at, ref = first_time(item, "timestamp"), name_of(item.get("id"))
    return Message(role, text, line, at, ref, cwd=cwd)
