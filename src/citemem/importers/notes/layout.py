"""What each file in another agent's memory folder is, and whose project it belongs to."""

import os
import re
from collections.abc import Collection
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Literal

Kind = Literal["facts", "log", "history"]

_MEMORY_FOLDERS = ("memory", "memories")
PROJECT_FOLDER = re.compile(r".+-[0-9a-f]{8}")


def kind_of(place: PurePosixPath, places: Collection[PurePosixPath]) -> Kind | None:
    """`facts` become facts; a `log` in Markdown and a JSON Lines `history` become summaries."""
    name, folders = place.name.lower(), [part.lower() for part in place.parent.parts]
    in_memory = place.parent.name.lower() in _MEMORY_FOLDERS
    is_named = len(places) == 1
    if name == "history.jsonl" and in_memory:
        return "history"
    if not name.endswith(".md") or name in ("dreams.md", "readme.md"):
        return None
    if name == "soul.md":
        # OpenClaw's is a long stock essay to the agent, not things that the person asked for.
        return "facts" if is_named or place.with_name("IDENTITY.md") not in places else None
    if name in ("user.md", "memory.md"):
        return "facts"
    is_session_log = folders[-1:] == ["sessions"] and "memory" in folders[-3:]
    is_dated = name == "history.md" or re.match(r"\d{4}-\d\d-\d\d", name)
    if is_session_log or (is_dated and (in_memory or is_named)):
        return "log"
    return "facts" if in_memory else None


def repeats_a_database(place: PurePosixPath, places: Collection[PurePosixPath]) -> bool:
    """Whether a file only repeats a session that Hermes keeps in the database beside it."""
    return place.parent.name == "sessions" and place.parent.with_name("state.db") in places


def project_name(place: PurePosixPath) -> str | None:
    """The `<slug>-<hash8>` folder in which grok and RightNow keep a project's memory."""
    for above, folder in pairwise(place.parts[-4:-1]):
        if above == "memory" and PROJECT_FOLDER.fullmatch(folder):
            return folder
    return None


def project_folder(place: PurePosixPath, title: str = "") -> str | None:
    """The folder of work that a memory file is about, if its path or its title tells."""
    parts = place.parts
    if ".craft" in parts:
        folder = PurePosixPath(*parts[: parts.index(".craft")])
        return None if folder == PurePosixPath(Path.home().as_posix()) else str(folder)
    if titled := re.match(r"\s*# Project Memory\W{1,5}?((?:/|[A-Z]:\\)[^\n]*)", title):
        return titled[1].strip()
    if len(parts) > 3 and parts[-2] == "memory" and re.match(r"-\w|[A-Z]--", parts[-3]):
        return _existing(Path("/"), parts[-3].removeprefix("-")) or parts[-3].replace("-", "/")
    return None


def _existing(folder: Path, flattened: str) -> str | None:
    """Find the folder on disk that a name stands for.

    Claude Code writes each punctuation mark as `-`.
    """
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return None
    for name in names:
        flat = re.sub(r"[^A-Za-z0-9]", "-", name)
        if flattened == flat and (folder / name).is_dir():
            return str(folder / name)
        if flattened.startswith(f"{flat}-") and (
            found := _existing(folder / name, flattened[len(flat) + 1 :])
        ):
            return found
    return None
