"""Keeping out of prompts what was stored before a rule or a release forbade it."""

from citemem.recall.find import Found
from citemem.store.workspace import Workspace
from citemem.text.private import is_off_the_record, without_private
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
    ask = "SELECT text FROM turns WHERE profile = :p AND session = :session AND role = 'user' AND "
    session = row["session_id"] or 0
    if found.source == "turn":
        return ws.db.column(
            f"{ask} id < :id ORDER BY id DESC LIMIT 1", session=session, id=row["id"]
        )
    first, last = row["first_turn"] or 0, row["last_turn"] or 0
    return ws.db.column(
        f"{ask} id BETWEEN :first AND :last", session=session, first=first, last=last
    )
