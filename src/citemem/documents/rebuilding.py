"""Checking the files and the Git mirror against the ledger, and making them afresh."""

from citemem.documents import disk, generated, mirror, paths
from citemem.documents.contents import contents_of
from citemem.documents.disk import Home
from citemem.documents.markdown import BOM, lines_of
from citemem.documents.sync import sync
from citemem.documents.version_line import without_version
from citemem.errors import InputError
from citemem.store.workspace import Workspace


def rebuild(ws: Workspace) -> None:
    """Write every file again, and build a Git mirror in which no old object survives.

    Other homes of the profile do the same at their next sync. Call it outside a transaction.
    """
    with ws.lock():
        disk.new_edition(ws)
        ws.cache.pop("contents", None)
        if ws.files:
            # What a crash or an editor left half written.
            for pattern in (".*.tmp", ".*.new", ".*.edit.md"):
                for file in list(ws.folder.rglob(pattern)):
                    file.unlink(missing_ok=True)
            sync(ws)


def check(ws: Workspace) -> list[str]:
    """What still differs from the ledger after a sync."""
    if not ws.files:
        return []
    with ws.lock():
        sync(ws)
        home = Home(ws)
        with contents_of(ws) as contents:
            shown = sorted(filter(paths.is_two_way, {*contents.paths(), *home.files}))
            texts = {path: contents.text(path) for path in shown}
        found = [_problem(ws, home, path, text) for path, text in texts.items()]
        found += [f"{path} differs from the database" for path in generated.stale_files(ws)]
        return [*filter(None, found), *mirror.problems(ws)]


def _problem(ws: Workspace, home: Home, path: str, text: str) -> str | None:
    known = home.known(path)
    try:
        saved, _ = disk.text_of(disk.read(ws.folder / path, known), path)
    except InputError as error:
        return str(error)
    if known.written and known.written.status == "waiting":
        return None
    saved, _ = without_version(saved)
    withheld = set(known.written.withheld if known.written else ())
    lines = [line for n, line in enumerate(lines_of(saved.removeprefix(BOM))) if n not in withheld]
    same = "".join(lines).rstrip("\r\n") == text.removeprefix(BOM).rstrip("\r\n")
    return None if same else f"{path} differs from the database"
