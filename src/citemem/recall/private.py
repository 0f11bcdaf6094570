"""Keeping out of prompts what was stored before a rule or a release forbade it."""

from citemem.quick_typing import Any
from citemem.recall.find import Found
from citemem.store.workspace import Workspace
from citemem.text.private import is_off_the_record, without_private
from citemem.transcript import turn_rows
from citemem.transcript.turn_rows import TURNS
from citemem.transcript.turns import obeying_rules


def is_private(ws: Workspace, found: Found, passage: str) -> bool:
    """Whether the passage breaks a rule, or is, answers or summarises a private message."""
    return obeying_rules(ws.config, passage) != passage or any(
        is_off_the_record(text) or without_private(text) != text
        for text in _users_messages(ws, found)
    )


def _users_messages(ws: Workspace, found: Found) -> list[str]:
    row = found.row
    if found.source == "turn" and row["role"] == "user":
        return [row["text"]]
    prompts: dict[str, Any] = {"session": row["session_id"] or 0, "role": "user"}
    if found.source == "turn":
        ids = turn_rows.ids_before(ws.db, row["id"], 1, **prompts)
    else:
        ids = turn_rows.ids_between(ws.db, row["first_turn"] or 0, row["last_turn"] or 0, **prompts)
    return TURNS.column(ws.db, "text", id=ids)
