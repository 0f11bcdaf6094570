"""Personas and projects' names: small tables, whose rows stand whole in their links."""

from collections.abc import Callable
from typing import Any

from citemem.config import check_name
from citemem.documents import paths
from citemem.ledger import cache
from citemem.ledger.ops import find_ops, relabel
from citemem.store import synced
from citemem.store.database import Database
from citemem.store.personas import add_persona, personas, set_archived
from citemem.store.profiles import raise_epoch
from citemem.store.projects import PROJECT_ALIASES, add_alias
from citemem.store.synced import SYNCED, UNSENT, Link
from citemem.sync.carried import uid_of
from citemem.transcript.sessions import SESSIONS
from citemem.transcript.summaries import SUMMARIES
from citemem.transcript.turn_rows import TURNS


def gather_notes(db: Database, is_excluded: Callable[[str | None], bool]) -> None:
    notes: dict[str, tuple[str, dict[str, Any]]] = {
        uid_of("persona", name): ("personas", {"name": name, "archived": archived})
        for name, archived in personas(db).items()
    }
    # An alias with a birthmark is the path of one clone, and means nothing elsewhere.
    for alias, project in PROJECT_ALIASES.rows(db, ["alias", "project"], birthmark=""):
        if not is_excluded(project):
            row = {"alias": alias, "project": project}
            notes[uid_of("project", alias, project)] = "projects", row
    known = {link.uid: link for link in synced.find_links(db, uid=list(notes))}
    for uid, (kind, row) in notes.items():
        if uid not in known:
            synced.add_links(db, [Link(uid, kind, extra=row)])
        elif known[uid].extra != row:
            edited = {"extra": row, "edits": known[uid].edits + 1, "file": UNSENT}
            synced.change_links(db, edited, uid=uid)


def take_persona(db: Database, row: dict[str, Any]) -> None:
    add_persona(db, check_name("persona", row["name"]))
    set_archived(db, row["name"], row["archived"])


def project_here(db: Database, name: str | None) -> str | None:
    """This computer's name for another one's project."""
    if not name:
        return name
    known: str | None = PROJECT_ALIASES.value(db, "project", alias=name, birthmark="")
    return known or check_name("project", name)


def take_project(db: Database, row: dict[str, Any]) -> None:
    """Another computer knows that two names are one project, as when `origin` was added later."""
    names = row["alias"], row["project"]
    first, second = (str(project_here(db, name)) for name in names)
    kept, dropped = (first, second)
    if not PROJECT_ALIASES.exists(db, project=first):
        kept, dropped = second, first
    if kept != dropped:
        _rename(db, dropped, kept)
    for name in names:
        add_alias(db, name, kept)


def _rename(db: Database, old: str, new: str) -> None:
    names = {old: new, paths.project_memory(old): paths.project_memory(new)}
    for table in (TURNS, SESSIONS, SUMMARIES, PROJECT_ALIASES):
        table.rewrite(db, "project", lambda name: names.get(name, name))
    SYNCED.rewrite(db, "doc", lambda name: names.get(name, name))
    renamed = [
        (op, {key: names[op.data[key]]})
        for op in find_ops(db)
        for key in ("project", "doc")
        if op.data.get(key) in names
    ]
    for op, labels in renamed:
        relabel(db, op, labels)
    if renamed:
        cache.rebuild(db)
        raise_epoch(db)
