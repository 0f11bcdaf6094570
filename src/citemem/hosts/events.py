"""Reading what a host sends to a hook. Turns come from its fields: transcripts are written late."""

import json
import os
from pathlib import Path

from citemem.actions.switches import project_folder
from citemem.errors import InputError
from citemem.hosts.catalog import EVENTS
from citemem.hosts.commands import command_name
from citemem.quick_typing import Any
from citemem.records import MAX_TURN_BYTES
from citemem.records.events import Event
from citemem.text.labels import check_label, sender_name
from citemem.text.machine import without_attachments

# Claude Code says when a prompt was not typed by a person.
_MACHINE_SOURCES = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")
# The events at which each host shows a hook's `systemMessage` to the person.
_SHOWS_NOTICES = {
    **dict.fromkeys(("claude-code", "codex", "gemini"), ("start", "prompt", "reply")),
    "opencode": ("prompt",),
}
_LONGEST_HEADER = 1024 * 1024


def read_event(host: str, data: bytes) -> Event | None:
    """Return the event, or None if it is not one that citemem handles."""
    fields = _fields(data)
    if host == "cursor":
        from citemem.hosts.cursor import usual_fields

        fields = usual_fields(fields)
    elif "cursor_version" in fields:
        # Cursor runs Claude Code's hooks as well as its own.
        return None
    name = _text(fields, "hook_event_name")
    if not name:
        raise InputError(f"The event has no hook_event_name. Run `citemem connect {host}` again.")
    kind = EVENTS[host].get(name)
    # A subagent's "user" is the agent that started it.
    if kind is None or fields.get("agent_id"):
        return None
    cwd = _text(fields, "cwd") if "cwd" in fields else os.getcwd()
    role, text = _message(kind, fields)
    if host in ("gemini", "opencode") and kind == "prompt":
        from citemem.hosts.expansions import as_typed

        text = as_typed(host, text, Path(cwd))
    # A large attachment must not cost the person's own words their place in memory.
    if role == "user" and len(text.encode("utf-8", "replace")) > MAX_TURN_BYTES:
        text = without_attachments(text) or text
    return Event(
        host=host,
        name=name,
        kind=kind,
        session=check_label("session", _text(fields, "session_id")),
        cwd=Path(cwd) if cwd else None,
        project=project_folder(_project(host, cwd)),
        role=role,
        text=text,
        sender=_sender(fields),
        scripted=_is_scripted(host, kind, fields),
        temporary=fields.get("temporary") is True,
        recalls=kind in ("start", "prompt") and fields.get("recall") is not False,
        read_only=fields.get("read_only") is True,
        fresh=kind == "start" or fields.get("source") == "startup",
        history=_last_compaction(fields) if host == "gemini" else _text(fields, "history"),
        fields=fields,
        transcript=_text(fields, "transcript_path"),
        steps=_steps(fields),
        shows_notices=fields.get("notices") is True or kind in _SHOWS_NOTICES.get(host, ()),
        command_prefix=command_name(host, ""),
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


def _steps(fields: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    """What a plug-in's agent said, and the commands that it ran, on the way to its reply."""
    steps = fields.get("steps") or []
    if not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
        raise InputError("The event's steps are not a list of objects. Connect the host again.")
    roles = {"said": "assistant", "ran": "tool"}
    return tuple((roles[key], _text(step, key)) for step in steps for key in roles if key in step)


def _sender(fields: dict[str, Any]) -> str | None:
    if "sender" not in fields:
        return None
    return sender_name(*(_text(fields, name) for name in ("platform", "sender", "room")))


def _is_scripted(host: str, kind: str, fields: dict[str, Any]) -> bool:
    """Whether a program sent the prompt, as with `claude -p`, an SDK or `codex exec`."""
    if kind == "prompt" and (source := fields.get("source")):
        return bool(source == "sdk")
    if host == "claude-code":
        return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
    if host == "codex" and "transcript_path" in fields:
        # Codex keeps no transcript of the prompts that its desktop app writes for itself.
        path = _text(fields, "transcript_path")
        return not path or _started_by_exec(path)
    return False


def _started_by_exec(rollout: str) -> bool:
    if not os.path.isfile(rollout):
        return False
    try:
        with open(rollout, "rb") as file:
            return bool(json.loads(file.readline(_LONGEST_HEADER))["payload"]["source"] == "exec")
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _project(host: str, cwd: str) -> str:
    """Return the project's folder. Claude Code's `cwd` follows its shell into subfolders."""
    start = os.environ.get("CLAUDE_PROJECT_DIR", "") if host == "claude-code" else ""
    return start if project_folder(start) and Path(cwd).is_relative_to(start) else cwd


def _last_compaction(fields: dict[str, Any]) -> str:
    """Gemini sends PreCompress before every request, so only its saved chat shows a real one."""
    import mmap

    path = _text(fields, "transcript_path")
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as chat:
            return str(max(chat.rfind(b"<state_snapshot>"), 0) or "")
    except (OSError, ValueError):
        return ""
