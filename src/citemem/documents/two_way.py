"""Keeping USER.md, SOUL.md and each MEMORY.md in step with the ledger, in both directions."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from citemem.documents import disk, paths
from citemem.documents.contents import contents_of
from citemem.documents.disk import Home, Version, edition
from citemem.documents.markdown import is_blank
from citemem.documents.version_line import (
    Origin,
    find_origin,
    version_name,
    with_version,
    without_version,
)
from citemem.errors import BusyError, FrozenError, InputError, StoreError
from citemem.ledger.draft import drafting
from citemem.store.log import last_seq
from citemem.store.workspace import Workspace

if TYPE_CHECKING:
    from citemem.documents.stale_save import Merged

_ATTEMPTS = 3
# Some editors save by removing or emptying the file first.
_SAVE_SECONDS = 0.1


def reconcile(ws: Workspace, home: Home, changed: list[str]) -> None:
    """Take in the files that have changed, then write those that are behind. Hold the lock."""
    for _ in range(_ATTEMPTS):
        # A line that was moved is seen to leave one file before it is seen to enter another.
        edited = sorted((_File(ws, home, path) for path in changed), key=_File.growth)
        files = {file.path: file for file in edited}
        unusable = {path for path, file in files.items() if not _tried(ws, file.take_in)}
        behind = (_advance(ws, home) | files.keys()) - unusable
        files = {path: files.get(path) or _File(ws, home, path) for path in sorted(behind)}
        for file in files.values():
            _tried(ws, file.write_out)
        changed = [path for path, file in files.items() if file.saved_meanwhile]
        if not changed:
            return


def tell_once(ws: Workspace, message: str) -> None:
    told = ws.cache.setdefault("documents.told", set())
    if message not in told:
        told.add(message)
        ws.notify(message)


def _tried(ws: Workspace, step: Callable[[], None]) -> bool:
    """Run a step for one file.

    If it fails, the other files and the requested change still go ahead.
    """
    try:
        step()
    except BusyError:
        raise
    except StoreError as error:
        tell_once(ws, f"{error} Until then, a memory file is out of step and is left alone.")
        return False
    except InputError as error:
        tell_once(ws, f"{error} Until then it is left alone, and memory works without it.")
        return False
    return True


def _advance(ws: Workspace, home: Home) -> set[str]:
    """Bring the home to the latest change, and give the files that do not show it yet."""
    opened = edition(ws)
    with contents_of(ws) as contents:
        seq = contents.seq
        if home.edition == opened and home.seq <= seq:
            contents.move_to(home.seq)
            touched = contents.move_to(seq)
        else:
            touched = {*contents.paths(), *home.files}
    for path, known in home.files.items():
        version = known.written
        if version and version.seq == home.seq and path not in touched:
            known.written = version._replace(seq=seq)
        elif version:
            touched.add(path)
    for path in filter(paths.is_two_way, touched):
        home.known(path)
    home.seq, home.edition = seq, opened
    return set(filter(paths.is_two_way, touched))


class _File:
    def __init__(self, ws: Workspace, home: Home, path: str) -> None:
        self.ws, self.home, self.path = ws, home, path
        self.file = ws.folder / path
        self.known = home.known(path)
        self.saved_meanwhile = False

    def growth(self) -> int:
        with suppress(OSError):
            return self.file.stat().st_size - (self.known.written.size if self.known.written else 0)
        return 0

    def take_in(self) -> None:
        """Commit a hand edit, if there is one and the profile is not frozen."""
        data = disk.read(self.file, self.known)
        if self.known.written and not data:
            time.sleep(_SAVE_SECONDS)
            data = disk.read(self.file, self.known)
        version = self.known.version_of(data)
        if version and version.status != "waiting":
            return
        text, names, codec = self._decoded(data)
        if not is_blank(text):
            with suppress(FrozenError):
                self._commit(data, text, self._origin(data, names), codec)

    def _decoded(self, data: bytes) -> tuple[str, list[str], str]:
        """A file's text without its version lines, the names in those, and its codec."""
        text, codec = disk.text_of(data, str(self.file))
        return (*without_version(text), codec)

    def _origin(self, data: bytes, names: list[str]) -> Origin | None:
        """The version that a save began from, if that is known."""
        last = self.known.version_of(data) or self.known.written
        if last and not last.name and not names:
            # Release 0.1.0 wrote this file, and its record is all that there is to go by.
            return Origin(min(last.seq, last_seq(self.ws.db)), disk.epoch_of(last.edition))
        return find_origin(self.ws, self.path, names)

    def _merged(self, text: str, origin: Origin | None, *, screening: bool = True) -> "Merged":
        # Imported here because it loads the gate, which an unchanged file does not need.
        from citemem.documents.stale_save import merge_save

        return merge_save(
            self.ws,
            self.path,
            text,
            origin,
            own_edits=() if origin else self.known.unnamed_saves,
            # If we never wrote this file, a line that it lacks was not deleted by anyone.
            may_delete=bool(origin or self.known.written),
            screening=screening,
        )

    def _commit(self, data: bytes, text: str, origin: Origin | None, codec: str) -> None:
        from citemem.documents.edits import record_edit
        from citemem.documents.stale_save import EDITS_TRACED

        ws, known = self.ws, self.known
        ws.refuse_if_frozen()
        with self.home.tentatively(self.path), drafting(ws, "file", f"edit {self.path}") as draft:
            merged = self._merged(text, origin)
            with contents_of(ws) as contents:
                pieces = contents.pieces(self.path)
            record_edit(draft, self.path, pieces, merged.blocks)
            if draft.change and origin is None:
                known.unnamed_saves = [*known.unnamed_saves, draft.change.seq][-EDITS_TRACED:]
            taken = self._latest()._replace(digest=disk.digest_of(data), size=len(data))
            known.written = taken._replace(
                status="taken", codec=codec, withheld=merged.screened.lines
            )
            known.intended = None
            self.home.save()
        for notice in merged.notices:
            ws.notify(notice)
        for line, reason in merged.screened.reasons:
            # The version line stands above it.
            ws.notify(
                f"Line {line + 1} of {self.path} stays in the file, but out of memory. {reason}"
            )

    def _latest(self) -> Version:
        seq = last_seq(self.ws.db)
        return Version("", 0, seq, edition(self.ws), name=version_name(self.ws, self.path, seq))

    def write_out(self) -> None:
        """Show the latest change, keeping withheld lines and edits that wait for an unfreeze."""
        stat = disk.settled_stat(self.file)
        data = disk.read(self.file, self.known)
        wanted = self._wanted(data)
        if wanted is None:
            self.saved_meanwhile = True
            return
        text, version = wanted
        seen = self.known.version_of(data)
        self.known.written = seen or self.known.written
        # A file that is right already keeps its name, so that no editor sees it change.
        alike = seen and (seen.status, seen.edition) == (version.status, version.edition)
        if seen and alike and with_version(text, seen.name).encode(version.codec) == data:
            version = version._replace(name=seen.name)
        new = with_version(text, version.name).encode(version.codec)
        version = version._replace(digest=disk.digest_of(new), size=len(new))
        if new != data:
            self.known.intended, stat = version, None
            self.home.save()
            if not disk.replace(self.file, new, data, self.known):
                self.known.intended, self.saved_meanwhile = None, True
                return
        self.known.written, self.known.intended, self.known.stat = version, None, stat

    def _wanted(self, data: bytes) -> tuple[str, Version] | None:
        """What the file should hold, or None if it has an edit to take in first."""
        with contents_of(self.ws) as contents:
            text = contents.text(self.path)
        version, last = self._latest(), self.known.written
        seen = self.known.version_of(data)
        if seen and seen.status != "waiting":
            lines: tuple[int, ...] = ()
            if seen.withheld:
                from citemem.documents.withheld import put_back

                on_disk, _ = without_version(data.decode(seen.codec))
                text, lines = put_back(text, on_disk, seen.withheld)
            return text, version._replace(codec=seen.codec, withheld=lines)
        saved, names, codec = self._decoded(data)
        if is_blank(saved):
            if last:
                self.ws.notify(
                    f"{self.path} was missing or empty, so it has been written again. "
                    "To drop facts, delete their lines or run `citemem clear`."
                )
            return text, version._replace(codec=last.codec if last else "utf-8")
        if not self.ws.frozen:
            return None
        tell_once(self.ws, f"Memory is frozen, so the edit to {self.path} waits for the unfreeze.")
        merged = self._merged(saved, self._origin(data, names), screening=False)
        # Our own writing needs no notice that it is behind.
        for notice in () if seen else merged.notices:
            self.ws.notify(notice)
        return "".join(merged.blocks) or text, version._replace(status="waiting", codec=codec)
