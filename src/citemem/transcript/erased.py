"""Keeping erased sentences from coming back with an import, under whatever session's name."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from citemem.store.database import Database
from citemem.store.table import Table
from citemem.store.workspace import Workspace
from citemem.text.times import to_micros
from citemem.text.words import BLANK

ERASED = Table("erased", codes=["hash"])

_LATEST = "erased_at"
_OTHER_KEYS = "erased_keys"
"""The mark that lists the hash keys of the other computers whose erasures have come here."""


def note_erased(ws: Workspace, texts: Iterable[str]) -> None:
    """Keep a keyed hash of each text, which can recognise it but not give it back."""
    now = ws.now()
    _add_hashes(ws.db, {ws.digest(text): now for text in texts})
    ws.db.set_mark(_LATEST, max(now, last_erasure(ws.db)))


def add_foreign_hashes(db: Database, key: str, hashes: Mapping[str, int]) -> None:
    """Keep the hashes that another computer made under its own key, each with its time."""
    known = (db.mark(_OTHER_KEYS) or "").split()
    db.set_mark(_OTHER_KEYS, " ".join(sorted({*known, bytes.fromhex(key).hex()})))
    _add_hashes(db, hashes)


def _add_hashes(db: Database, hashes: Mapping[str, int]) -> None:
    db.many(
        "INSERT INTO erased (profile, hash, at) VALUES (:p, :hash, :at) "
        "ON CONFLICT (profile, hash) DO UPDATE SET at = excluded.at WHERE excluded.at > erased.at",
        [{"hash": digest, "at": at} for digest, at in hashes.items()],
    )
    db.set_mark(_LATEST, max([last_erasure(db), *hashes.values()]))


def last_erasure(db: Database) -> int:
    """When words were last erased, or 0."""
    return int(db.mark(_LATEST) or 0)


def without_erased(ws: Workspace, texts: Sequence[tuple[str, datetime | None]]) -> list[str]:
    """Blank what was said before it was erased. Saying it again later does bring it back."""
    if not (latest := last_erasure(ws.db)):
        return [text for text, _ in texts]
    return [text if at and to_micros(at) > latest else _blanked(ws, text, at) for text, at in texts]


def _blanked(ws: Workspace, text: str, at: datetime | None) -> str:
    # Few profiles have erased anything, and the others' hooks are spared this import.
    from citemem.text.sentences import sentences

    keys = [None, *map(bytes.fromhex, (ws.db.mark(_OTHER_KEYS) or "").split())]
    spans = [(span, key) for span in [(0, len(text)), *sentences(text)] for key in keys]
    digests = [ws.digest(text[start:end], key) for (start, end), key in spans]
    rows = ERASED.rows(ws.db, ["hash", "at"], hash=digests)
    gone = {digest for digest, erased in rows if at is None or to_micros(at) <= erased}
    if not gone:
        return text
    letters = list(text)
    for ((start, end), _), digest in zip(spans, digests, strict=True):
        if digest in gone:
            letters[start:end] = BLANK * (end - start)
    return "".join(letters)
