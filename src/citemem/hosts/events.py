"""Reading what a host sends to a hook. Turns come from its fields: transcripts are written late."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from citemem.errors import InputError
from citemem.hosts.catalog import EVENTS
from citemem.hosts.switch import project_folder
from citemem.transcript.sessions import check_label

# Claude Code says when a prompt was not typed by a person.
_MACHINE_SOURCES = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")


class Event(NamedTuple):
    """`kind` is start, prompt, reply, end or tool. `name` is the host's own word for it."""

    host: str
    name: str
    kind: str
    session: str
    cwd: Path | None
    project: Path | None
    role: str
    text: str
    scripted: bool
    read_only: bool
    fresh: bool
    history: str
    fields: dict[str, Any]


def read_event(host: str, data: bytes) -> Event | None:
    """None for an event that is no concern of ours."""
    fields = _fields(data)
    name = _text(fields, "hook_event_name")
    if not name:
        raise InputError(f"The event has no hook_event_name. Run `citemem connect {host}` again.")
    kind = EVENTS[host].get(name)
    # A subagent's "user" is the agent that started it.
    if kind is None or fields.get("agent_id"):
        return None
    cwd = _text(fields, "cwd") if "cwd" in fields else os.getcwd()
    role, text = _message(kind, fields)
    return Event(
        host=host,
        name=name,
        kind=kind,
        session=check_label("session", _text(fields, "session_id")),
        cwd=Path(cwd) if cwd else None,
        project=project_folder(_project(host, cwd)),
        role=role,
        text=text,
        scripted=kind == "prompt" and fields.get("source") == "sdk",
        read_only=fields.get("read_only") is True,
        fresh=kind == "start" or fields.get("source") == "startup",
        history=_last_compaction(fields) if host == "gemini" else _text(fields, "history"),
        fields=fields,
    )


def _fields(data: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(data.decode(json.detect_encoding(data), "replace"))
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise InputError("A hook reads one JSON object on standard input, and this was not one.")
    return fields


def _text(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    if not isinstance(value, str | None):
        raise InputError(f"The event's {name} is not text. Check the host's version in the docs.")
    return value or ""


def _message(kind: str, fields: dict[str, Any]) -> tuple[str, str]:
    if kind == "prompt":
        role = "system" if fields.get("source") in _MACHINE_SOURCES else "user"
        return role, _text(fields, "prompt")
    reply = _text(fields, "last_assistant_message") or _text(fields, "prompt_response")
    # Gemini's stand-in for a turn that ended without words.
    return "assistant", reply if kind == "reply" and reply != "[no response text]" else ""


def _project(host: str, cwd: str) -> str:
    """Claude Code's `cwd` follows its shell into subfolders."""
    start = os.environ.get("CLAUDE_PROJECT_DIR", "") if host == "claude-code" else ""
    return start if project_folder(start) and Path(cwd).is_relative_to(start) else cwd


def _last_compaction(fields: dict[str, Any]) -> str:
    """Gemini sends PreCompress before every request, so only its saved chat shows a real one."""
    import mmap

    path = _text(fields, "transcript_path")
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as chat:
            return str(max(chat.rfind(b"<state_snapshot>"), 0) or "")
    except (OSError, ValueError):
        return ""
