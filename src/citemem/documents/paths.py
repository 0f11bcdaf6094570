"""Which files a profile has, and what they are called. Paths are relative to its folder."""

import os
import re
from contextlib import suppress
from pathlib import Path

from citemem import system
from citemem.errors import InputError
from citemem.store.workspace import Workspace

STANDING = ("USER.md", "SOUL.md", "MEMORY.md")
DREAMS = "DREAMS.md"
HISTORY = "HISTORY.md"
SUMMARIES = "history.jsonl"
SKILLS = ("skills/*/SKILL.md", "projects/*/skills/*/SKILL.md")

_SKILL = r"(?:projects/\w[\w.@-]*/)?skills/"
_SCOPED = r"projects/\w[\w.@-]*/MEMORY\.md|personas/\w[\w.@-]*/SOUL\.md"


def is_two_way(path: str) -> bool:
    return path in STANDING or bool(re.fullmatch(_SCOPED, path))


def project_memory(project: str) -> str:
    return f"projects/{project}/MEMORY.md"


def persona_soul(persona: str) -> str:
    return f"personas/{persona}/SOUL.md"


def in_scope(ws: Workspace) -> list[str]:
    """The two-way files that this project's and persona's prompts draw on."""
    scoped = [ws.project and project_memory(ws.project), ws.persona and persona_soul(ws.persona)]
    return [*STANDING, *(path for path in scoped if path and is_two_way(path))]


def on_disk(ws: Workspace) -> list[str]:
    """The projects' and personas' two-way files that exist."""
    found: list[str] = []
    for folder, path_of in (("projects", project_memory), ("personas", persona_soul)):
        with suppress(OSError):
            found += map(path_of, os.listdir(os.path.join(ws.folder, folder)))
    return [path for path in found if is_two_way(path) and os.path.exists(ws.folder / path)]


def owner_of(path: str) -> tuple[str, str | None, str | None]:
    """The target, project and persona of what is written in a two-way file."""
    *folders, name = path.split("/")
    owner = folders[1] if folders else None
    target = name.removesuffix(".md").lower()
    return (target, None, owner) if target == "soul" else (target, owner, None)


def skill_path(doc: str, name: str) -> str:
    """The path of a skill's file.

    A model may have named it, so only letters and digits are used.
    """
    slug = "-".join(re.findall(r"[^\W_]+", name.lower()))[:60].strip("-")
    folder = re.match(_SKILL, doc)
    return f"{folder[0] if folder else 'skills/'}{slug or 'skill'}/SKILL.md"


def is_skill(path: str) -> bool:
    return bool(re.match(_SKILL, path))


def file_at(ws: Workspace, name: str) -> Path:
    """The place of a file in the profile's folder, which no name can lead out of."""
    parts = name.split("/") if isinstance(name, str) and name.isprintable() else [""]
    if any(part in ("", "..") or "\\" in part or system.is_reserved(part) for part in parts):
        raise InputError(
            f"{name!r} is not a file in the profile's folder. Give a name such as USER.md."
        )
    return ws.folder.joinpath(*parts)
