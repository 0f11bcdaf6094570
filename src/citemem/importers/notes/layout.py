"""What each file in another agent's memory folder is."""

import os
import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import Literal

Kind = Literal["facts", "log", "history"]

PROJECT_FOLDER = re.compile(r".+-[0-9a-f]{8}")
"""The folder in which grok and RightNow keep a project's memory."""

_MEMORY_FOLDERS = ("memory", "memories")
_MEMORY_FILES = ("user.md", "soul.md", "memory.md", "memory_summary.md")
_INSTRUCTIONS = re.compile(r"(?:claude|agents|gemini)(?:\.local|\.override)?\.md|\.cursorrules")
# `raw_memories.md` is the draft from which Codex writes its MEMORY.md.
_NO_MEMORY = ("dreams.md", "readme.md", "raw_memories.md")
_WORKSPACE_FILES = ("SOUL.md", "IDENTITY.md", "USER.md")


def kind_of(place: PurePosixPath, places: Collection[PurePosixPath]) -> Kind | None:
    """`facts` become facts; a `log` in Markdown and a JSON Lines `history` become summaries."""
    name, folders = place.name.lower(), [part.lower() for part in place.parent.parts]
    in_memory = place.parent.name.lower() in _MEMORY_FOLDERS
    is_named = len(places) == 1
    if name == "history.jsonl" and in_memory:
        return "history"
    if is_instructions(place):
        # In an assistant's workspace, AGENTS.md is that assistant's stock manual.
        return "facts" if is_named or place.with_name("SOUL.md") not in places else None
    if not name.endswith(".md") or name in _NO_MEMORY:
        return None
    if name == "soul.md":
        # OpenClaw's is a long stock essay to the agent, not things that the person asked for.
        return "facts" if is_named or place.with_name("IDENTITY.md") not in places else None
    if name in _MEMORY_FILES:
        return "facts"
    is_session_log = folders[-1:] == ["sessions"] and "memory" in folders[-3:]
    is_dated = name == "history.md" or re.match(r"\d{4}-\d\d-\d\d", name)
    if is_session_log or (is_dated and (in_memory or is_named)):
        return "log"
    return "facts" if in_memory else None


def is_instructions(place: PurePosixPath) -> bool:
    """Whether it is CLAUDE.md or its like, or one of Cursor's or Claude Code's rules."""
    name = place.name.lower()
    is_rule = re.search(r"/\.(?:cursor|claude)/rules/", str(place)) and name.endswith(".md")
    return bool(_INSTRUCTIONS.fullmatch(name) or name.endswith(".mdc") or is_rule)


def is_on_one_topic(place: PurePosixPath) -> bool:
    """Whether the file is named for its subject, as `sister.md` is."""
    name = place.name.lower()
    return name not in _MEMORY_FILES and not _INSTRUCTIONS.fullmatch(name)


def is_workspace(folder: Path) -> bool:
    """Whether a folder is an assistant's own, which is no project even if Git tracks it."""
    return any(os.path.isfile(folder / name) for name in _WORKSPACE_FILES)


def repeats_a_database(place: PurePosixPath, places: Collection[PurePosixPath]) -> bool:
    """Whether a file only repeats a session that Hermes keeps in the database beside it."""
    return place.parent.name == "sessions" and place.parent.with_name("state.db") in places
