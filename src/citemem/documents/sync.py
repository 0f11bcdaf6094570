"""How every change is made: take in hand edits, commit, and bring the files up to date."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from citemem.documents import disk, paths
from citemem.documents.disk import Home
from citemem.documents.withdrawn import take_back_withdrawn
from citemem.errors import BusyError, InputError, StoreError
from citemem.quick_typing import TYPE_CHECKING, Any
from citemem.store.log import last_seq
from citemem.store.workspace import Workspace

if TYPE_CHECKING:
    from citemem.ledger.draft import Draft

_DRAFTING = "documents.drafting"
_MUCH = 16_000
"""Bytes: a few hundred lines."""
_WORDING = 2
"""Raise it when a release writes any file in other words, so that an upgrade writes them again."""
_ALWAYS_GENERATED = (paths.DREAMS, paths.HISTORY, paths.SUMMARIES, ".git/HEAD")


@contextmanager
def changing(ws: Workspace, actor: str, cause: str, *, repair: bool = False) -> "Iterator[Draft]":
    """One change, in one transaction. Afterwards `draft.change` is its entry, or None."""
    from citemem.ledger.draft import drafting

    with ws.lock():
        sync(ws)
        outer = ws.cache.get(_DRAFTING, False)
        ws.cache[_DRAFTING] = True
        try:
            with drafting(ws, actor, cause, repair=repair) as draft:
                yield draft
        finally:
            ws.cache[_DRAFTING] = outer
        sync(ws)


def sync(ws: Workspace) -> None:
    """Take in hand edits, and bring every file up to date. A hook leaves the derived ones."""
    if not ws.cache.get(_DRAFTING):
        take_back_withdrawn(ws)
    if not ws.files:
        return
    home = Home(ws)
    if not _changed(ws, home) and _is_level(ws, home) and (ws.light or _is_derived(ws, home)):
        return
    try:
        with ws.lock():
            # What a transaction has not yet committed must reach no file.
            if not ws.cache.get(_DRAFTING):
                _catch_up(ws, Home(ws))
    except BusyError:
        # A hook reads what is committed. The process that holds the lock will see the file.
        if not ws.light:
            raise


def has_large_edit(ws: Workspace) -> bool:
    """Whether a file that a prompt draws on has an edit that would take seconds to take in."""
    if not ws.files:
        return False
    sizes = {path: _size(ws, path) for path in paths.in_scope(ws)}
    # Most files are small, and a file over the limit is refused at once.
    large = {path: size for path, size in sizes.items() if _MUCH < size <= disk.MAX_FILE_BYTES}
    if not large:
        return False
    home = Home(ws)
    for path, size in large.items():
        known = home.known(path)
        written = known.written.size if known.written else 0
        if size - written > _MUCH or (size > 4 * _MUCH and not _is_as_written(ws, home, path)):
            return True
    return False


def _size(ws: Workspace, path: str) -> int:
    with suppress(OSError):
        return (ws.folder / path).stat().st_size
    return 0


def _catch_up(ws: Workspace, home: Home) -> None:
    from citemem.documents.two_way import reconcile, tell_once

    outdated = () if home.stamps.get("wording") == _WORDING else home.files
    reconcile(ws, home, sorted({*_changed(ws, home), *outdated}))
    home.stamps["wording"] = _WORDING
    if not ws.light and not _is_derived(ws, home):
        try:
            _derive(ws, home)
        except (OSError, StoreError) as error:
            tell_once(ws, f"The generated files and Git are behind, and will catch up. {error}")
    home.save()


def _derive(ws: Workspace, home: Home) -> None:
    from citemem.documents import damaged, generated, mirror, version_line

    stamp, last = _stamp(ws, home), home.stamps.get("derived")
    past_changed = not last or last[0] != home.edition
    is_upgrade = bool(last and last[3:] != stamp[3:])
    if disk.epoch_of(home.edition) != (disk.epoch_of(last[0]) if last else 0):
        damaged.discard(ws)
    elif past_changed and not mirror.is_replaceable(ws):
        (damaged.keep_mirror if last else damaged.keep_orphans)(ws)
    generated.write_ledger_files(ws)
    since = None if past_changed or is_upgrade else home.stamps.get("summaries")
    home.stamps["summaries"] = generated.write_summary_files(ws, since)
    if past_changed:
        mirror.rebuild(ws)
    else:
        mirror.catch_up(ws, is_upgrade=is_upgrade)
    version_line.hide_from_git(ws.folder)
    home.stamps["derived"] = stamp


def _stamp(ws: Workspace, home: Home) -> list[Any]:
    return [home.edition, home.seq, ws.db.mark("last.summary"), _WORDING]


def _is_level(ws: Workspace, home: Home) -> bool:
    is_current = home.stamps.get("wording") == _WORDING
    return is_current and (home.seq, home.edition) == (last_seq(ws.db), disk.edition(ws))


def _is_derived(ws: Workspace, home: Home) -> bool:
    current = home.stamps.get("derived") == _stamp(ws, home)
    return current and all(os.path.exists(f"{ws.folder}/{path}") for path in _ALWAYS_GENERATED)


def _changed(ws: Workspace, home: Home) -> list[str]:
    """The two-way files that may have changed.

    A hook checks only those that its prompt draws on.
    """
    watched = {*paths.in_scope(ws), *(() if ws.light else (*home.files, *paths.on_disk(ws)))}
    return [path for path in sorted(watched) if not _is_as_written(ws, home, path)]


def _is_as_written(ws: Workspace, home: Home, path: str) -> bool:
    file, known = ws.folder / path, home.files.get(path)
    if known is None or known.written is None:
        # A project gets its file with its first fact.
        return path.startswith("projects/") and known is None and not file.exists()
    if known.intended or known.written.status != "written" or known.written.seq != home.seq:
        return False
    if not known.written.name:
        return False
    stat = disk.settled_stat(file)
    if stat and (stat == known.stat or not ws.light):
        # Outside a hook, a file with a new fingerprint is read once, and the fingerprint is
        # recorded.
        return stat == known.stat
    try:
        return known.version_of(disk.read(file, known)) is not None
    except InputError:
        return False
