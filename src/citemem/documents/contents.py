"""What the ledger's files hold as of any change.

The contents stay in memory while a profile is open, and move from one change to another by
replaying only what lies between. Writing files, diffs, merges and the Git mirror all use this.
"""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from typing import Any, NamedTuple

from citemem.documents import paths
from citemem.documents.disk import edition
from citemem.documents.layout import Entry, Page, Piece, section_name
from citemem.documents.markdown import as_item, inert
from citemem.ledger.blocks import find_blocks
from citemem.ledger.facts import FACTS
from citemem.ledger.ops import find_ops, subjects_between
from citemem.ledger.replay import BlockRow, replay
from citemem.store.database import Database
from citemem.store.log import CHANGES, last_seq
from citemem.store.workspace import Workspace

_SHOWN = ("lineage", "id", "text", "doc", "topic", "project", "persona", "speaker")
_RENDERS_KEPT = 8

ERASED_MARK = "\x00"
"""With a hash after it, this stands for an erased fact. No file or stored text can hold it."""


class Step(NamedTuple):
    """A file's text on either side of a change. None is no file."""

    path: str
    before: str | None
    after: str | None


class _Move(NamedTuple):
    """The lineages and blocks that differ between two changes, and what they become, by file."""

    lineages: set[int]
    blocks: set[int]
    entries: dict[str, list[Entry]]
    placed: dict[str, list[BlockRow]]


class Contents:
    """An erased fact is missing from the past too, unless `mark_erased` keeps its place."""

    def __init__(self, db: Database, *, mark_erased: bool = False) -> None:
        self._db = db
        self._mark_erased = mark_erased
        self._pages: dict[str, Page] = {}
        self._renders: dict[tuple[str, int], str] = {}
        with db.snapshot():
            self.seq = last_seq(db)
            facts = [row for row in FACTS.rows(db, _SHOWN, status="active") if row["text"]]
            blocks = find_blocks(db)
        self._apply(_Move(set(), set(), _entries(facts), _by_file(blocks)))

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

    def outline(self, path: str) -> list[Entry | str]:
        return self._page(path).outline()

    def text(self, path: str) -> str:
        key = (path, self.seq)
        if key not in self._renders:
            if len(self._renders) >= _RENDERS_KEPT:
                del self._renders[next(iter(self._renders))]
            self._renders[key] = self._page(path).text()
        return self._renders[key]

    def move_to(self, seq: int) -> set[str]:
        """Become the contents just after a change, and give the files that may differ."""
        if seq == self.seq:
            return set()
        move = self._plan(seq)
        touched = self._touched(move)
        self._apply(move)
        self.seq = seq
        return touched

    def step(self, seq: int) -> list[Step]:
        """Move to just after a change, and give each file that it altered."""
        self.move_to(seq - 1)
        move = self._plan(seq)
        touched = sorted(self._touched(move))
        before = [self.text(path) if self.holds(path) else None for path in touched]
        self._apply(move)
        self.seq = seq
        after = [self.text(path) if self.holds(path) else None for path in touched]
        return [step for step in map(Step, touched, before, after) if step.before != step.after]

    def forget_renders(self) -> None:
        self._renders.clear()

    def _page(self, path: str) -> Page:
        if path not in self._pages:
            self._pages[path] = Page(path)
        return self._pages[path]

    def _plan(self, seq: int) -> _Move:
        lineages, blocks = subjects_between(self._db, *sorted((self.seq, seq)))
        ops = find_ops(self._db, lineage=list(lineages)) if lineages else []
        ops += find_ops(self._db, block=list(blocks)) if blocks else []
        facts, _, placed = replay([op for op in ops if op.seq <= seq])
        if self._mark_erased:
            facts = [fact._replace(text=fact.text or ERASED_MARK + fact.hash) for fact in facts]
        active = [fact for fact in facts if fact.status == "active" and fact.text]
        return _Move(lineages, blocks, _entries(map(attrgetter(*_SHOWN), active)), _by_file(placed))

    def _touched(self, move: _Move) -> set[str]:
        left = (path for path, page in self._pages.items() if page.has(move.lineages, move.blocks))
        return {*left, *move.entries, *move.placed}

    def _apply(self, move: _Move) -> None:
        for page in self._pages.values():
            page.drop(move.lineages, move.blocks)
        for path in {*move.entries, *move.placed}:
            self._page(path).add(move.entries.get(path, ()), move.placed.get(path, ()))


def _entries(facts: Iterable[Sequence[Any]]) -> dict[str, list[Entry]]:
    """Rows of `_SHOWN` by file. A large profile has many facts, and few places for them."""
    files: dict[str, list[Entry]] = {}
    places: dict[tuple[Any, ...], tuple[str, list[Entry]]] = {}
    for lineage, fact, text, doc, topic, project, persona, speaker in facts:
        place = doc, topic, project or persona, speaker
        if (known := places.get(place)) is None:
            path, section = _where(*place)
            known = places[place] = section, files.setdefault(path, [])
        section, entries = known
        text = inert(text)
        # A named tuple's own constructor takes twice as long.
        entries.append(tuple.__new__(Entry, (lineage, fact, section, text, as_item(text))))
    return files


def _where(doc: str, topic: str, owner: str | None, speaker: str | None) -> tuple[str, str]:
    """The file and the section that show a fact."""
    whose = speaker or (owner if doc == paths.DREAMS else None)
    section = section_name(f"{topic} ({whose})" if whose else topic)
    return paths.skill_path(doc, topic) if paths.is_skill(doc) else doc, section


def _by_file(blocks: Iterable[BlockRow]) -> dict[str, list[BlockRow]]:
    files: dict[str, list[BlockRow]] = {}
    for block in blocks:
        files.setdefault(block.doc, []).append(block)
    return files


@contextmanager
def contents_of(ws: Workspace) -> Iterator[Contents]:
    """Lend the present contents to one caller, who may move them to any other change."""
    # Taken out while in use, so that no other thread shares it and no failure leaves it half moved.
    contents, stamp = ws.cache.pop("contents", (None, None))
    opened = edition(ws)
    if contents is None or stamp != (opened, _change_id(ws, contents.seq)):
        with _collector_paused():
            contents = Contents(ws.db)
    contents.move_to(last_seq(ws.db))
    yield contents
    ws.cache["contents"] = contents, (opened, _change_id(ws, contents.seq))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause garbage collection.

    Loading many rows would set off a needless sweep of the host's whole heap.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _change_id(ws: Workspace, seq: int) -> str | None:
    """The id of a change. Unlike its number, an id is not reused after a failed transaction."""
    found: str | None = CHANGES.value(ws.db, "id", seq=seq)
    return found
