"""Claude Code's session files. A rewound prompt is kept, as a hook would have kept it."""

from collections.abc import Iterator
from dataclasses import replace

from citemem.errors import InputError
from citemem.importers.conversation import (
    Conversation,
    Message,
    Row,
    by_session,
    first_time,
    label,
    marking_cut_off,
    name_of,
    part,
    report_if_partly_read,
    reporting,
    spoken,
    text_of,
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
_INTERRUPTED = "[Request interrupted by user"
_INTERRUPTION = Message("user", "", None)


def recognises(record: Record) -> bool:
    if label(record.get("type")) in ("user", "assistant"):
        return "role" in part(record, "message")
    return "type" in record and ("leafUuid" in record or "parentUuid" in record)


def read(source: Source) -> Iterator[Conversation]:
    for conversation in by_session(source, "claude-code", _rows):
        messages = (None if said is _INTERRUPTION else said for said in conversation.messages)
        yield replace(conversation, messages=marking_cut_off(messages))


def _rows(source: Source) -> Iterator[Row]:
    session, is_replying = source.place.stem, False
    for line, record in source.records():
        session = name_of(record.get("sessionId")) or session
        with reporting(source, line):
            role, content = _said(record)
            if is_replying and role == "user" and text_of(content).startswith(_INTERRUPTED):
                yield session, _INTERRUPTION
            if role:
                is_replying = role == "assistant" and _ends_in_words(content)
            if text := spoken(role, content):
                at, ref = first_time(record, "timestamp"), name_of(record.get("uuid"))
                cwd = name_of(record.get("cwd"))
                scripted = role == "user" and str(record.get("entrypoint")).startswith("sdk")
                yield session, Message(role, text, line, at, ref, cwd=cwd, scripted=scripted)
            report_if_partly_read(content)


def _said(record: Record) -> tuple[str, object]:
    """Who spoke and the content, which is None for bookkeeping and machine-written records."""
    if any(record.get(flag) for flag in _NOT_SAID) or not _is_human(record):
        return "", None
    # What is typed while the agent works is filed as an attachment.
    queued = part(record, "attachment")
    if queued.get("type") == "queued_command" and queued.get("commandMode") in (None, "prompt"):
        return "user", queued.get("prompt") if _is_human(queued) else None
    message, kind = part(record, "message"), label(record.get("type"))
    if kind not in ("user", "assistant", "system") and {"role", "content"} <= message.keys():
        raise InputError("the message's type must be user or assistant")
    if kind not in ("user", "assistant") or message.get("model") == "<synthetic>":
        return "", None
    if "content" not in message:
        raise InputError("the record has no `message.content`")
    return kind, message["content"]


def _ends_in_words(content: object) -> bool:
    """Words that a tool call follows were finished."""
    return bool(text_of(content[-1:] if isinstance(content, list) else content))


def _is_human(record: Record) -> bool:
    return part(record, "origin").get("kind", "human") == "human" and not record.get("isMeta")
