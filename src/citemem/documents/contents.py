"""What the ledger's files hold as of any change.

The contents stay in memory while a profile is open, and move from one change to another by
replaying only what lies between. Writing files, diffs, merges and the Git mirror all use this.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from citemem.documents import layout, markdown, paths
from citemem.documents.disk import edition
from citemem.documents.layout import Entry, Piece
from citemem.ledger.changes import last_seq
from citemem.ledger.ops import load_ops
from citemem.ledger.replay import BlockRow, replay
from citemem.store.database import Database
from citemem.store.workspace import Workspace

_FIELDS = ("lineage", "id", "doc", "topic", "speaker", "project", "persona", "text")
_RENDERS_KEPT = 8


class Step(NamedTuple):
    """A file's text on either side of a change. None is no file."""

    path: str
    before: str | None
    after: str | None


class Contents:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._entries: dict[str, dict[int, Entry]] = {}
        self._blocks: dict[str, dict[int, BlockRow]] = {}
        self._renders: dict[tuple[str, int], str] = {}
        self._sections: dict[tuple[str, str], str] = {}
        with db.snapshot():
            self.seq = last_seq(db)
            facts = db.all(
                f"SELECT {', '.join(_FIELDS)} FROM facts WHERE profile = :p AND status = 'active'"
            )
            blocks = db.all(f"SELECT {', '.join(BlockRow._fields)} FROM blocks WHERE profile = :p")
        self._add(facts, [BlockRow._make(row) for row in blocks])

    def paths(self) -> list[str]:
        """The files that hold something, and those that every profile has."""
        held = [path for part in (self._entries, self._blocks) for path in part if part[path]]
        return sorted({*paths.STANDING, paths.DREAMS, *held})

    def holds(self, path: str) -> bool:
        standing = path in paths.STANDING or path == paths.DREAMS
        return standing or bool(self._entries.get(path) or self._blocks.get(path))

    def count(self, path: str) -> int:
        return len(self._entries.get(path, ()))

    def pieces(self, path: str) -> list[Piece]:
        return layout.lay_out(path, *self._parts(path))

    def text(self, path: str) -> str:
        key = (path, self.seq)
        if key not in self._renders:
            if len(self._renders) >= _RENDERS_KEPT:
                del self._renders[next(iter(self._renders))]
            self._renders[key] = layout.render(path, *self._parts(path))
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
        active = [[getattr(f, name) for name in _FIELDS] for f in facts if f.status == "active"]
        touched = _drop(self._entries, lineages) | _drop(self._blocks, blocks)
        return touched | self._add(active, placed)

    def step(self, seq: int) -> list[Step]:
        """Move to just after a change, and give each file that it altered."""
        self.move_to(seq)
        touched = sorted(self.move_to(seq - 1))
        before = [self.text(path) if self.holds(path) else None for path in touched]
        self.move_to(seq)
        after = [self.text(path) if self.holds(path) else None for path in touched]
        steps = map(Step, touched, before, after)
        return [step for step in steps if step.before != step.after]

    def forget_renders(self) -> None:
        self._renders.clear()

    def _parts(self, path: str) -> tuple[list[BlockRow], dict[int, Entry]]:
        return list(self._blocks.get(path, {}).values()), self._entries.get(path, {})

    def _add(self, facts: Sequence[Sequence[Any]], blocks: Sequence[BlockRow]) -> set[str]:
        touched = set()
        for lineage, fact, path, topic, speaker, project, persona, text in facts:
            if not text:
                # Erased since, and so missing from the past too.
                continue
            if path == paths.DREAMS:
                speaker = speaker or project or persona
            elif paths.is_skill(path):
                path = paths.skill_path(topic)
            entry = Entry(
                lineage, fact, self._section(topic, speaker), text, markdown.as_item(text)
            )
            self._entries.setdefault(path, {})[lineage] = entry
            touched.add(path)
        for block in blocks:
            self._blocks.setdefault(block.doc, {})[block.id] = block
            touched.add(block.doc)
        return touched

    def _section(self, topic: str, whose: str) -> str:
        if (topic, whose) not in self._sections:
            name = layout.section_name(f"{topic} ({whose})" if whose else topic)
            self._sections[topic, whose] = name
        return self._sections[topic, whose]


def _drop(part: dict[str, dict[int, Any]], keys: set[int]) -> set[str]:
    touched = set()
    for path, held in part.items():
        for key in held.keys() & keys:
            del held[key]
            touched.add(path)
    return touched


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
