"""The `.damaged` folder, where files that a rebuild would lose stay until the next erasure."""

import shutil
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from citemem import system
from citemem.documents import paths
from citemem.documents.session_logs import LOG_PATTERNS
from citemem.store.workspace import Workspace

FOLDER = ".damaged"

_GENERATED = (paths.DREAMS, paths.HISTORY, paths.SUMMARIES, *paths.SKILLS, *LOG_PATTERNS)
_UNTIL = "until the next erase, clear or fork"


def keep_mirror(ws: Workspace) -> None:
    """Copy the mirror into `.damaged`.

    The original stays, for the rebuild to take the user's work from.
    """
    git = ws.folder / ".git"
    if git.is_dir() and not git.is_symlink():
        place = _put_aside(ws, [])
        shutil.copytree(git, place / ".git", symlinks=True)
    else:
        place = _put_aside(ws, [git])
    ws.notify(
        "The Git mirror was damaged or altered, so it is rebuilt from the log. "
        f"The old one is in {place} {_UNTIL}."
    )


def keep_orphans(ws: Workspace) -> None:
    """Save the files that outlived their database, since they are the only record that is left."""
    files = [file for pattern in (*_GENERATED, ".git") for file in ws.folder.glob(pattern)]
    place = _put_aside(ws, files)
    ws.notify(
        f"The database that made the files in {ws.folder} is missing or was emptied, so a new one "
        f"starts from the Markdown. The old history and summaries are in {place} {_UNTIL}. "
        "To bring back a backup, run `citemem restore FILE --profile NEW`."
    )


def discard(ws: Workspace) -> None:
    """Delete the damaged copies whole, since they cannot be searched for erased words."""
    if (ws.folder / FOLDER).exists():
        system.remove_tree(ws.folder / FOLDER)


def _put_aside(ws: Workspace, files: Iterable[Path]) -> Path:
    places = (ws.folder / FOLDER / str(number) for number in count(1))
    place = next(place for place in places if not place.exists())
    for file in files:
        target = place / file.relative_to(ws.folder)
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        system.patiently(file.rename, target)
    return place
