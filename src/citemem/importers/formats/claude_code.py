"""Claude Code's session files. A rewound prompt is kept, as a hook would have kept it."""

from collections.abc import Iterator

from citemem.errors import InputError
from citemem.importers.conversation import (
    Conversation,
    Message,
    Row,
    by_session,
    first_time,
    name_of,
    part,
    reporting,
    spoken,
)
from citemem.importers.source import Record, Source

_NOT_SAID = (
    "isMeta",
    "isSidechain",
    "isCompactSummary",
    "isVisibleInTranscriptOnly",
    "isApiErrorMessage",
    "toolUseResult",
)


def recognises(record: Record) -> bool:
    if record.get("type") in ("user", "assistant"):
        return "role" in part(record, "message")
    return "type" in record and ("leafUuid" in record or "parentUuid" in record)


def read(source: Source) -> Iterator[Conversation]:
    return by_session(source, "claude-code", _rows)


def _rows(source: Source) -> Iterator[Row]:
    session = source.place.stem
    for line, record in source.records():
        session = name_of(record.get("sessionId")) or session
        with reporting(source, line):
            role, content = _said(record)
            if text := spoken(role, content):
                at, ref = first_time(record, "timestamp"), name_of(record.get("uuid"))
                cwd = name_of(record.get("cwd"))
                scripted = role == "user" and str(record.get("entrypoint")).startswith("sdk")
                yield session, Message(role, text, line, at, ref, cwd=cwd, scripted=scripted)


def _said(record: Record) -> tuple[str, object]:
    """Who spoke and the content, which is None for bookkeeping and machine-written records."""
    if any(record.get(flag) for flag in _NOT_SAID) or not _is_human(record):
        return "", None
    # What is typed while the agent works is filed as an attachment.
    queued = part(record, "attachment")
    if queued.get("type") == "queued_command" and queued.get("commandMode") in (None, "prompt"):
        return "user", queued.get("prompt") if _is_human(queued) else None
    message = part(record, "message")
    if record.get("type") not in ("user", "assistant") or message.get("model") == "<synthetic>":
        return "", None
    if "content" not in message:
        raise InputError("the record has no `message.content`")
    return record["type"], message["content"]


def _is_human(record: Record) -> bool:
    return part(record, "origin").get("kind", "human") == "human" and not record.get("isMeta")
