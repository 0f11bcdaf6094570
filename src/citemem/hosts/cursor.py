"""Cursor's hooks, whose fields have names of their own."""

import os
import re

from citemem.quick_typing import Any


def usual_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Return an event's fields under the names that other hosts use."""
    roots = fields.get("workspace_roots")
    root = roots[0] if isinstance(roots, list) and roots else ""
    if os.name == "nt" and isinstance(root, str):
        root = re.sub(r"^/(?=\w:)", "", root)
    return fields | {
        "session_id": fields.get("conversation_id") or fields.get("session_id"),
        # A hook runs in Cursor's own folder, which says nothing of the project.
        "cwd": root,
        "last_assistant_message": fields.get("text"),
    }


def cursor_output(usual: dict[str, Any]) -> dict[str, Any]:
    """Reword a hook's output. Cursor shows the person a message only if the prompt is stopped."""
    if "decision" in usual:
        return {"continue": False, "user_message": usual["reason"]}
    if specific := usual.get("hookSpecificOutput"):
        goes_on = {"continue": True} if specific["hookEventName"] == "beforeSubmitPrompt" else {}
        return goes_on | {"additional_context": specific["additionalContext"]}
    return {}
