"""Telling the projects that `memory.exclude` keeps out of the folder, and copies of their words."""

import json
import os
from functools import cached_property
from pathlib import Path

from citemem.documents.markdown import heading_of
from citemem.ledger.facts import FACTS
from citemem.ledger.ops import OPS, Op, find_ops
from citemem.store.database import Database
from citemem.store.projects import PROJECT_ALIASES, elsewhere, locate
from citemem.store.synced import HELD, SYNCED, links_of_ops
from citemem.store.workspace import Workspace
from citemem.text.words import normalise

_MARK = "sync.excluded"


class Excluded:
    """A project's name holds only a hash of its path, so the excluded folders are searched.

    That happens once for each project, until the setting changes.
    """

    def __init__(self, ws: Workspace) -> None:
        self._db = ws.db
        entries = (entry.strip() for entry in ws.config["memory.exclude"] if entry.strip())
        self._folders = sorted(
            os.path.realpath(Path.home() / os.path.expanduser(entry)) for entry in entries
        )
        folders, verdicts = json.loads(self._db.mark(_MARK) or "[null, {}]")
        self.has_changed = folders != self._folders
        self._verdicts: dict[str, bool] = {} if self.has_changed else verdicts

    def holds(self, project: str | None) -> bool:
        if not project or not self._folders:
            return False
        if project not in self._verdicts:
            names = {project, *PROJECT_ALIASES.column(self._db, "alias", project=project)}
            # A folder that has since been deleted can still be known by its name.
            slugs = {name.rpartition("-")[0] for name in names}
            guesses = {_by_path(folder, slug) for folder in self._folders for slug in slugs}
            self._verdicts[project] = not names.isdisjoint({*guesses, *self._names})
            self.save()
        return self._verdicts[project]

    def save(self) -> None:
        self._db.set_mark(_MARK, json.dumps([self._folders, self._verdicts]))
        self.has_changed = False

    @cached_property
    def _names(self) -> set[str | None]:
        names: set[str | None] = set(map(_by_path, self._folders))
        for top in self._folders:
            for folder, inside, files in os.walk(top):
                names.add(_by_path(folder))
                if ".git" in inside or ".git" in files:
                    place = locate(folder)
                    names |= {place.by_path, place.by_origin}
                inside[:] = [name for name in inside if name != ".git"]
        return names


def shows_withheld(db: Database, op: Op, doc: str | None) -> bool:
    """Whether a block copies the words, or the heading, of nothing but withheld facts.

    A hand edit stores every line of its file, and USER.md may show what an excluded project taught.
    """
    if not op.text or not SYNCED.exists(db, file=HELD):
        return False
    if lineage := op.data.get("lineage"):
        said = {each.id: normalise(each.text or "") for each in find_ops(db, lineage=lineage)}
        line = normalise(op.text)
        shown = max((text for text in said.values() if text in line), key=len, default="")
        links = links_of_ops(db, id=[number for number in said if shown and said[number] == shown])
    elif op.data.get("pin") and (heading := heading_of(op.text)):
        lineages = FACTS.column(db, "lineage", doc=doc, topic=heading[1])
        if OPS.exists(db, seq=op.seq, lineage=lineages):
            return False
        links = links_of_ops(db, lineage=lineages)
    else:
        return False
    return {link.file for link in links} == {HELD}


def _by_path(*parts: str) -> str:
    return elsewhere(os.path.join(*parts)).by_path
