"""Keeping erased sentences from coming back with an import, under whatever session's name."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from citemem.store.table import Table
from citemem.store.workspace import Workspace
from citemem.text.sentences import sentences
from citemem.text.times import to_micros
from citemem.text.words import BLANK

ERASED = Table("erased", codes=["hash"])

_LATEST = "erased_at"


def note_erased(ws: Workspace, texts: Iterable[str]) -> None:
    """Keep a keyed hash of each text, which can recognise it but not give it back."""
    now = ws.now()
    ws.db.many(
        "INSERT INTO erased (profile, hash, at) VALUES (:p, :hash, :at) "
        "ON CONFLICT (profile, hash) DO UPDATE SET at = excluded.at",
        [{"hash": digest, "at": now} for digest in {ws.digest(text) for text in texts}],
    )
    ws.db.set_mark(_LATEST, now)


def without_erased(ws: Workspace, texts: Sequence[tuple[str, datetime | None]]) -> list[str]:
    """Blank what was said before it was erased. Saying it again later does bring it back."""
    latest = ws.db.mark(_LATEST)
    if latest is None:
        return [text for text, _ in texts]
    return [
        text if at and to_micros(at) > int(latest) else _blanked(ws, text, at) for text, at in texts
    ]


def _blanked(ws: Workspace, text: str, at: datetime | None) -> str:
    spans = [(0, len(text)), *sentences(text)]
    digests = [ws.digest(text[start:end]) for start, end in spans]
    rows = ERASED.rows(ws.db, ["hash", "at"], hash=digests)
    gone = {digest for digest, erased in rows if at is None or to_micros(at) <= erased}
    if not gone:
        return text
    letters = list(text)
    for (start, end), digest in zip(spans, digests, strict=True):
        if digest in gone:
            letters[start:end] = BLANK * (end - start)
    return "".join(letters)
