"""Codex's rollout files, with or without the `payload` envelope."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from citemem.errors import InputError
from citemem.importers.conversation import (
    Conversation,
    Message,
    first_time,
    label,
    marking_cut_off,
    name_of,
    part,
    report_if_partly_read,
    reporting,
    role_of,
    spoken,
)
from citemem.importers.source import Record, Source

_EVENT_ROLES = {"user_message": "user", "agent_message": "assistant"}
_IMAGE_FRAME = re.compile(r"</?image\b[^<>]{0,500}>")


def recognises(record: Record) -> bool:
    if "payload" in record:
        return record.get("type") in ("session_meta", "response_item", "event_msg", "turn_context")
    return {"id", "timestamp", "instructions"} <= record.keys() or "record_type" in record


def read(source: Source) -> Iterator[Conversation]:
    meta = _meta(source)
    origin = meta.get("source")
    if isinstance(origin, dict) and "subagent" in origin:
        return  # Its "user" is the parent agent.
    # The file's name ends with the same id.
    session = name_of(meta.get("id")) or source.place.stem[-36:]
    cwd = name_of(meta.get("cwd"))
    messages = (
        replace(said, cwd=cwd, scripted=origin == "exec" and said.role == "user")
        for said in marking_cut_off(_once_each(source))
    )
    yield Conversation("codex", session, messages)


def _meta(source: Source) -> Record:
    for _, record in islice(source.quietly().records(), 5):
        if record.get("type") == "session_meta":
            return part(record, "payload")
        if "instructions" in record:
            return record
    return {}


def _once_each(source: Source) -> Iterator[Message | None]:
    """Give each message once, though it may be logged as both an event and an item."""
    unpaired: dict[str, tuple[bool, str]] = {}
    for is_event, message in _messages(source):
        if message is None:
            yield None
            continue
        words = "".join(message.text.split())
        if unpaired.pop(message.role, None) != (not is_event, words):
            unpaired[message.role] = (is_event, words)
            yield message


def _messages(source: Source) -> Iterator[tuple[bool, Message | None]]:
    """None stands for the user's stopping a turn whose last act was to write."""
    is_replying = False
    for line, record in source.records():
        kind = label(record.get("type"))
        is_event = kind == "event_msg"
        body = part(record, "payload") if is_event or kind == "response_item" else record
        if body.get("type") == "turn_aborted" and is_replying:
            yield True, None
        if str(body.get("type")).endswith("_call"):
            is_replying = False
        with reporting(source, line):
            role, content = _said(body, is_event)
            if role not in ("user", "assistant") or body.get("kind") not in (None, "plain"):
                continue
            text = spoken(role, content)
            if text := _IMAGE_FRAME.sub("", text).strip() if role == "user" else text:
                is_replying = role == "assistant"
                yield is_event, Message(role, text, line, first_time(record, "timestamp"))
            report_if_partly_read(content)


def _said(body: Record, is_event: bool) -> tuple[str | None, object]:
    """Who spoke and the content. A record that is no message has no role."""
    if is_event:
        return _EVENT_ROLES.get(label(body.get("type"))), body.get("message")
    if {"role", "content"} <= part(body, "payload").keys():
        raise InputError("the message's type must be response_item")
    is_message = "role" in body or label(body.get("type")) == "message"
    return role_of(body.get("role")) if is_message else None, body.get("content")
