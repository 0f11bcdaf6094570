"""Merging the layouts of a file that was edited by hand on two computers at once.

Each edit fixes the whole layout as its person saw it. Left alone, the two would be shuffled
together, with every heading twice. So they are merged section by section.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from citemem.documents import positions
from citemem.documents.markdown import fact_text, heading_of
from citemem.ledger.blocks import find_blocks
from citemem.ledger.draft import Draft
from citemem.ledger.facts import FACTS
from citemem.ledger.ops import find_ops, grouped
from citemem.ledger.replay import BlockRow, replay_block
from citemem.store import synced
from citemem.store.database import Database
from citemem.store.synced import SYNCED
from citemem.sync.order import history_of, rank

_Rank = tuple[int, str]


class _Seen(NamedTuple):
    """A block in one computer's layout, with when it was made and when a person last placed it."""

    block: BlockRow
    content: Hashable
    made: _Rank
    placed: _Rank


_Line = list[_Seen]
"""The blocks that stand for one line of the merged file."""
_Sections = dict[Hashable, list[_Line]]


def merge_layouts(draft: Draft, doc: str) -> None:
    if SYNCED.count(draft.ws.db, doc=doc, head=1) < 2:
        return
    merged: _Sections = {}
    for layout in _layouts(draft.ws.db, doc):
        merged = _merge_sections(merged, _sections(layout))
    lines = _once([line for section in merged.values() for line in section])
    kept = [min(line, key=lambda seen: seen.made).block for line in lines]
    places = positions.fill([block.position for block in kept])
    with draft.in_bulk():
        for line, block, position in zip(lines, kept, places, strict=True):
            source = max(line, key=lambda seen: (seen.placed, seen.block == block)).block.source
            if (block.position, block.source) != (position, source):
                where = {"doc": doc, "position": position, "lineage": block.lineage}
                draft.place(block.id, source, pin=True, **where)
            for extra in sorted({seen.block.id for seen in line} - {block.id}):
                draft.remove(extra)


def show_once(draft: Draft, lineages: list[int]) -> None:
    """Keep one line where two facts with a line each have become one lineage.

    A line that a person typed twice says the same both times, and stays.
    """
    db = draft.ws.db
    lines: dict[tuple[str, int | None], list[BlockRow]] = {}
    for block in sorted(find_blocks(db, lineage=lineages), key=lambda block: block.position):
        lines.setdefault((block.doc, block.lineage), []).append(block)
    for (_, lineage), blocks in lines.items():
        said = {block.id: fact_text(block.source or "") for block in blocks}
        if len(set(said.values())) > 1:
            standing = FACTS.value(db, "text", lineage=lineage, status="active")
            kept = standing if standing in said.values() else said[blocks[0].id]
            for block in (block for block in blocks if said[block.id] != kept):
                draft.remove(block.id)


def _layouts(db: Database, doc: str) -> Iterator[list[_Seen]]:
    """The blocks that still stand, in the order that each computer last had them."""
    links = {link.uid: link for link in synced.find_links(db, doc=doc)}
    by_op = {link.id: link for link in links.values()}
    ops = find_ops(db, id=list(by_op))
    standing = {block.id: block for block in find_blocks(db, doc=doc)}
    for head in sorted((link for link in links.values() if link.head), key=rank):
        seen, found = history_of(head, links), []
        for number, own in grouped((op for op in ops if by_op[op.id].uid in seen), "block").items():
            if number in standing and (row := replay_block(own)):
                by_hand = [op for op in own if op.kind == "place" and not op.data.get("pin")]
                placed = rank(by_op[by_hand[-1].id]) if by_hand else (0, "")
                found.append((row.position, rank(by_op[own[0].id]), placed, standing[number]))
        repeats: Counter[Hashable] = Counter()
        layout = []
        for _, made, placed, block in sorted(found):
            repeats[block.lineage] += 1
            text = (block.source or "").strip()
            content = (block.lineage, repeats[block.lineage]) if block.lineage else text
            layout.append(_Seen(block, content, made, placed))
        yield layout


def _sections(layout: list[_Seen]) -> _Sections:
    sections: _Sections = {None: (lines := [])}
    repeats: Counter[str] = Counter()
    for seen in layout:
        if isinstance(seen.content, str) and heading_of(seen.content):
            repeats[seen.content] += 1
            lines = sections[seen.content, repeats[seen.content]] = []
        lines.append([seen])
    return sections


def _merge_sections(first: _Sections, second: _Sections) -> _Sections:
    """A section that only the second has goes before the next one that both have."""
    order = list(first)
    waiting: list[Hashable] = []
    for name in second:
        if name in first:
            at = order.index(name)
            order[at:at], waiting = waiting, []
        else:
            waiting.append(name)
    shared = _blocks(first) & _blocks(second)
    return {
        name: _merge_lines(first.get(name, []), second.get(name, []), shared)
        for name in order + waiting
    }


def _blocks(sections: _Sections) -> set[int]:
    return {seen.block.id for lines in sections.values() for line in lines for seen in line}


def _merge_lines(first: list[_Line], second: list[_Line], shared: set[int]) -> list[_Line]:
    def key(line: _Line) -> Hashable:
        return next((seen.block.id for seen in line if seen.block.id in shared), line[0].content)

    merged: list[_Line] = []
    keys = [list(map(key, lines)) for lines in (first, second)]
    for tag, a, b, c, d in SequenceMatcher(None, keys[0], keys[1]).get_opcodes():
        if tag == "equal":
            merged += [one + other for one, other in zip(first[a:b], second[c:d], strict=True)]
        else:
            merged += first[a:b] + second[c:d]
    return merged


def _once(lines: list[_Line]) -> list[_Line]:
    """A line that one computer moved stands only where a person last put it."""
    owners: dict[Hashable, _Line] = {}
    for line in sorted(lines, key=lambda line: max(seen.placed for seen in line), reverse=True):
        names = [seen.content if seen.block.lineage else seen.block.id for seen in line]
        names += [seen.block.id for seen in line]
        owner = next((owners[name] for name in names if name in owners), line)
        owners |= dict.fromkeys(names, owner)
        if owner is not line:
            owner += line
            line.clear()
    return list(filter(None, lines))
