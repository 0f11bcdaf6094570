"""What the ledger's files hold as of any change.

The contents stay in memory while a profile is open, and move from one change to another by
replaying only what lies between. Writing files, diffs, merges and the Git mirror all use this.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from citemem.documents import paths
from citemem.documents.disk import edition
from citemem.documents.layout import Entry, Page, Piece, section_name
from citemem.documents.markdown import as_item
from citemem.ledger.changes import last_seq
from citemem.ledger.ops import load_ops
from citemem.ledger.replay import BlockRow, FactRow, replay
from citemem.store.database import Database
from citemem.store.workspace import Workspace

# Where a fact stands comes as one column, as a large profile's load time goes by its columns.
_APART = "\x1f"
_ACTIVE = (
    f"SELECT lineage, id, text, doc || '{_APART}' || COALESCE(project, persona, '') || '{_APART}' "
    f"|| COALESCE(speaker, '') || '{_APART}' || topic FROM facts "
    "WHERE profile = :p AND status = 'active' AND text <> ''"
)
_RENDERS_KEPT = 8


class Step(NamedTuple):
    """A file's text on either side of a change. None is no file."""

    path: str
    before: str | None
    after: str | None


class Contents:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._pages: dict[str, Page] = {}
        self._renders: dict[tuple[str, int], str] = {}
        with db.snapshot():
            self.seq = last_seq(db)
            facts = db.all(_ACTIVE)
            blocks = db.all(f"SELECT {', '.join(BlockRow._fields)} FROM blocks WHERE profile = :p")
        self._add(facts, [BlockRow._make(row) for row in blocks])

    def paths(self) -> list[str]:
        """The files that hold something, and those that every profile has."""
        return sorted({*paths.STANDING, paths.DREAMS, *filter(self.holds, self._pages)})

    def holds(self, path: str) -> bool:
        page = self._pages.get(path)
        standing = path in paths.STANDING or path == paths.DREAMS
        return standing or bool(page and (page.entries or page.blocks))

    def count(self, path: str) -> int:
        return len(self._page(path).entries)

    def pieces(self, path: str) -> list[Piece]:
        return self._page(path).pieces()

    def text(self, path: str) -> str:
        key = (path, self.seq)
        if key not in self._renders:
            if len(self._renders) >= _RENDERS_KEPT:
                del self._renders[next(iter(self._renders))]
            self._renders[key] = self._page(path).text()
        return self._renders[key]

    def move_to(self, seq: int) -> set[str]:
        """Become the contents just after a change, and give the files that may differ."""
        low, high = sorted((self.seq, seq))
        self.seq = seq
        if low == high:
            return set()
        subjects = self._db.all(
            "SELECT lineage, block FROM ops WHERE profile = :p AND seq > :low AND seq <= :high",
            low=low,
            high=high,
        )
        lineages, blocks = ({row[n] for row in subjects} - {None} for n in (0, 1))
        ops = load_ops(self._db, "o.lineage IN (:ids)", ids=list(lineages)) if lineages else []
        ops += load_ops(self._db, "o.block IN (:ids)", ids=list(blocks)) if blocks else []
        facts, _, placed = replay([op for op in ops if op.seq <= seq])
        # A fact erased since has no text, and so is missing from the past too.
        active = [_as_loaded(fact) for fact in facts if fact.status == "active" and fact.text]
        touched = {path for path, page in self._pages.items() if page.drop(lineages, blocks)}
        return touched | self._add(active, placed)

    def step(self, seq: int) -> list[Step]:
        """Move to just after a change, and give each file that it altered."""
        self.move_to(seq)
        touched = sorted(self.move_to(seq - 1))
        before = [self.text(path) if self.holds(path) else None for path in touched]
        self.move_to(seq)
        after = [self.text(path) if self.holds(path) else None for path in touched]
        return [step for step in map(Step, touched, before, after) if step.before != step.after]

    def forget_renders(self) -> None:
        self._renders.clear()

    def _page(self, path: str) -> Page:
        if path not in self._pages:
            self._pages[path] = Page(path)
        return self._pages[path]

    def _add(self, facts: Sequence[Sequence[Any]], blocks: Sequence[BlockRow]) -> set[str]:
        places: dict[str, tuple[str, str, list[Entry]]] = {}
        for lineage, fact, text, place in facts:
            if place not in places:
                places[place] = (*_where(place), [])
            _, section, entries = places[place]
            entries.append(Entry(lineage, fact, section, text, as_item(text)))
        touched = set()
        for path, _, entries in places.values():
            self._page(path).add(entries)
            touched.add(path)
        for path, own in groupby(sorted(blocks, key=attrgetter("doc")), key=attrgetter("doc")):
            self._page(path).add(blocks=list(own))
            touched.add(path)
        return touched


def _where(place: str) -> tuple[str, str]:
    """The file and the section that show a fact."""
    path, owner, speaker, topic = place.split(_APART, 3)
    whose = speaker or (owner if path == paths.DREAMS else None)
    section = section_name(f"{topic} ({whose})" if whose else topic)
    return paths.skill_path(topic) if paths.is_skill(path) else path, section


def _as_loaded(fact: FactRow) -> tuple[int, int, str, str]:
    place = (fact.doc, fact.project or fact.persona or "", fact.speaker or "", fact.topic)
    return fact.lineage, fact.id, fact.text, _APART.join(place)


@contextmanager
def contents_of(ws: Workspace) -> Iterator[Contents]:
    """The present contents, for the caller alone to move about."""
    # Taken out while in use, so that no other thread shares it and no failure leaves it half moved.
    contents, stamp = ws.cache.pop("contents", (None, None))
    opened = edition(ws)
    if contents is None or stamp != (opened, _change_id(ws, contents.seq)):
        contents = Contents(ws.db)
    contents.move_to(last_seq(ws.db))
    yield contents
    ws.cache["contents"] = contents, (opened, _change_id(ws, contents.seq))


def _change_id(ws: Workspace, seq: int) -> str | None:
    """A change that was rolled back leaves its number to another, but not its id."""
    found: str | None = ws.db.value(
        "SELECT id FROM changes WHERE profile = :p AND seq = :seq", seq=seq
    )
    return found
