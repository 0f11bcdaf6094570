"""OpenClaw's session logs: a `session` line, and then a line for each message or event."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from citemem.importers.conversation import (
    Conversation,
    Message,
    first_time,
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
from citemem.text.labels import sender_name

# The gateway puts these before the person's words.
_METADATA = re.compile(
    r"(?ms)^([^\n]{1,80}) \(untrusted[^()\n]{0,100}\):\r?\n```json\r?\n(.{0,100000}?)^```[ \t]*"
)
_EVENT = re.compile(r"(?m)^(?:System(?: \(untrusted\))?: .*|\[(?:media attached|message_id)\b.*\])")
_ENVELOPE = re.compile(
    r"\[(?:[A-Z][^\[\]\n]{0,200} )?\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\[\]\n]{0,40}\] ?"
)
# In a group, what others said comes before this line, and the speaker's name ends the message.
_CURRENT = "[Current message - respond to this]"
_FROM = re.compile(r"\n\[from: ([^\[\]\n]{1,200})\]\s*$")
_ENVELOPE_ID = re.compile(r"\[[A-Z][^\[\]\n]{0,200} id:(\d+) ")
_DIRECTIVE = re.compile(r"\[\[ ?(?:reply_to|audio_as_voice)[^\[\]]{0,100}\]\]")
_NOT_TALK = ("toolresult", "custom", "hookmessage")
_SILENT = ("HEARTBEAT_OK", "NO_REPLY")
_LOCAL_SENDER = re.compile(r"openclaw-|gateway-client$|webchat|cli$")


def recognises(record: Record) -> bool:
    return record.get("type") == "session" and {"id", "timestamp"} <= record.keys()


def read(source: Source) -> Iterator[Conversation]:
    first = (record for _, record in islice(source.quietly().records(), 200))
    header = next(filter(recognises, first), {})
    session = name_of(header.get("id")) or source.place.stem
    key, listed = _listed(source, session)
    if ":subagent:" in key:
        return  # Its "user" is the parent agent.
    platform = name_of(part(listed, "origin").get("provider") or listed.get("lastChannel"))
    # A chat runs in the agent's own workspace, which is no project.
    cwd = name_of(header.get("cwd"))
    cwd = None if re.search(r"(?i)claw|[/\\]workspace[^/\\]*$", cwd or "") else cwd
    by_sender: dict[str | None, list[Message]] = defaultdict(list)
    sender = None
    for line, record in source.records():
        message = part(record, "message")
        origin = part(message, "provenance").get("kind")
        if "content" not in message or origin not in (None, "external_user"):
            continue
        with reporting(source, line):
            if (role := role_of(message.get("role"), _NOT_TALK)) not in ("user", "assistant"):
                continue
            refuse_if_unread(message["content"])
            text = text_of(message["content"])
            if role == "user":
                sender = _sender(text, platform or "openclaw")
            if text := _own_words(text) if role == "user" else _reply(text):
                at, ref = first_time(record, "timestamp"), name_of(record.get("id"))
                cut_off = message.get("stopReason") == "aborted"
                said = Message(role, text, line, at, ref, cwd=cwd, cut_off=cut_off)
                by_sender[sender].append(said)
            report_if_partly_read(message["content"])
    for sender, messages in by_sender.items():
        yield Conversation("openclaw", session, messages, ":cron:" in key, sender)


def _listed(source: Source, session: str) -> tuple[str, Record]:
    """The session's key and entry in the index beside it."""
    index = source.object_beside("sessions.json")
    keys = (key for key in index if part(index, key).get("sessionId") == session)
    key = next(keys, "")
    return key, part(index, key)


def _sender(text: str, platform: str) -> str | None:
    about: Record = {}
    for label, block in _METADATA.findall(text):
        with suppress(ValueError, RecursionError):
            if label in ("Conversation info", "Sender") and isinstance(
                found := json.loads(block), dict
            ):
                about = found | about
    user = name_of(about.get("sender_id") or about.get("id") or about.get("label"))
    if not user and (named := _FROM.search(text) or _ENVELOPE_ID.match(text)):
        user = named[1]
    return None if not user or _LOCAL_SENDER.match(user) else sender_name(platform, user)


def _own_words(text: str) -> str:
    text = _FROM.sub("", text.rpartition(_CURRENT)[2])
    text = _EVENT.sub("", _METADATA.sub("", text)).strip()
    envelope = _ENVELOPE.match(text)
    return spoken("user", text[envelope.end() if envelope else 0 :])


def _reply(text: str) -> str:
    text = _DIRECTIVE.sub("", text).strip()
    return "" if text in _SILENT else text
