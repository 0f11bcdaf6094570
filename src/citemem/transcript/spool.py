"""Turns that met a locked store, kept in the profile's folder until it can be written again."""

import itertools
import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from citemem import system
from citemem.config import Config
from citemem.errors import FrozenError, InputError, StoreError
from citemem.quick_typing import NamedTuple
from citemem.store import keys, projects
from citemem.store.files import write_atomically
from citemem.store.log import set_frozen
from citemem.store.profile_folders import profile_in
from citemem.store.workspace import Workspace
from citemem.text.machine import strip_machine
from citemem.text.times import to_micros
from citemem.transcript import off_record, turn_rows
from citemem.transcript.off_record import Privacy, Standing
from citemem.transcript.sessions import Session, open_session
from citemem.transcript.turn_rows import TURNS
from citemem.transcript.turns import Incoming, admit, append, clean, obeying_rules, turn_hash

FOLDER = ".spool"

_REF = "held-"
# How far a host's own time for a message may lie from the time of its hook.
_SAME_MOMENT = 30_000_000
_MOST_LOOKED_AT = 100
_kept = itertools.count()


class Held(NamedTuple):
    """A turn. `freezes` marks the doctor token, whose own text is not kept."""

    host: str | None
    session: str
    role: str
    text: str
    at: str
    folder: str | None = None
    persona: str | None = None
    freezes: bool = False
    scripted: bool = False
    privacy: Privacy | None = None
    digest: str | None = None
    """The hash from before anything was blanked, by which an import knows it."""
    hashes: Sequence[str] = ()
    """Those of its private words."""


def keep(profile_folder: Path, held: Held, ws: Workspace | None = None) -> None:
    """Save a turn for later, without what may not be stored.

    Each gets its own file, so no lock is needed.

    Pass the workspace if it could be opened: it knows whether the session is off the record.
    """
    from citemem.transcript.private_words import PrivateWords

    config = ws.config if ws else Config(profile_folder.parents[1], profile_in(profile_folder))
    message = clean(Incoming(held.role, held.text))
    before = _standing(profile_folder, held, ws)
    is_kept = off_record.step(before.state, message.role, message.text, message.privacy)[1]
    own = PrivateWords(config, held.session)
    own.add(message.private_words(is_kept=is_kept))
    held = held._replace(hashes=sorted(own.hashes))
    if is_kept:
        digest = turn_hash(ws, message) if ws else None
        earlier = PrivateWords(config, held.session, before.hashes)
        text = obeying_rules(config, earlier.without_echoes(message.role, message.text))
        held = held._replace(text=text, privacy=message.privacy, digest=digest)
    else:
        # An empty turn is spooled too, so that storing them later goes through the same states.
        is_users = message.role == "user" and strip_machine(message.text).strip()
        held = held._replace(text="", privacy=message.privacy or ("this" if is_users else None))
    data = json.dumps(held._asdict(), ensure_ascii=False).encode("utf-8", "replace")
    # The clock of Windows can give two turns the same time.
    name = f"{time.time_ns():020}-{os.getpid()}-{next(_kept):09}.turn"
    write_atomically(profile_folder / FOLDER / name, keys.seal(profile_folder, data))


def _standing(profile_folder: Path, held: Held, ws: Workspace | None) -> Standing:
    """Where the turn's session stands, after what is stored and what waits here."""
    now = Standing()
    with suppress(StoreError):
        now = off_record.standing(ws, held.host, held.session) if ws else now
    for file in waiting(profile_folder)[-_MOST_LOOKED_AT:]:
        with suppress(OSError, ValueError, TypeError, StoreError):
            earlier = _read(profile_folder, file)
            if (earlier.host, earlier.session) == (held.host, held.session):
                state = off_record.step(now.state, earlier.role, earlier.text, earlier.privacy)[0]
                now = now._replace(state=state, hashes=[*now.hashes, *earlier.hashes])
    return now


def _read(profile_folder: Path, file: Path) -> Held:
    return Held(**json.loads(keys.unseal(profile_folder, file.read_bytes())))


def waiting(profile_folder: Path) -> list[Path]:
    """Oldest first."""
    try:
        names = os.listdir(profile_folder / FOLDER)
    except OSError:
        return []
    return [profile_folder / FOLDER / name for name in sorted(names) if name.endswith(".turn")]


def drain(ws: Workspace, *, limit: int | None = None, repair: bool = False) -> int:
    """Store the spooled turns and count them.

    During a freeze they wait, unless this is a `repair`.
    """
    files = waiting(ws.folder)[:limit]
    if not files:
        return 0
    try:
        with ws.writing(repair=repair):
            stored = [file for file in files if _take(ws, file)]
    except FrozenError:
        return 0
    for file in stored:
        system.remove_file(file)
    return len(stored)


def _take(ws: Workspace, file: Path) -> bool:
    try:
        _store(ws, _read(ws.folder, file), _REF + file.stem)
    except FileNotFoundError:
        return False  # Another process has stored it.
    except (ValueError, TypeError, InputError):
        aside = file.replace(file.with_suffix(".unreadable"))
        ws.notify(
            f"A turn that was put by cannot be read. It is now {aside}: look, then delete it."
        )
        return False
    except OSError as error:
        raise StoreError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from None
    return True


def _store(ws: Workspace, held: Held, ref: str) -> None:
    if held.freezes:
        set_frozen(ws, True, "doctor token")
        return
    at = datetime.fromisoformat(held.at)
    message = clean(Incoming(held.role, held.text, at, ref, None, held.scripted, held.privacy))
    project = projects.register(ws.db, projects.locate(held.folder)) if held.folder else None
    session = Session(held.session, held.host, project, held.persona)
    admitted = admit(ws, session, message, held.hashes)
    if not admitted or not admitted.text:
        return
    session_id, automated = open_session(ws.db, session)
    digest = held.digest or turn_hash(ws, message)
    # A drain may have died before it deleted the file, or an import may have brought the turn.
    is_there = TURNS.exists(ws.db, session=session_id, ref=ref) or turn_rows.has_copy(
        ws.db, session_id, message.role, digest, to_micros(at), within=_SAME_MOMENT, not_ref=_REF
    )
    if not is_there:
        append(ws, session_id, session._replace(automated=automated), [(admitted, digest)])
