"""Exporting a profile whole while it is in use, and restoring it into either database."""

import gzip
import io
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from citemem.config import convert
from citemem.documents import rebuilding
from citemem.documents.sync import sync
from citemem.erase import job
from citemem.erase.run import resume
from citemem.errors import ConflictError, InputError
from citemem.learn.guidance import own_guidance, save_guidance
from citemem.ledger import cache
from citemem.recall import index
from citemem.store import backup_format
from citemem.store.archives import archive_names, pages, wipe
from citemem.store.backup_format import TABLES, Record
from citemem.store.files import replacing
from citemem.store.log import last_seq
from citemem.store.profiles import restore_profile_row
from citemem.store.settings import save_profile_setting
from citemem.store.workspace import Workspace
from citemem.transcript import off_record, spool

_OF_THIS_MACHINE = ("profile", "database_url", "key_file")
_A_USERS_OWN = ("memory.enabled", "dream.enabled", "dream.review_all", "rules.never_store")
"""The settings that travel over HTTP. Others name models and addresses, or spend the budget."""
_LOCAL_MARKS = (
    *("files", "index", "last.edition", "settings", "guidance", "archive_of", "sync."),
    off_record.HASHES,
)
"""Beginnings of the marks that are derived, belong to this computer, or travel in the header."""
_PAGE = 500


class Contents(NamedTuple):
    sessions: int
    turns: int
    changes: int


def export(ws: Workspace, path: Path) -> Contents:
    """Write one consistent moment. The file appears whole or not at all."""
    if path.resolve().is_relative_to(ws.home.resolve()):
        raise InputError(f"{path} is inside the home that it would back up. Choose another folder.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file. Give the name of one.")
    settings = _settings(ws)
    _settle(ws)
    with replacing(path) as stream:
        if path.suffix.lower() != ".gz":
            return _write(ws, stream, settings)
        with gzip.GzipFile("", "wb", 6, stream) as zipped:
            return _write(ws, zipped, settings)


def download(ws: Workspace) -> bytes:
    """Return a compressed backup for a server's user, without the server's own settings."""
    _settle(ws)
    settings = {key: value for key, value in _settings(ws).items() if key in _A_USERS_OWN}
    with gzip.GzipFile("", "wb", 6, stream := io.BytesIO()) as zipped:
        _write(ws, zipped, settings)
    return stream.getvalue()


def _settle(ws: Workspace) -> None:
    resume(ws)
    spool.drain(ws)
    sync(ws)


def _settings(ws: Workspace) -> dict[str, Any]:
    saved = ws.config.shared | ws.config.own
    return {key: saved[key] for key in sorted(saved) if key not in _OF_THIS_MACHINE}


def _write(ws: Workspace, stream: BinaryIO | gzip.GzipFile, settings: dict[str, Any]) -> Contents:
    header = {
        "profile": ws.profile,
        "exported": ws.clock().isoformat(),
        "settings": settings,
        "guidance": own_guidance(ws),
    }
    counts: Counter[str] = Counter()
    with ws.db.snapshot():
        if job.unfinished(ws.db):
            raise ConflictError("An erasure is under way. Export when it has finished.")
        stream.writelines(backup_format.lines(header, _records(ws, counts)))
    return Contents(counts["sessions"], counts["turns"], counts["changes"])


def _records(ws: Workspace, counts: Counter[str]) -> Iterator[Record]:
    for table, columns in TABLES.items():
        for page in pages(ws.db, table):
            for row in page:
                if table != "marks" or not row["name"].startswith(_LOCAL_MARKS):
                    counts[table] += 1
                    yield {"table": table, "row": {name: row[name] for name in columns}}


def export_warnings(ws: Workspace) -> list[str]:
    """Return what a user should know about a backup of this profile."""
    warnings = [
        f"It leaves out the archive {name}. Export that with --profile."
        for name in archive_names(ws)
    ]
    plain = ["The backup is not encrypted. Keep it somewhere that is."]
    return warnings + plain if ws.db.encrypted else warnings


def check_backup(path: Path) -> None:
    """Refuse a file that is no backup, before a profile is created to restore it into."""
    next(backup_format.read(path))


def restore(ws: Workspace, path: Path) -> Contents:
    """Fill an empty profile in one transaction, then make its files and index."""
    records = backup_format.read(path)
    return _restore(ws, path, next(records), records)


def upload(ws: Workspace, content: bytes) -> tuple[Contents, list[str]]:
    """Restore a backup that a server's user sent. Also return the settings that were left out."""
    path = Path("The upload")
    records = backup_format.read(path, content)
    header = next(records)
    saved = header.get("settings", {})
    header["settings"] = {key: saved[key] for key in _A_USERS_OWN if key in saved}
    return _restore(ws, path, header, records), sorted(saved.keys() - _A_USERS_OWN)


def _restore(ws: Workspace, path: Path, header: Record, records: Iterator[Record]) -> Contents:
    settings = {
        key: convert(key, value, str(path))
        for key, value in header.get("settings", {}).items()
        if key not in _OF_THIS_MACHINE
    }
    with ws.lock():
        sync(ws)
        with ws.db.transaction():
            _refuse_unless_empty(ws)
            counts = _load(ws, path, records)
        ws.reload_hash_key()
        for key, value in settings.items():
            if ws.config[key] != value:
                save_profile_setting(ws, key, value)
        if header.get("guidance"):
            save_guidance(ws, header["guidance"])
        rebuilding.rebuild(ws)
    index.rebuild(ws)
    return Contents(counts["sessions"], counts["turns"], counts["changes"])


def _refuse_unless_empty(ws: Workspace) -> None:
    if last_seq(ws.db) or ws.db.mark("last.turn") or ws.db.mark("last.summary"):
        raise ConflictError(
            f"The profile {ws.profile!r} is not empty, so nothing was restored. "
            "Restore into a new one with --profile NAME."
        )


def _load(ws: Workspace, path: Path, records: Iterator[Record]) -> Counter[str]:
    db, counts = ws.db, Counter[str]()
    wipe(db, [table for table in TABLES if table not in ("profiles", "marks")])
    for table, group in groupby(records, key=lambda record: record["table"]):
        while rows := [record["row"] for record in islice(group, _PAGE)]:
            _store(ws, table, rows)
            counts[table] += len(rows)
    try:
        cache.rebuild(db)
    except (ValueError, LookupError, TypeError, AttributeError, AssertionError):
        raise InputError(
            f"The ledger in {path} cannot be replayed. Nothing was restored. Use another backup."
        ) from None
    return counts


def _store(ws: Workspace, table: str, rows: list[dict[str, Any]]) -> None:
    if table == "profiles":
        restore_profile_row(ws.db, rows[0])
    elif table == "marks":
        for row in rows:
            if not str(row["name"]).startswith(_LOCAL_MARKS):
                ws.db.set_mark(row["name"], row["value"])
    else:
        ws.db.insert(table, *rows)
