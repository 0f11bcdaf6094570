"""Following which of a conversation's messages are off the record.

A session that has had private words has a mark, which holds its state and none of the words. For
a time, a second mark holds their hashes.
"""

import json
import sys
from collections.abc import Sequence

from citemem.quick_typing import Literal, NamedTuple
from citemem.store.workspace import Workspace
from citemem.text.machine import strip_machine
from citemem.text.private import NOTICE, Reach, is_back_on_the_record, off_the_record
from citemem.transcript import turn_rows
from citemem.transcript.sessions import SESSIONS, find_session
from citemem.transcript.turn_rows import TURNS

Privacy = Reach | Literal["part", "resumes"]
"""What a user's message asks: to be off the record, to keep a part private, or to go back on."""

State = Literal["on", "unanswered", "answering", "next", "onwards"]
"""On the record; before or during the reply to private words; or off for what is still to come."""

WITHDRAWN = "withdrawn"
"""The mark that lists stored exchanges which the user has since put off the record."""
HASHES = "private-hashes."
"""How the names of the marks with hashes begin."""
HASHES_KEPT = 30 * 86_400_000_000

_TAKEN_BACK = (
    f"{NOTICE}your last message and its reply were already stored. They are now hidden "
    "from memory, and `citemem erase --matching` removes their words for good."
)
_RECENTLY = 3_600_000_000


class Standing(NamedTuple):
    """`at` is when a message was last left out, and `first_at` when the first one was.

    The rest is deleted after the time `until`. `digest` tells a repeated delivery of the last
    message, and `hashes` are those of `PrivateWords`.
    """

    state: State = "on"
    at: int = 0
    first_at: int = 0
    until: int = 0
    digest: str = ""
    hashes: Sequence[str] = ()


def privacy_of(text: str, *, has_private_part: bool) -> Privacy | None:
    if reach := off_the_record(text):
        return reach
    if has_private_part:
        return "part"
    return "resumes" if is_back_on_the_record(text) else None


def step(state: State, role: str, text: str, privacy: Privacy | None) -> tuple[State, bool]:
    """The state after a message, and whether the message may be stored."""
    if state == "on" and privacy is None:
        return "on", True
    # A host's own notice in the user's role does not end a private exchange.
    if role != "user" or (privacy is None and not strip_machine(text).strip()):
        return "answering" if state == "unanswered" and role == "assistant" else state, False
    if privacy == "resumes":
        return "on", True
    if "onwards" in (state, privacy):
        return "onwards", False
    if privacy == "next":
        return "next", False
    if state == "next" or privacy:
        return "unanswered", state != "next" and privacy == "part" and bool(text)
    return "unanswered" if state == "unanswered" else "on", True


def standing(ws: Workspace, host: str | None, session: str) -> Standing:
    name = _mark(ws, session) + (host or "")
    if not (mark := ws.db.mark(name)):
        return Standing()
    return Standing(*json.loads(mark), *json.loads(ws.db.mark(HASHES + name) or "[]"))


def save_standing(ws: Workspace, host: str | None, session: str, now: Standing) -> None:
    name = _mark(ws, session) + (host or "")
    ws.db.set_mark(name, json.dumps([now.state, now.at, now.first_at]))
    hashed = json.dumps([now.until, now.digest, now.hashes])
    ws.db.set_mark(HASHES + name, hashed if now.until > ws.now() else None)


def delete_hashes(ws: Workspace, *, only_expired: bool) -> None:
    def doomed() -> list[str]:
        limit = ws.now() if only_expired else sys.maxsize
        return [name for name, mark in ws.db.marks(HASHES).items() if json.loads(mark)[0] <= limit]

    if doomed():
        with ws.db.transaction():
            for name in doomed():
                ws.db.set_mark(name, None)


def has_had_private_words(ws: Workspace, session: str | None) -> bool:
    """Whether this session ever had any or, with none named, whether any had in the last hour."""
    marks = ws.db.marks(_mark(ws, session) if session else "private.").values()
    since = 0 if session else ws.now() - _RECENTLY
    return any(Standing(*json.loads(mark)).at >= since for mark in marks)


def private_since(ws: Workspace, host: str | None, session: str) -> int:
    """The time after which the session's replies may repeat private words. An import gives 0."""
    has_any = ws.db.mark(_mark(ws, session) + (host or ""))
    return standing(ws, host, session).first_at if has_any else sys.maxsize


def recent_prompts(ws: Workspace, host: str | None, session: str, most: int) -> list[str]:
    """The session's last prompts that are on the record. None, while any wait to be hidden."""
    if ws.db.mark(WITHDRAWN):
        return []
    match = {"session": find_session(ws.db, session, host) or 0, "role": "user", "hidden": 0}
    return TURNS.column(ws.db, "text", id=turn_rows.ids_before(ws.db, sys.maxsize, most, **match))


def withdraw_last_exchange(
    ws: Workspace, host: str | None, session: str, *, only_hash: str | None = None
) -> str:
    """List the user's last stored turn and its reply, for `documents.withdrawn` to take back.

    Gives the turn's text, which is empty if there is no such turn.
    """
    db = ws.db
    session_id = find_session(db, session, host) or 0
    last = turn_rows.ids_before(db, sys.maxsize, 1, session=session_id, role="user")
    digest = TURNS.value(db, "hash", id=last, hidden=0)
    if not digest or only_hash not in (None, digest):
        return ""
    listed = json.loads(db.mark(WITHDRAWN) or "[]")
    exchange = [session_id, last[0], SESSIONS.value(db, "last_turn", id=session_id)]
    ws.db.set_mark(WITHDRAWN, json.dumps([*listed, exchange]))
    ws.notify(_TAKEN_BACK)
    return str(TURNS.value(db, "text", id=last))


def _mark(ws: Workspace, session: str) -> str:
    # In hexadecimal, since a digest ignores letter case and sessions' names do not.
    return f"private.{ws.digest(session.encode('utf-8', 'replace').hex())}."
