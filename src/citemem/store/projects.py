"""Naming a project from its folder, so that clones and worktrees share one memory."""

import os
import re
from pathlib import Path

from citemem.quick_typing import NamedTuple
from citemem.store.database import Database
from citemem.store.table import Table
from citemem.text.decoding import BOM
from citemem.text.hashes import sha256_hex

PROJECT_ALIASES = Table(
    "project_aliases", names={"project": "a project's name"}, codes=["alias", "birthmark"]
)


_LEFT = "left"
"""In place of a path's birthmark: its repository has since been seen in another folder."""


class Place(NamedTuple):
    """The names that a folder goes by. `birthmark` tells a repository from a later one there.

    `root` is the main worktree. `worktree` is the one that holds the folder, with its own `git`.
    `by_disk` names a repository with no remote, in a way that outlasts renaming its folder.
    """

    root: Path
    by_path: str
    by_origin: str | None
    birthmark: str
    worktree: Path
    git: Path | None = None
    by_disk: str | None = None


def locate(folder: str | os.PathLike[str]) -> Place:
    """Work out a folder's names.

    Git's files are read directly, since a hook has no time to start `git`.
    """
    start = Path(os.path.realpath(os.path.expanduser(folder)))
    root, git, worktree, own_git = _repository(start) or (start, None, start, None)
    origin = normalise_origin(_origin_url(git)) if git else ""
    birth = _read(git / "logs" / "HEAD", 4096).partition("\n")[0] if git else ""
    return Place(
        root=root,
        by_path=_name(root.name, str(root)),
        by_origin=_name(origin.rpartition("/")[2], origin) if origin else None,
        birthmark=_digest(birth) if birth and origin else "",
        worktree=worktree,
        git=own_git,
        by_disk=_by_disk(git) if git and not origin else None,
    )


def branch_of(place: Place) -> str | None:
    head = _read(place.git / "HEAD", 4096).strip() if place.git else ""
    name = head.partition("ref: refs/heads/")[2]
    # A repository that keeps its branches in a reftable has this stand-in.
    return name if name not in ("", ".invalid") else None


def has_worktrees(place: Place) -> bool:
    """Whether the repository has more than its main worktree."""
    return place.worktree != place.root or bool(place.git and any(place.git.glob("worktrees/*")))


def elsewhere(folder: str) -> Place:
    """Another machine's folder, named by its path without a look at this machine's disk."""
    root = Path(os.path.normpath(folder))
    return Place(root, _name(root.name, str(root)), None, "", root)


def normalise_origin(url: str) -> str:
    """`host/path`, alike for SSH and HTTPS, without credentials, port or `.git`."""
    address = re.sub(r"^[A-Za-z+]+://", "", url.strip())
    has_scheme = address != url.strip()
    address = re.sub(r"^[^/]*@", "", address)
    address = re.sub(r"^([^/:]+):\d*/?" if has_scheme else r"^([^/:]+):/?", r"\1/", address)
    return address.lower().rstrip("/").removesuffix(".git")


def resolve(db: Database, place: Place) -> str:
    """The project's name: the one it was first given, even if `origin` has changed since."""
    known = _aliases(db, place)
    if place.by_origin in known:
        return known[place.by_origin][0]
    if place.by_disk in known:
        return known[place.by_disk][0]
    if place.by_path in known:
        project, birthmark = known[place.by_path]
        if birthmark == _LEFT and not place.by_origin:
            return _name(place.root.name, f"{place.root} {place.by_disk}")
        if not place.by_origin or birthmark in ("", place.birthmark):
            return project
    return place.by_origin or place.by_path


def register(db: Database, place: Place) -> str:
    """Note a folder's present names, and give its project."""
    project = resolve(db, place)
    known = _aliases(db, place)
    # The row for the repository itself holds the path at which it was last seen.
    last_path = known.get(place.by_disk or "", ("", place.by_path))[1]
    if last_path != place.by_path:
        PROJECT_ALIASES.update(db, {"birthmark": _LEFT}, alias=last_path, project=project)
    names = {place.by_path: place.birthmark, place.by_origin: "", place.by_disk: place.by_path}
    for alias, birthmark in names.items():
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


def add_alias(db: Database, alias: str, project: str) -> None:
    """Note a name that another computer has for a project, unless it is known here."""
    db.run(
        "INSERT INTO project_aliases VALUES (:p, :alias, :project, '') "
        "ON CONFLICT (profile, alias) DO NOTHING",
        alias=alias,
        project=project,
    )


def project_names(db: Database) -> list[str]:
    return sorted(db.column("SELECT DISTINCT project FROM project_aliases WHERE profile = :p"))


def _aliases(db: Database, place: Place) -> dict[str, tuple[str, str]]:
    rows = db.all(
        "SELECT alias, project, birthmark FROM project_aliases "
        "WHERE profile = :p AND alias IN (:path, :origin, :disk)",
        path=place.by_path,
        origin=place.by_origin or "",
        disk=place.by_disk or "",
    )
    return {alias: (project, birthmark) for alias, project, birthmark in rows}


def _repository(start: Path) -> tuple[Path, Path, Path, Path] | None:
    """The main worktree and the Git folder that all share, then this worktree and its own."""
    for folder in (start, *start.parents):
        git = folder / ".git"
        if os.path.isfile(git / "HEAD"):
            return folder, git, folder, git
        pointer = _read(git, 4096).strip()
        if pointer.startswith("gitdir:"):
            own = folder / pointer.removeprefix("gitdir:").strip()
            shared = Path(os.path.realpath(own / _read(own / "commondir", 4096).strip()))
            return (shared.parent if shared.name == ".git" else folder), shared, folder, own
    return None


def _by_disk(git: Path) -> str | None:
    """Git writes `description` once. A rename keeps its inode and its time; a copy does not."""
    try:
        status = os.stat(git / "description")
    except OSError:
        return None
    identity = f"{status.st_ino} {status.st_mtime_ns}"
    return "disk:" + sha256_hex(identity.encode())[:16]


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
        with file.open(encoding="utf-8", errors="replace") as stream:
            return stream.read(most).removeprefix(BOM)
    except (OSError, ValueError):
        return ""


def _digest(text: str) -> str:
    return sha256_hex(text.encode("utf-8", "replace"))[:8]


def _name(label: str, identity: str) -> str:
    slug = re.sub(r"[^a-z0-9]+", "-", label.lower())[:40].strip("-")
    return f"{slug or 'project'}-{_digest(identity)}"
