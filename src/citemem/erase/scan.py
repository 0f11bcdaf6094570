"""The scan that ends an erasure: every row, every byte of every file, and every Git object."""

import re
import subprocess
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from citemem.erase import job
from citemem.erase.columns import TABLES
from citemem.erase.matching import GOES_ON, Matcher
from citemem.store import schema
from citemem.store.archives import pages
from citemem.store.database import MARKS, Database
from citemem.text.decoding import detect_encoding

_CHUNK, _OVERLAP = 1 << 22, 1 << 14
_COPY = "import shutil, sys; shutil.copyfileobj(open(sys.argv[1], 'rb'), sys.stdout.buffer)"


class Needles:
    """Spellings to look for in any letter case. Short ones count only as whole words."""

    def __init__(self, spellings: Iterable[str]) -> None:
        self.all = {_folded(text) for text in spellings}

    def inside(self, text: str) -> set[str]:
        folded = _folded(text)
        return {needle for needle in self.all if needle in folded}

    def standing_in(self, text: str) -> set[str]:
        return {
            needle
            for needle in self.inside(text)
            if needle[0] >= "\u0e00"
            or re.search(rf"(?<![^\W_]){re.escape(needle)}(?![^\W_]|{GOES_ON})", _folded(text))
        }


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def scan_rows(db: Database, matcher: Matcher) -> tuple[list[str], list[str], set[str]]:
    """Find the texts and the names that give the fact away, and the spellings in no row at all.

    A word may also be one of our own, or a piece of another. Finding it on disk proves nothing.
    """
    residue, names, needles = set(), set(), Needles(matcher.spellings)
    explained = needles.inside("\n".join(schema.file_schema()))
    for table in TABLES if needles.all else ():
        for rows in pages(db, table.name):
            rows = [row for row in rows if table is not MARKS or row["name"] != job.MARK]
            for column in rows[0].keys() if rows else ():
                texts = [row[column] for row in rows if isinstance(row[column], str)]
                explained |= needles.inside("\n".join(texts))
                if column in table.names and any(map(matcher.copies, texts)):
                    names.add(table.names[column])
                elif column in (*table.text, *table.copies) and any(map(matcher.giveaways, texts)):
                    residue.add(f"the database ({table.name}.{column})")
    return sorted(residue), sorted(names), needles.all - explained


def in_database_file(path: Path, needles: Needles) -> bool:
    """Whether the database's file holds a spelling.

    Another process reads it, as closing it here would drop SQLite's locks.
    """
    # Columns run together on a page, and a few letters or digits can come about by chance.
    long = Needles(n for n in needles.all if len(n.encode()) >= (8 if n.isdigit() else 6))
    if not long.all or not path.exists() or not path.stat().st_size:
        return False
    command = [sys.executable, "-I", "-S", "-c", _COPY, str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as reader:
        assert reader.stdout is not None
        found = [bool(long.inside(part.decode(errors="replace"))) for part in _parts(reader.stdout)]
    return any(found) or reader.returncode != 0


def in_file(path: Path, needles: Needles, matcher: Matcher | None = None) -> bool:
    """Whether a file may hold any of the spellings.

    A matcher finds other scripts and encodings too. An unreadable file may hold anything.
    """
    try:
        with path.open("rb") as stream:
            return any(in_bytes(part, needles, matcher) for part in _parts(stream))
    except FileNotFoundError:
        return False
    except OSError:
        return True


def in_bytes(data: bytes, needles: Needles, matcher: Matcher | None = None) -> bool:
    # Without its zero bytes, Latin text in UTF-16 is found even where it has no byte-order mark.
    texts = {
        data.decode(detect_encoding(data).name, "replace"),
        data.replace(b"\0", b"").decode(errors="replace"),
    }
    return any(needles.standing_in(text) or (matcher and matcher.giveaways(text)) for text in texts)


def in_git(folder: Path, needles: Needles) -> bool:
    """Every object, loose or packed, whether or not a commit leads to it."""
    from dulwich.object_store import DiskObjectStore

    from citemem.documents.packs import stored_bytes

    if not needles.all or not (folder / "objects").is_dir():
        return False
    store = DiskObjectStore(str(folder / "objects"))
    try:
        return any(in_bytes(data, needles) for data in stored_bytes(store))
    finally:
        store.close()


def _parts(stream: IO[bytes]) -> Iterator[bytes]:
    tail = b""
    while chunk := stream.read(_CHUNK):
        yield tail + chunk
        tail = chunk[-_OVERLAP:]
