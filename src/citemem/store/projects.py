"""Naming a project from its folder, so that clones and worktrees share one memory."""

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from citemem.store.database import Database
from citemem.store.table import Table

PROJECT_ALIASES = Table(
    "project_aliases", names={"project": "a project's name"}, codes=["alias", "birthmark"]
)


class Place(NamedTuple):
    """The names that a folder goes by. `birthmark` tells a repository from a later one there."""

    root: Path
    by_path: str
    by_origin: str | None
    birthmark: str


def locate(folder: str | os.PathLike[str]) -> Place:
    """Work out a folder's names.

    Git's files are read directly, since a hook has no time to start `git`.
    """
    start = Path(os.path.realpath(os.path.expanduser(folder)))
    root, git = _repository(start) or (start, None)
    origin = normalise_origin(_origin_url(git)) if git else ""
    birth = _read(git / "logs" / "HEAD", 4096).partition("\n")[0] if git else ""
    return Place(
        root=root,
        by_path=_name(root.name, str(root)),
        by_origin=_name(origin.rpartition("/")[2], origin) if origin else None,
        birthmark=_digest(birth) if birth and origin else "",
    )


def elsewhere(folder: str) -> Place:
    """Another machine's folder, named by its path without a look at this machine's disk."""
    root = Path(os.path.normpath(folder))
    return Place(root, _name(root.name, str(root)), None, "")


def normalise_origin(url: str) -> str:
    """`host/path`, alike for SSH and HTTPS, without credentials, port or `.git`."""
    address = re.sub(r"^[a-z+]+://", "", url.strip(), flags=re.I)
    has_scheme = address != url.strip()
    address = re.sub(r"^[^/]*@", "", address)
    address = re.sub(r"^([^/:]+):\d*/?" if has_scheme else r"^([^/:]+):/?", r"\1/", address)
    return address.lower().rstrip("/").removesuffix(".git")


def resolve(db: Database, place: Place) -> str:
    """The project's name: the one it was first given, even if `origin` has changed since."""
    known = _aliases(db, place)
    if place.by_origin in known:
        return known[place.by_origin][0]
    if place.by_path in known:
        project, birthmark = known[place.by_path]
        if not place.by_origin or birthmark in ("", place.birthmark):
            return project
    return place.by_origin or place.by_path


def register(db: Database, place: Place) -> str:
    """Note a folder's present names, and give its project."""
    project = resolve(db, place)
    known = _aliases(db, place)
    for alias, birthmark in ((place.by_path, place.birthmark), (place.by_origin, "")):
        if alias and known.get(alias) != (project, birthmark):
            db.run(
                "INSERT INTO project_aliases VALUES (:p, :alias, :project, :birthmark) "
                "ON CONFLICT (profile, alias) DO UPDATE "
                "SET project = excluded.project, birthmark = excluded.birthmark",
                alias=alias,
                project=project,
                birthmark=birthmark,
            )
    return project


def project_names(db: Database) -> list[str]:
    return sorted(db.column("SELECT DISTINCT project FROM project_aliases WHERE profile = :p"))


def _aliases(db: Database, place: Place) -> dict[str, tuple[str, str]]:
    rows = db.all(
        "SELECT alias, project, birthmark FROM project_aliases "
        "WHERE profile = :p AND alias IN (:path, :origin)",
        path=place.by_path,
        origin=place.by_origin or "",
    )
    return {alias: (project, birthmark) for alias, project, birthmark in rows}


def _repository(start: Path) -> tuple[Path, Path] | None:
    """The main work tree, and the Git folder that its worktrees share."""
    for folder in (start, *start.parents):
        git = folder / ".git"
        if os.path.isfile(git / "HEAD"):
            return folder, git
        pointer = _read(git, 4096).strip()
        if pointer.startswith("gitdir:"):
            own = folder / pointer.removeprefix("gitdir:").strip()
            shared = Path(os.path.realpath(own / _read(own / "commondir", 4096).strip()))
            return (shared.parent if shared.name == ".git" else folder), shared
    return None


def _origin_url(git: Path) -> str:
    in_origin = False
    for raw in _read(git / "config", 1 << 20).splitlines():
        line = raw.strip()
        if line.startswith("["):
            in_origin = line.lower().replace(" ", "").startswith('[remote"origin"]')
        elif in_origin and line.partition("=")[0].strip().lower() == "url":
            return line.partition("=")[2].strip().strip('"')
    return ""


def _read(file: Path, most: int) -> str:
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            return stream.read(most)
    except (OSError, ValueError):
        return ""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:8]


def _name(label: str, identity: str) -> str:
    slug = re.sub(r"[^a-z0-9]+", "-", label.lower())[:40].strip("-")
    return f"{slug or 'project'}-{_digest(identity)}"
