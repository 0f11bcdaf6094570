"""The comment line that names the version of a memory file, so that a save says where it began.

It stands only in the file on disk: not in the ledger, in prompts or in Git.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from citemem.documents.markdown import BOM, line_end, parse
from citemem.store.files import write_atomically
from citemem.store.log import CHANGES
from citemem.store.workspace import Workspace

_LINE = re.compile(
    r"(?<![^\r\n]) ?<!-- *citemem version([^>\r\n]*)-->[ \t]*(?:\r\n|\r|\n)?", re.IGNORECASE
)
_NAME = re.compile(r"([0-9a-f]+)-([0-9]{1,9})-([0-9a-f]+)")
_BEFORE_ANY_CHANGE = "0"

_GIT_SETTINGS = {
    "info/attributes": "*.md filter=citemem\n",
    "config": '[filter "citemem"]\n\tclean = "sed -E '
    "'/<!-- citemem version /{N;s/<!-- citemem version [^>]*>.?\\\\n//;}'\"\n",
}


class Origin(NamedTuple):
    """The change that a version showed, and the profile's epoch, which every erasure raises."""

    seq: int
    epoch: int


def version_name(ws: Workspace, path: str, seq: int) -> str:
    """A change's id, the epoch, and a tag that tells this file from any other."""
    change = CHANGES.value(ws.db, "id", seq=seq)
    return f"{change or _BEFORE_ANY_CHANGE}-{ws.epoch}-{_tag(ws, path)}"


def find_origin(ws: Workspace, path: str, names: Iterable[str]) -> Origin | None:
    """The oldest of the named versions that this file has had, if any."""
    found = []
    for name in names:
        if (parts := _NAME.fullmatch(name)) and parts[3] == _tag(ws, path):
            seq = 0 if parts[1] == _BEFORE_ANY_CHANGE else CHANGES.value(ws.db, "seq", id=parts[1])
            found += [] if seq is None else [Origin(seq, int(parts[2]))]
    return min(found, default=None)


def without_version(text: str) -> tuple[str, list[str]]:
    """A text without its version lines, wherever they stand, and the names in them."""
    body = text.removeprefix(BOM)
    names = [name.strip().lower() for name in _LINE.findall(body)]
    return text[: len(text) - len(body)] + _LINE.sub("", body), names


def with_version(text: str, name: str) -> str:
    """Put the line first, or after a byte-order mark and front matter, which must come first."""
    at = len(BOM) if text.startswith(BOM) else 0
    if text.startswith(("---", "+++"), at):
        first = parse(text[at:])[0]
        at += len(first) if line_end(first) else 0
    newline = re.search(r"\r\n|\r|\n", text)
    line = f"<!-- citemem version {name} -->" + (newline[0] if newline else "\n")
    return text[:at] + line + text[at:]


def hide_from_git(folder: Path) -> None:
    """Give the mirror a filter, without which `git status` would call every file modified."""
    for name, setting in _GIT_SETTINGS.items():
        file = folder / ".git" / name
        held = file.read_bytes() if file.exists() else b""
        if setting.encode() not in held:
            line_break = b"\n" if held and not held.endswith(b"\n") else b""
            write_atomically(file, held + line_break + setting.encode())


def _tag(ws: Workspace, path: str) -> str:
    return ws.digest(path)[:4]
