"""What a change did to the files, or would do."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from citemem.documents.alignment import changed_lines, differences
from citemem.documents.contents import contents_of
from citemem.documents.markdown import BOM
from citemem.documents.sync import changing
from citemem.ledger.draft import Draft
from citemem.records import Change
from citemem.store.workspace import Workspace

_CONTEXT = 2


class _RolledBack(Exception):
    """Raised only to leave a transaction without committing it."""


def diff_of(ws: Workspace, change: Change) -> str:
    """A unified diff of the files. It is empty if the change altered none, as a level does."""
    with contents_of(ws) as contents:
        diff = "".join(unified(*versions) for versions in contents.step(change.seq))
        # The change may be a draft's, which is about to be rolled back.
        contents.move_to(change.seq - 1)
        contents.forget_renders()
    return diff


def preview(ws: Workspace, write: Callable[[Draft], object]) -> str:
    """The diff of what `write` would do. Nothing of it is kept."""
    diff = ""
    with suppress(_RolledBack), changing(ws, "user", "preview", repair=True) as draft:
        write(draft)
        diff = diff_of(ws, draft.change) if draft.change else ""
        raise _RolledBack
    return diff


def unified(path: str, before: str | None, after: str | None) -> str:
    before, after = ((text or "").removeprefix(BOM) for text in (before, after))
    offset, old, new = changed_lines(before, after, _CONTEXT)
    above = before.count("\n", 0, offset)
    lines = []
    for hunk in _hunks(differences(old, new)):
        start = max(0, hunk[0][0].start - _CONTEXT)
        stop = min(len(old), hunk[-1][0].stop + _CONTEXT)
        new_start = start + hunk[0][1].start - hunk[0][0].start
        new_stop = stop + hunk[-1][1].stop - hunk[-1][0].stop
        extents = _extent(above + start, above + stop), _extent(above + new_start, above + new_stop)
        lines.append("@@ -{} +{} @@\n".format(*extents))
        for gone, come in hunk:
            lines += [" " + line for line in old[start : gone.start]]
            lines += ["-" + old[i] for i in gone] + ["+" + new[j] for j in come]
            start = gone.stop
        lines += [" " + line for line in old[start:stop]]
    if not lines:
        return ""
    names = [f"a/{path}" if before else "/dev/null", f"b/{path}" if after else "/dev/null"]
    ended = (line if line.endswith("\n") else line + "\n" for line in lines)
    return f"--- {names[0]}\n+++ {names[1]}\n{''.join(ended)}"


def _extent(start: int, stop: int) -> str:
    return f"{start + (stop > start)},{stop - start}"


def _hunks(stretches: list[tuple[range, range]]) -> Iterator[list[tuple[range, range]]]:
    """Differences, grouped where their context would touch."""
    hunk: list[tuple[range, range]] = []
    for stretch in stretches:
        if hunk and stretch[0].start - hunk[-1][0].stop > 2 * _CONTEXT:
            yield hunk
            hunk = []
        hunk.append(stretch)
    if hunk:
        yield hunk
