"""Telling a save from an editor's stale buffer, whose missing lines are no deletions.

Files carry no revision, so this goes by evidence, and with none a missing line was deleted.
"""

from collections.abc import Iterator
from datetime import timedelta
from itertools import takewhile

from citemem.documents.contents import Contents
from citemem.documents.markdown import BOM, heading_of, lines_of
from citemem.ledger.changes import list_changes
from citemem.records import Change
from citemem.store.workspace import Workspace

_RECENT = timedelta(hours=1)
_MOST_CHANGES = 50
_PEOPLE = ("user", "file")


def opened_at(
    ws: Workspace, contents: Contents, path: str, text: str, seq: int, last_read: int | None
) -> int:
    """The change whose contents a saved text started from, of a file last written at `seq`.

    `last_read` is given if no program has read the file since it showed that change.
    """
    saved = _lines(text)
    contents.move_to(seq)
    latest = _lines(contents.text(path))
    if last_read is not None:
        contents.move_to(min(last_read, seq))
        old = _lines(contents.text(path))
        # Appending to a file takes no reading, and misses nothing.
        is_behind = latest - old - saved or (old - latest) & saved
        return contents.seq if is_behind and _grew_from(old, saved) else seq
    fits: list[tuple[int, int]] = []
    missed = []
    for change, old in _earlier(ws, contents, path):
        added, removed = latest - old, old - latest
        if change.cause.startswith("edit ") or added & saved:
            break
        missed.append(change)
        # Deleting a line leaves its heading, and nobody types back several changes exactly.
        unasked = all(each.actor not in _PEOPLE for each in missed)
        told = (unasked and any(map(heading_of, added))) or (len(missed) > 1 and bool(removed))
        if told and removed <= saved and _grew_from(old, saved):
            fits.append((len(old ^ saved), contents.seq))
    return min(fits)[1] if fits else seq


def _earlier(ws: Workspace, contents: Contents, path: str) -> Iterator[tuple[Change, set[str]]]:
    """The recent changes to a file, newest first, each with the lines that it found there."""
    changes = list_changes(ws.db, before=contents.seq + 1, limit=_MOST_CHANGES, latest=True)
    newer, since = contents.text(path), ws.clock() - _RECENT
    for change in takewhile(lambda change: change.at > since, reversed(changes)):
        if path in contents.move_to(change.seq - 1) and contents.text(path) != newer:
            newer = contents.text(path)
            yield change, _lines(newer)


def _grew_from(old: set[str], saved: set[str]) -> bool:
    """An editor saves a buffer only once it has changed, and a file typed afresh shares little."""
    return old != saved and 2 * len(old & saved) >= len(old)


def _lines(text: str) -> set[str]:
    return {line.strip() for line in lines_of(text.removeprefix(BOM))} - {""}
