"""What an agent says and runs in the middle of a turn. No hook has it, but the host's file does."""

import json
import mmap
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime

from citemem.quick_typing import Any, NamedTuple
from citemem.text.machine import strip_machine
from citemem.text.times import to_micros

Record = dict[str, Any]
Said = Iterator[tuple[str, str]]


class Step(NamedTuple):
    """The role is `assistant` for words, and `tool` for a shell command."""

    role: str
    text: str
    at: datetime


def read_steps(host: str, path: str, since: int) -> list[Step]:
    """The steps of the exchange that began at `since`.

    Words count once a tool call follows them, which leaves the final reply to the hook.
    """
    steps: list[Step] = []
    settled = 0
    for at, record in _records_since(path, since) if host in _READERS else ():
        # Hosts add kinds of records freely, so one of another shape is passed over.
        with suppress(LookupError, TypeError, AttributeError, ValueError):
            for role, text in _READERS[host](record):
                if role == "user" and (steps or settled) and strip_machine(text).strip():
                    return steps[:settled]
                if role != "user" and text.strip():
                    steps.append(Step(role, text.strip(), at))
                settled = len(steps) if role == "tool" else settled
    return steps[:settled]


def _records_since(path: str, since: int) -> list[tuple[datetime, Record]]:
    """Read from the end, as a long conversation's file has many megabytes."""
    found = []
    if not os.path.isfile(path) or not os.path.getsize(path):
        return []
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as lines:
        end = len(lines)
        while end > 0:
            start = lines.rfind(b"\n", 0, end) + 1
            line, end = lines[start:end], start - 1
            try:
                record = json.loads(line)
                at = datetime.fromisoformat(record["timestamp"]).astimezone()
            except (ValueError, LookupError, TypeError, RecursionError):
                continue
            if to_micros(at) >= since:
                found.append((at, record))
            elif record.get("type") in ("assistant", "gemini", "response_item"):
                break
    return found[::-1]


def _claude_code(record: Record) -> Said:
    message = record["message"]
    is_foreign = any(record.get(flag) for flag in ("isMeta", "isSidechain", "isApiErrorMessage"))
    if is_foreign or record["type"] not in ("user", "assistant"):
        return
    if message.get("model") != "<synthetic>":
        yield record["type"], _words(message["content"])
    for block in message["content"] if record["type"] == "assistant" else ():
        if block["type"] == "tool_use":
            yield "tool", _command(block["input"])


def _codex(record: Record) -> Said:
    item = record["payload"]
    if record["type"] != "response_item":
        return
    if item["type"] == "message" and item["role"] in ("user", "assistant"):
        yield item["role"], _words(item["content"])
    elif item["type"].endswith("_call"):
        yield "tool", _command(json.loads(item.get("arguments") or "{}"))


def _gemini(record: Record) -> Said:
    if role := {"user": "user", "gemini": "assistant"}.get(record["type"]):
        yield role, _words(record["content"])
    for call in record.get("toolCalls") or ():
        yield "tool", _command(call["args"])


def _words(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if part.get("text"))


def _command(arguments: Record) -> str:
    command = arguments.get("command") or arguments.get("cmd") or ""
    return " ".join(command) if isinstance(command, list) else str(command)


_READERS: dict[str, Callable[[Record], Said]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "gemini": _gemini,
}
