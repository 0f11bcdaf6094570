"""Turns that met a locked store, kept in the profile's folder until it can be written again."""

import json
import os
import time
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from citemem.errors import FrozenError, InputError, StoreError
from citemem.store import keys, projects
from citemem.store.files import write_atomically
from citemem.store.log import set_frozen
from citemem.store.workspace import Workspace
from citemem.text.times import to_micros
from citemem.transcript.sessions import Session, open_session
from citemem.transcript.turns import Incoming, append, clean, turn_hash

FOLDER = ".spool"

_REF = "held-"
# How far a host's own time for a message may lie from the time of its hook.
_SAME_MOMENT = 30_000_000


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


def keep(profile_folder: Path, held: Held) -> None:
    """Put a turn by, without its secrets. A file each, so that writers need no lock."""
    redacted = held._replace(text=clean(Incoming(held.role, held.text)).text)
    data = json.dumps(redacted._asdict(), ensure_ascii=False).encode("utf-8", "replace")
    name = f"{time.time_ns():020}-{os.getpid()}.turn"
    write_atomically(profile_folder / FOLDER / name, keys.seal(profile_folder, data))


def waiting(profile_folder: Path) -> list[Path]:
    """Oldest first."""
    try:
        names = os.listdir(profile_folder / FOLDER)
    except OSError:
        return []
    return [profile_folder / FOLDER / name for name in sorted(names) if name.endswith(".turn")]


def drain(ws: Workspace, *, limit: int | None = None, repair: bool = False) -> int:
    """Store the turns that were put by, and count them. They wait out a freeze, unless `repair`."""
    files = waiting(ws.folder)[:limit]
    if not files:
        return 0
    try:
        with ws.writing(repair=repair):
            stored = [file for file in files if _take(ws, file)]
    except FrozenError:
        return 0
    for file in stored:
        file.unlink(missing_ok=True)
    return len(stored)


def _take(ws: Workspace, file: Path) -> bool:
    try:
        held = Held(**json.loads(keys.unseal(ws.folder, file.read_bytes())))
        _store(ws, held, _REF + file.stem)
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
    message = clean(Incoming(held.role, held.text, at, ref, scripted=held.scripted))
    project = projects.register(ws.db, projects.locate(held.folder)) if held.folder else None
    session = Session(held.session, held.host, project, held.persona)
    session_id, automated = open_session(ws.db, session)
    digest = turn_hash(ws, message)
    # A drain may have died before it deleted the file, or an import may have brought the turn.
    is_there = ws.db.one(
        "SELECT 1 FROM turns WHERE profile = :p AND session = :session AND (ref = :ref OR "
        "(hash = :hash AND role = :role AND recorded > :at AND ABS(at - :at) < :near "
        "AND COALESCE(ref, '') NOT LIKE :held))",
        session=session_id,
        ref=ref,
        hash=digest,
        role=message.role,
        at=to_micros(at),
        near=_SAME_MOMENT,
        held=_REF + "%",
    )
    if not is_there:
        append(ws, session_id, session._replace(automated=automated), [(message, digest)])
