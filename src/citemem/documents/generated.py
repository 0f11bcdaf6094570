"""Writing the files that only show the database: guesses, history, skills and summaries."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from citemem.documents import paths, session_logs
from citemem.documents.contents import contents_of
from citemem.documents.history import history_text
from citemem.documents.layout import GENERATED
from citemem.store.files import write_atomically
from citemem.store.workspace import Workspace
from citemem.transcript.summaries import count_summaries


def ledger_files(ws: Workspace) -> dict[str, str]:
    with contents_of(ws) as contents:
        shown = [path for path in contents.paths() if path == paths.DREAMS or paths.is_skill(path)]
        files = {path: contents.text(path) for path in shown}
    return files | {paths.HISTORY: history_text(ws.db)}


def write_ledger_files(ws: Workspace) -> None:
    files = ledger_files(ws)
    for path, text in files.items():
        _write(ws.folder / path, text)
    _remove(_unwanted_files(ws, paths.SKILLS, files))


def write_summary_files(ws: Workspace, since: list[int] | None) -> list[int]:
    """Catch up from what an earlier call returned, or from nothing."""
    latest, count = since or (0, -1)
    *now, still_there = count_summaries(ws.db, up_to=latest)
    if now == since and (ws.folder / paths.SUMMARIES).exists():
        return now
    none_removed = still_there == count
    logs = session_logs.session_logs(ws.db)
    for path, log in logs.items():
        if log.latest > latest or not none_removed or not (ws.folder / path).exists():
            _write(ws.folder / path, session_logs.log_text(ws.db, log))
    _remove(_unwanted_files(ws, session_logs.LOG_PATTERNS, logs))
    _write(ws.folder / paths.SUMMARIES, session_logs.summaries_text(ws.db))
    return now


def stale_files(ws: Workspace) -> list[str]:
    """The generated files that are not what the database gives, or should not be there."""
    files = ledger_files(ws) | {paths.SUMMARIES: session_logs.summaries_text(ws.db)}
    for path, log in session_logs.session_logs(ws.db).items():
        files[path] = session_logs.log_text(ws.db, log)
    unwanted = _unwanted_files(ws, paths.SKILLS + session_logs.LOG_PATTERNS, files)
    stale = [path for path, text in files.items() if _bytes_of(ws.folder / path) != text.encode()]
    return stale + [file.relative_to(ws.folder).as_posix() for file in unwanted]


def _bytes_of(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except OSError:
        return None


def _write(file: Path, text: str) -> None:
    if _bytes_of(file) != (data := text.encode()):
        write_atomically(file, data)


def _unwanted_files(ws: Workspace, patterns: Iterable[str], wanted: Iterable[str]) -> list[Path]:
    """The generated files that should no longer exist.

    A person's own files are never among them.
    """
    found = {file for pattern in patterns for file in ws.folder.glob(pattern)}
    extra = found - {ws.folder / path for path in wanted}
    return sorted(file for file in extra if GENERATED.encode() in (_bytes_of(file) or b""))


def _remove(files: Iterable[Path]) -> None:
    for file in files:
        file.unlink()
        with suppress(OSError):
            file.parent.rmdir()
