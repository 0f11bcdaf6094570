"""Recording turns, and reading them back."""

import sys
from collections.abc import Sequence
from datetime import datetime, timedelta

from citemem import records
from citemem.config import Config
from citemem.errors import InputError, LimitError
from citemem.quick_typing import NamedTuple
from citemem.records import MAX_TURN_BYTES, ROLES
from citemem.store.database import Database, Row
from citemem.store.workspace import Workspace
from citemem.text.labels import check_label
from citemem.text.machine import strip_injected, strip_machine
from citemem.text.private import NOTICE, private_parts, without_private
from citemem.text.secrets import REDACTED, redact
from citemem.text.times import maybe_from_micros, to_micros
from citemem.text.words import count_tokens, storable
from citemem.transcript import off_record, turn_rows
from citemem.transcript.doctor_token import freeze_on_token, without_tokens
from citemem.transcript.erased import without_erased
from citemem.transcript.off_record import Privacy, privacy_of
from citemem.transcript.sessions import Session, note_new_turns, open_session, session_ids
from citemem.transcript.turn_rows import TURNS

_LEFT_OUT = f"{NOTICE}this message and its reply are not stored."
_REPLY_LEFT_OUT = (
    f"{NOTICE}the reply to this message is not stored, as it may repeat private words."
)
_STILL_OFF = f'{NOTICE}this conversation is not stored until you say "back on the record".'


class Incoming(NamedTuple):
    """A message on its way in. `scripted` marks a prompt that a program sent.

    `clean` sets `privacy`, and holds in `private` what it took out of a user's message for that.
    `digest` is the hash from before anything was blanked, by which an import knows the message.
    """

    role: str
    text: str
    at: datetime | None = None
    ref: str | None = None
    speaker: str | None = None
    scripted: bool = False
    privacy: Privacy | None = None
    private: str = ""
    digest: str | None = None

    def private_words(self, *, is_kept: bool) -> str:
        """What the user said in it that is not stored."""
        left_out = strip_machine(self.text) if self.role == "user" and not is_kept else ""
        return f"{self.private}\n{left_out}".strip()


def clean(message: Incoming) -> Incoming:
    """Check a message, and take out private words, secrets and the memory that we injected."""
    role = message.role.strip().lower() if isinstance(message.role, str) else message.role
    if role not in ROLES:
        raise InputError(f"{message.role!r} is not a role. Use one of {', '.join(ROLES)}.")
    if not isinstance(message.text, str):
        raise InputError(f"A turn's text is a {type(message.text).__name__}. Pass a string.")
    text = message.text
    if len(text) > MAX_TURN_BYTES or len(text.encode("utf-8", "replace")) > MAX_TURN_BYTES:
        raise LimitError("The turn is over the limit of 1 MB. Split it into several turns.")
    if message.at is not None:
        to_micros(message.at)
    ref = message.ref
    whole = without_tokens(strip_injected(storable(text)))
    text, privacy = without_private(whole), message.privacy
    if role == "user" and privacy is None:
        privacy = privacy_of(text, has_private_part=text != whole)
    private = private_parts(whole) if role == "user" and text != whole else ""
    if privacy in ("this", "onwards"):
        private += f"\n{strip_machine(text)}"
    if privacy not in (None, "part", "resumes") or (text != whole and text.strip() == REDACTED):
        text = ""
    return Incoming(
        role,
        redact(text),
        message.at,
        None if ref is None else check_label("ref", str(ref) if isinstance(ref, int) else ref),
        check_label("speaker", message.speaker) if message.speaker else None,
        message.scripted,
        privacy,
        private,
        message.digest,
    )


def turn_hash(ws: Workspace, message: Incoming) -> str:
    """Hosts wrap the same words differently in a hook and in a saved transcript."""
    if message.digest:
        return message.digest
    own = strip_machine(message.text) if message.role == "user" else ""
    return ws.digest(own if own.strip() else message.text)


def record(
    ws: Workspace,
    session: str,
    role: str,
    text: str,
    *,
    speaker: str | None = None,
    at: datetime | None = None,
    ref: str | None = None,
    host: str | None = None,
    automated: bool = False,
    scripted: bool = False,
) -> "records.Turn":
    """Append a turn. One whose ref the session already has is returned as it stands.

    One that is off the record is not stored, and comes back with the id 0 and no text.
    """
    message = Incoming(role, text, ws.clock() if at is None else at, ref, speaker, scripted)
    turn_id, message = store(ws, Session(session, host, ws.project, ws.persona, automated), message)
    left_out = records.Turn(
        0, session, message.role, "", message.at, message.ref, host=host or None
    )
    return turns_by_id(ws.db, [turn_id]).get(turn_id, left_out)


def store(ws: Workspace, where: Session, raw: Incoming) -> tuple[int, Incoming]:
    """Do what `record` does, and give only the turn's id and the clean message."""
    message = clean(raw)
    if message.role == "user":
        freeze_on_token(ws, raw.text)
    with ws.writing():
        session_id, automated = open_session(ws.db, where)
        if not (admitted := admit(ws, where, message)):
            return 0, message
        if message.ref is not None and (
            known := TURNS.value(ws.db, "id", session=session_id, ref=message.ref)
        ):
            return known, message
        hashed = [(admitted, turn_hash(ws, message))]
        return append(ws, session_id, where._replace(automated=automated), hashed), message


def admit(
    ws: Workspace, session: Session, message: Incoming, hashes: Sequence[str] = ()
) -> Incoming | None:
    """What may be stored of a clean message. Notes the state in the caller's transaction.

    A spooled message comes with the `hashes` of its private words.
    """
    before = off_record.standing(ws, session.host, session.name)
    if before.state == "on" and not (message.privacy or before.digest or before.hashes):
        return message
    from citemem.transcript.private_words import PROMPTS_BEFORE, PrivateWords

    words = PrivateWords(ws.config, session.name, [*before.hashes, *hashes])
    state, is_kept = off_record.step(before.state, message.role, message.text, message.privacy)
    after = before._replace(state=state)
    if not is_kept or message.privacy == "part":
        now = ws.now()
        until = now + off_record.HASHES_KEPT
        after = after._replace(at=now, first_at=before.first_at or now, until=until)
    if message.role == "user":
        digest = message.text and words.digest(message.text)
        if digest and digest == before.digest:
            return None
        after = after._replace(digest="" if is_kept else digest)
        withdraws = message.privacy == "previous" and before.state == "on"
        if withdraws and (
            text := off_record.withdraw_last_exchange(ws, session.host, session.name)
        ):
            words.add(text)
        else:
            _tell_what_is_left_out(ws, state, is_kept=is_kept)
            words.add(message.private_words(is_kept=is_kept))
        if not is_kept or message.privacy == "part":
            earlier = off_record.recent_prompts(ws, session.host, session.name, PROMPTS_BEFORE)
            words.release(*earlier)
        if is_kept:
            words.release(message.text)
    if words.hashes != set(before.hashes):
        after = after._replace(hashes=sorted(words.hashes))
    if after != before:
        off_record.save_standing(ws, session.host, session.name, after)
    if not is_kept:
        return None
    return message._replace(text=words.without_echoes(message.role, message.text))


def _tell_what_is_left_out(ws: Workspace, state: off_record.State, *, is_kept: bool) -> None:
    if not is_kept:
        ws.notify(_STILL_OFF if state == "onwards" else _LEFT_OUT)
    elif state == "unanswered":
        ws.notify(_REPLY_LEFT_OUT)


def obeying_rules(config: Config, text: str) -> str:
    """The text without the sentences that the user's rules say never to store."""
    rules = config["rules.never_store"], config["rules.patterns"]
    if not any(rules):
        return text
    from citemem.text.rules import without_forbidden

    return without_forbidden(text, *rules)


def append(
    ws: Workspace, session_id: int, session: Session, messages: Sequence[tuple[Incoming, str]]
) -> int:
    """Write clean, hashed messages inside the caller's transaction. Gives the first one's id."""
    first, now = ws.db.next_id("turn", len(messages)), ws.now()
    times = [None if message.at is None else to_micros(message.at) for message, _ in messages]
    texts = without_erased(ws, [(message.text, message.at) for message, _ in messages])
    rows = [
        {
            "id": first + index,
            "session": session_id,
            "role": message.role,
            "speaker": message.speaker,
            "ref": message.ref,
            "at": times[index],
            "utc_offset": _offset_seconds(message.at),
            "recorded": now,
            "project": session.project,
            "persona": session.persona,
            "dream": "waiting" if message.role == "user" and not session.automated else None,
            "scripted": int(message.scripted),
            "hash": digest,
            "text": obeying_rules(ws.config, texts[index]),
        }
        for index, (message, digest) in enumerate(messages)
    ]
    turn_rows.add_rows(ws.db, rows)
    dated = [time for time in times if time is not None]
    tokens = sum(count_tokens(message.text) for message, _ in messages)
    note_new_turns(ws.db, session_id, first + len(messages) - 1, tokens, dated)
    return first


def _offset_seconds(at: datetime | None) -> int:
    """Kept so that "yesterday" is read by the speaker's own calendar."""
    return int(((at and at.utcoffset()) or timedelta()).total_seconds())


def turn_from(row: Row) -> "records.Turn":
    """From a row of `turns` that has its `session_name` and `host`."""
    return records.Turn(
        row["id"],
        row["session_name"],
        row["role"],
        row["text"],
        maybe_from_micros(row["at"], row["utc_offset"]),
        row["ref"],
        row["speaker"],
        row["host"] or None,
        row["project"],
        row["persona"],
    )


def list_turns(
    db: Database, session: str | None = None, *, after: int = 0, limit: int = sys.maxsize
) -> "list[records.Turn]":
    """Turns in the order they were stored, from one session's name or from all."""
    match = {} if session is None else {"session": session_ids(db, session)}
    return [turn_from(row) for row in turn_rows.rows_after(db, after, limit, **match)]


def turns_by_id(db: Database, ids: Sequence[int]) -> "dict[int, records.Turn]":
    return {row["id"]: turn_from(row) for row in turn_rows.with_sessions(db, id=list(ids))}


def turn_before(db: Database, turn_id: int) -> "records.Turn | None":
    """What a turn answers: the message before it, passing over tools and the system."""
    return next(iter(turns_before(db, turn_id, 1, ["user", "assistant"])), None)


def turns_before(db: Database, turn_id: int, most: int, roles: list[str]) -> "list[records.Turn]":
    """The last `most` turns of these roles that came before a turn in its session, in order."""
    session = TURNS.value(db, "session", id=turn_id) or 0
    ids = turn_rows.ids_before(db, turn_id, most, session=session, role=roles)
    return [turn for _, turn in sorted(turns_by_id(db, ids).items())]
