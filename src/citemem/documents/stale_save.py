"""Merging a saved text with the changes that were made since its editor opened the file."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from citemem.documents import erased_lines
from citemem.documents.contents import Contents, contents_of
from citemem.documents.markdown import is_blank
from citemem.documents.merging import Key, key_of, merge, parse_against
from citemem.documents.version_line import Origin
from citemem.documents.withheld import Screened, screen
from citemem.ledger.facts import first_changes
from citemem.store.log import select_changes
from citemem.store.workspace import Workspace

EDITS_TRACED = 20
"""How many of the latest edits a save is compared with. Lines from older ones count as unseen."""


class Merged(NamedTuple):
    """What a file should hold after a save, and what the person who saved should be told."""

    blocks: list[str]
    screened: Screened
    notices: list[str]


def merge_save(
    ws: Workspace,
    path: str,
    text: str,
    origin: Origin | None,
    *,
    own_edits: Collection[int] = (),
    may_delete: bool = True,
    screening: bool = True,
) -> Merged:
    """Apply to the present file what was done to `text` since the version at `origin`.

    `own_edits` are changes that are known to have been saved from the same text. With no origin
    and without `may_delete`, no fact is forgotten. Without `screening`,
    lines that may not enter memory stay among the blocks.
    """
    with contents_of(ws) as contents:
        present, latest = _blocks(contents, path), contents.seq
        erased_since = ws.epoch != (origin.epoch if origin else 0)
        past = Contents(ws.db, mark_erased=True) if erased_since else contents
        past.move_to(origin.seq if origin else latest)
        opened = _blocks(past, path)
        typed = parse_against(text, opened)
        screened = screen(typed, {*opened, *present}) if screening else Screened(typed, (), [])
        typed = screened.blocks
        saved = erased_lines.masked(ws, typed, opened, present) if erased_since else typed
        start = origin.seq if origin else _earliest_start(ws, path, typed)
        base = _with_own_edits(ws, past, path, start, saved, own_edits)
        contents.move_to(latest)
    if erased_since and origin:
        saved = erased_lines.without_rewordings(ws, base, saved)
    notices = [] if saved == typed else [erased_lines.notice(path)]
    saved = [block for block in saved if not erased_lines.is_mask(block)]
    if origin is None:
        seen = {key for key in map(key_of, base) if may_delete or not key[0]}
        ended = {key for key in seen.difference(map(key_of, present)) if key[0]}
        base = _seen_part(present, seen.union(map(key_of, saved)))
        merged = _merged(base, [block for block in saved if key_of(block) not in ended], present)
    else:
        merged = _merged(base, saved, present)
    if _said(merged) != _said(saved) and may_delete:
        how = "from an older copy" if origin else "without its `<!-- citemem version` line"
        notices.append(
            f"{path} was saved {how}, so your edit was merged with the changes that it lacked. "
            "Reload the file before you edit it again."
        )
    return Merged(merged, screened, notices)


def _merged(base: list[str], saved: list[str], present: list[str]) -> list[str]:
    return saved if base == present else merge(base, saved, present)


def _blocks(contents: Contents, path: str) -> list[str]:
    return [piece.text for piece in contents.pieces(path)]


def _said(blocks: Sequence[str]) -> set[str]:
    return {text for says_something, text in map(key_of, blocks) if says_something}


def _earliest_start(ws: Workspace, path: str, saved: Sequence[str]) -> int:
    """The earliest change that a text with no version line can be from, by its newest fact."""
    first = first_changes(ws.db, path, list(map(ws.digest, _said(saved))))
    return max((seq for seq, cause in first if not cause.startswith("edit ")), default=0)


def _with_own_edits(
    ws: Workspace,
    contents: Contents,
    path: str,
    start: int,
    saved: Sequence[str],
    known: Collection[int],
) -> list[str]:
    """The blocks at `start`, with the edits that were saved since from this same buffer.

    An editor that does not reload keeps its old version line. A line that an earlier save
    brought in shows that this one continues it.
    """
    contents.move_to(start)
    base, said = _blocks(contents, path), _said(saved)
    edits = select_changes(
        ws.db, after=start, limit=EDITS_TRACED, latest=True, cause=f"edit {path}"
    )
    for seq in (edit.seq for edit in edits):
        contents.move_to(seq - 1)
        before = _blocks(contents, path)
        contents.move_to(seq)
        after = _blocks(contents, path)
        if seq in known or (_said(after) - _said(before) - _said(base)) & said:
            base = _merged(before, after, base)
    return base


def _seen_part(present: Sequence[str], seen: set[Key]) -> list[str]:
    """The blocks that were seen, each with the blank lines above it."""
    part, is_seen = [], True
    for block in reversed(present):
        if not is_blank(block):
            is_seen = key_of(block) in seen
        if is_seen:
            part.append(block)
    return part[::-1]
