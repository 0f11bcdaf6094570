"""Keeping USER.md, SOUL.md and each MEMORY.md in step with the ledger, in both directions."""

import time
from collections.abc import Callable
from contextlib import suppress

from citemem.documents import disk, paths
from citemem.documents.contents import Contents, contents_of
from citemem.documents.disk import Home, Version, edition
from citemem.documents.markdown import fact_text, is_blank
from citemem.documents.merging import key_of, merge, parse_against
from citemem.documents.stale import opened_at
from citemem.errors import BusyError, FrozenError, InputError, StoreError
from citemem.ledger.changes import last_seq
from citemem.ledger.draft import drafting
from citemem.store.workspace import Workspace
from citemem.transcript.erased import erased_since

_ATTEMPTS = 3
# Some editors save by removing or emptying the file first.
_SAVE_SECONDS = 0.1
# For this long, a line that was erased and is back comes from an old copy of the file.
_DAY_MICROS = 86_400_000_000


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
    """One file's trouble holds up neither the others nor the change that was asked for."""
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
        text, codec = disk.text_of(data, str(self.file))
        if is_blank(text):
            return
        with suppress(FrozenError):
            self._commit(data, text, codec, version or self.known.written)

    def _commit(self, data: bytes, text: str, codec: str, base: Version | None) -> None:
        # These bring the gate with them, which no unchanged file should cost.
        from citemem.documents.edits import record_edit
        from citemem.documents.withheld import screen

        self.ws.refuse_if_frozen()
        with (
            self.home.tentatively(self.path),
            drafting(self.ws, "file", f"edit {self.path}") as draft,
        ):
            with contents_of(self.ws) as contents:
                pieces = contents.pieces(self.path)
                present = [piece.text for piece in pieces]
                base = self._opened(contents, base, text)
                started = self._base(contents, base, text)
            saved = screen(parse_against(text, started), {*started, *present})
            record_edit(
                draft, self.path, pieces, self._merged(base, started, saved.blocks, present)
            )
            seq = last_seq(self.ws.db)
            # Until it is rewritten, a file that lacks later changes still rests on its old base.
            if base and started != present:
                seq = base.seq
            opened = base.edition if base else edition(self.ws)
            taken = Version(
                disk.digest_of(data), len(data), seq, opened, "taken", codec, saved.lines
            )
            self.known.written, self.known.intended = taken, None
            self.home.save()
        for line, reason in saved.reasons:
            self.ws.notify(
                f"Line {line} of {self.path} stays in the file, but out of memory. {reason}"
            )

    def _opened(self, contents: Contents, last: Version | None, text: str) -> Version | None:
        """The version that the editor had: the last one written, unless its buffer was stale."""
        if last is None or last.status != "written":
            return last
        seq, written = contents.seq, min(last.seq, contents.seq)
        last_read = last.last_read if disk.is_unread(self.file) else None
        opened = opened_at(self.ws, contents, self.path, text, written, last_read)
        contents.move_to(seq)
        if opened == written:
            return last
        self.ws.notify(
            f"{self.path} was saved from an older copy, so both your edit and the later changes "
            "were kept. Reload the file before you edit it again."
        )
        return last._replace(seq=opened)

    def _base(self, contents: Contents, base: Version | None, text: str) -> list[str]:
        """The blocks that a saved file started from."""
        if base is None:
            # Nothing is known of this file, so what it lacks was not deleted.
            typed = set(map(key_of, parse_against(text, [])))
            pieces = contents.pieces(self.path)
            return [p.text for p in pieces if p.entry is None or key_of(p.text) in typed]
        seq = contents.seq
        contents.move_to(min(base.seq, seq))
        blocks = [piece.text for piece in contents.pieces(self.path)]
        contents.move_to(seq)
        return blocks

    def _merged(
        self, base: Version | None, started: list[str], saved: list[str], present: list[str]
    ) -> list[str]:
        erased = self._erased(base, set(saved).difference(present))
        if started == present and not erased:
            return saved
        return merge(started, saved, present, erased.__contains__)

    def _erased(self, base: Version | None, typed: set[str]) -> set[str]:
        """An erased line is gone from the base too, and must not pass for one newly typed."""
        ws = self.ws
        hashes = erased_since(ws.db, ws.now() - _DAY_MICROS)
        if not base or base.edition != edition(ws):
            hashes.update(ws.db.column("SELECT hash FROM texts WHERE profile = :p AND body = ''"))
        erased = {
            block
            for block in (typed if hashes else ())
            if not is_blank(block)
            and not hashes.isdisjoint(map(ws.digest, (block, fact_text(block) or block)))
        }
        if erased:
            ws.notify(
                f"{self.path} held text that was erased, which has been taken out again. "
                "To bring it back, use `citemem remember`."
            )
        return erased

    def write_out(self) -> None:
        """Show the latest change, keeping withheld lines and edits that wait for an unfreeze."""
        stat = disk.settled_stat(self.file)
        data = disk.read(self.file, self.known)
        with contents_of(self.ws) as contents:
            wanted = self._wanted(contents, data)
        if wanted is None:
            self.saved_meanwhile = True
            return
        text, version = wanted
        new = text.encode(version.codec)
        version = version._replace(digest=disk.digest_of(new), size=len(new))
        last = self.known.written = self.known.version_of(data) or self.known.written
        if new == data:
            version = version._replace(last_read=last.last_read if last else None)
        else:
            version = version._replace(last_read=self._last_read(last))
            self.known.intended, stat = version, None
            self.home.save()
            if not disk.replace(self.file, new, data, self.known):
                self.known.intended, self.saved_meanwhile = None, True
                return
        self.known.written, self.known.intended, self.known.stat = version, None, stat

    def _last_read(self, outgoing: Version | None) -> int | None:
        if outgoing is None:
            return 0
        unread = outgoing.status == "written" and disk.is_unread(self.file)
        return outgoing.last_read if unread else outgoing.seq

    def _wanted(self, contents: Contents, data: bytes) -> tuple[str, Version] | None:
        """What the file should hold, or None if it has an edit to take in first."""
        text, last = contents.text(self.path), self.known.written
        version = Version("", 0, contents.seq, edition(self.ws))
        seen = self.known.version_of(data)
        if seen and seen.status != "waiting":
            lines: tuple[int, ...] = ()
            if seen.withheld:
                from citemem.documents.withheld import put_back

                text, lines = put_back(text, data.decode(seen.codec), seen.withheld)
            return text, version._replace(codec=seen.codec, withheld=lines)
        saved, codec = disk.text_of(data, str(self.file))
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
        base = self._opened(contents, seen or last, saved)
        started = self._base(contents, base, saved)
        present = [piece.text for piece in contents.pieces(self.path)]
        merged = self._merged(base, started, parse_against(saved, started), present)
        return "".join(merged) or text, version._replace(status="waiting", codec=codec)
