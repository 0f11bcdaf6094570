"""A profile's rows as a whole: copying them to a fork's archive, finding archives, wiping."""

import re
from collections.abc import Collection, Iterator
from functools import cache

from citemem import system
from citemem.store import keys, schema
from citemem.store.connect import open_index, profile_names
from citemem.store.database import Database, Row
from citemem.store.log import ARCHIVE_OF
from citemem.store.profile_folders import profile_folder
from citemem.store.profiles import set_frozen_since
from citemem.store.workspace import Workspace

_PAGE = 2000


@cache
def tables() -> dict[str, tuple[str, ...]]:
    """Each table that every database has and keys by profile, with the rest of its key."""
    portable = "\n".join(schema.scripts("any", after=0))
    found = {}
    for name, body in re.findall(r"CREATE TABLE (\w+) \((.*?)\n\)", portable, re.S):
        if re.search(r"^\s*profile TEXT", body, re.M):
            key = re.search(r"PRIMARY KEY \(profile, ([^)]*)\)", body)
            found[name] = tuple(key[1].split(", ")) if key else ()
    return found


def pages(db: Database, table: str) -> Iterator[list[Row]]:
    """All of a profile's rows in a table, a few at a time."""
    key, ask = tables()[table], f"SELECT * FROM {table} WHERE profile = :p"
    if not key:
        yield db.all(ask)
        return
    columns, values = ", ".join(key), ", ".join(f":k_{name}" for name in key)
    order = f"ORDER BY {columns} LIMIT {_PAGE}"
    rows = db.all(f"{ask} {order}")
    while rows:
        yield rows
        last = {f"k_{name}": rows[-1][name] for name in key}
        rows = db.all(f"{ask} AND ({columns}) > ({values}) {order}", **last)


def wipe(db: Database, names: Collection[str]) -> None:
    for table in names:
        db.run(f"DELETE FROM {table} WHERE profile = :p")


def open_archive(ws: Workspace, name: str, *, timeout: float | None = None) -> Workspace:
    return Workspace(
        ws.home,
        profile=name,
        flags={key: ws.config[key] for key in ("database_url", "key_file")},
        clock=ws.clock,
        notify=ws.notify,
        timeout=ws.timeout if timeout is None else timeout,
        files=ws.files,
    )


def make_archive(ws: Workspace, copied: Collection[str]) -> str:
    """Copy some tables to a frozen profile beside this one. Call it inside a transaction."""
    name = stem = f"{ws.profile[:44]}@{ws.clock():%Y%m%d-%H%M%S}"
    taken, count = profile_names(ws.home, ws.config), 1
    while name in taken:
        count += 1
        name = f"{stem}-{count}"
    keys.inherit(ws.folder, profile_folder(ws.home, name))
    with open_archive(ws, name) as archive, archive.db.transaction():
        wipe(archive.db, ["profiles"])
        for table in ("profiles", *copied):
            for rows in pages(ws.db, table):
                archive.db.insert(table, *map(_without_profile, rows))
        for mark, value in ws.db.marks("last.").items():
            archive.db.set_mark(mark, value)
        set_frozen_since(archive.db, ws.now())
        archive.db.set_mark(ARCHIVE_OF, ws.profile)
    return name


def _without_profile(row: Row) -> dict[str, object]:
    return {name: value for name, value in dict(row).items() if name != "profile"}


def archive_names(ws: Workspace) -> list[str]:
    """The profile's archives, found by name and mark so that an interrupted fork's count too."""
    shape = re.compile(re.escape(ws.profile[:44]) + r"@\d{8}-\d{6}(-\d+)?")
    found = []
    for name in filter(shape.fullmatch, profile_names(ws.home, ws.config)):
        with open_archive(ws, name) as archive:
            if archive.db.mark(ARCHIVE_OF) == ws.profile:
                found.append(name)
    return found


def remove_archive(ws: Workspace, name: str) -> None:
    """Delete an archive. Its mark goes last, so that an interrupted removal can still find it."""
    with open_archive(ws, name) as archive:
        for entry in archive.folder.glob("*"):
            if entry.is_dir() and not entry.is_symlink():
                system.remove_tree(entry)
            elif entry.suffix in (".md", ".jsonl"):
                entry.unlink()
        with archive.db.transaction():
            open_index(archive.db).clear(terms=True)
            wipe(archive.db, [*tables(), *(["directory"] if ws.config["database_url"] else [])])
    if archive.folder.exists():
        system.remove_tree(archive.folder)
