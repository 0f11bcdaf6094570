"""Erased words in files that are not simply written afresh from the database."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from citemem.documents import damaged, paths
from citemem.documents.contents import contents_of
from citemem.documents.disk import Home
from citemem.documents.markdown import lines_of
from citemem.documents.session_logs import is_session_log
from citemem.erase.matching import Matcher
from citemem.erase.spans import blank
from citemem.errors import InputError, StoreError
from citemem.store import keys
from citemem.store.files import write_atomically
from citemem.store.workspace import Workspace
from citemem.text.decoding import decode
from citemem.transcript import spool

_LARGEST = 64 * 1024 * 1024
_OURS = re.compile(r"\b(?:USER|SOUL|MEMORY|DREAMS|HISTORY)\.md|history\.jsonl")


@contextmanager
def reaching_files(ws: Workspace) -> Iterator[None]:
    """A server on PostgreSQL keeps no files, but a command in its home may have written them."""
    kept = ws.files
    are_there = any((ws.folder / name).exists() for name in (".git", "USER.md", "MEMORY.md"))
    ws.files = kept or (are_there and not ws.db.encrypted)
    try:
        yield
    finally:
        ws.files = kept


def files_of(ws: Workspace) -> Iterator[Path]:
    """The profile's files and the home's own, apart from the database and Git's objects."""
    # The server's database holds no memory, and closing it here would drop its locks.
    shared = (file for file in sorted(ws.home.glob("*")) if not file.name.startswith("server.db"))
    yield from filter(Path.is_file, shared)
    for folder, folders, names in os.walk(ws.folder):
        if Path(folder) == ws.folder / ".git" and "objects" in folders:
            folders.remove("objects")
        files = (Path(folder, name) for name in sorted(names))
        yield from (file for file in files if not _is_database(ws, file) and file.is_file())


def _is_database(ws: Workspace, file: Path) -> bool:
    return file.name == "memory.db-shm" or file in database_files(ws)


def database_files(ws: Workspace) -> list[Path]:
    return [ws.folder / f"memory.db{ending}" for ending in ("", "-wal", "-journal")]


def is_ours(ws: Workspace, file: Path) -> bool:
    """Whether citemem wrote it, or an editor copied it from a file that citemem wrote."""
    if not file.is_relative_to(ws.folder):
        return False
    path = file.relative_to(ws.folder).as_posix()
    hidden = path.startswith((".git/", f"{damaged.FOLDER}/", f"{spool.FOLDER}/"))
    return hidden or is_session_log(path) or bool(_OURS.search(file.name))


def remove_all_but_souls(ws: Workspace) -> None:
    """Held edits and editors' backups go too. What the profile still needs is written again."""
    if not ws.files:
        return
    for file in files_of(ws):
        if is_ours(ws, file) and "SOUL.md" not in file.name and not in_mirror(ws, file):
            # A link's target is the user's choice of place, and is emptied rather than left.
            if file.is_symlink():
                write_atomically(file, b"")
            else:
                file.unlink(missing_ok=True)
    home = Home(ws)
    home.files = {path: known for path, known in home.files.items() if path.endswith("SOUL.md")}
    home.save()


def in_mirror(ws: Workspace, file: Path) -> bool:
    return file.is_relative_to(ws.folder / ".git")


def blank_files(ws: Workspace, matcher: Matcher) -> None:
    """For held hand edits, lines that were never taken in, and editors' backups."""
    for file in files_of(ws):
        if not is_ours(ws, file) or in_mirror(ws, file):
            continue
        # What cannot be read or written is found, and named, by the scan that follows.
        with suppress(OSError, InputError, StoreError):
            if file.suffix == ".unreadable":
                if _may_hold(ws, file, matcher):
                    file.unlink()
            elif may_be_edited(file.relative_to(ws.folder).as_posix()):
                _blank_file(ws, file, matcher)


def _may_hold(ws: Workspace, spooled: Path, matcher: Matcher) -> bool:
    try:
        data = keys.unseal(ws.folder, spooled.read_bytes())
    except ValueError:
        return True
    text = data.decode(errors="replace")
    return bool(matcher.giveaways(text) or matcher.quotations(text))


def may_be_edited(path: str) -> bool:
    generated = path in (paths.DREAMS, paths.HISTORY, paths.SUMMARIES) or is_session_log(path)
    return not (generated or path.endswith(".turn"))


def _blank_file(ws: Workspace, file: Path, matcher: Matcher) -> None:
    if file.stat().st_size > _LARGEST:
        return
    text, encoding = decode(file.read_bytes())
    spans = matcher.copies(text)
    if not spans:
        return
    with contents_of(ws) as contents:
        path = file.relative_to(ws.folder).as_posix()
        stored = set(lines_of(contents.text(path))) if paths.is_two_way(path) else set()
    lines = []
    for old, new in zip(lines_of(text), lines_of(blank(text, spans)), strict=True):
        if old == new or old in stored:
            lines.append(old)
        elif any(letter.isalpha() for letter in new):
            # A line with nothing left goes, or it would be taken in as a fact.
            lines.append(new)
    if (left := "".join(lines)) != text:
        write_atomically(file, encoding.encode(left))
