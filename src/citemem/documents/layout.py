"""From blocks and facts to a file's text, with no database.

A block with a lineage shows that lineage's active fact. A fact with no block is placed here, at
the end of its topic's section, so adding it and undoing that leave nothing behind.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from citemem.documents import markdown, paths
from citemem.documents.markdown import BOM, is_blank, line_end
from citemem.ledger.replay import BlockRow

GENERATED = "<!-- Written by citemem from its database. Edits here are not kept. -->"


class Entry(NamedTuple):
    """An active fact. `item` is its text as a list item."""

    lineage: int
    fact: int
    section: str
    text: str
    item: str


class Piece(NamedTuple):
    """A stretch of a file. One with no `block` was placed by the layout."""

    text: str
    entry: Entry | None = None
    block: BlockRow | None = None


Run = Piece | list[Entry]
"""A piece, or facts that the layout placed together, which are many in a large file."""


def render(path: str, blocks: Collection[BlockRow], entries: Mapping[int, Entry]) -> str:
    runs, newline = _arrange(path, blocks, entries)
    return "".join(
        run.text
        if isinstance(run, Piece)
        else _ended("".join(map(attrgetter("item"), run)), newline)
        for run in runs
    )


def lay_out(path: str, blocks: Collection[BlockRow], entries: Mapping[int, Entry]) -> list[Piece]:
    """The same text as `render` gives, piece by piece."""
    runs, newline = _arrange(path, blocks, entries)
    pieces = []
    for run in runs:
        if isinstance(run, Piece):
            pieces.append(run)
        else:
            pieces += [Piece(_ended(entry.item, newline), entry) for entry in run]
    return pieces


def _ended(items: str, newline: str) -> str:
    return items if newline == "\n" else items.replace("\n", newline)


def _arrange(
    path: str, blocks: Collection[BlockRow], entries: Mapping[int, Entry]
) -> tuple[list[Run], str]:
    if paths.is_skill(path):
        return list(_skill(path, sorted(entries.values()))), "\n"
    ordered = sorted(blocks, key=attrgetter("position", "id"))
    newline = next(filter(None, (line_end(block.source or "") for block in ordered)), "\n")
    pieces = [piece for block in ordered if (piece := _shown(block, entries, newline))]
    if all(is_blank(piece.text) for piece in pieces):
        # An empty file would be taken for an accident.
        pieces += [Piece(line + newline) for line in _title(path)]
    sections: dict[str, list[Entry]] = {}
    for lineage in sorted(entries.keys() - {block.lineage for block in ordered}):
        entry = entries[lineage]
        sections.setdefault(entry.section, []).append(entry)
    return _closed(_with_sections(pieces, sections, newline), newline), newline


def _shown(block: BlockRow, entries: Mapping[int, Entry], newline: str) -> Piece | None:
    source = block.source or ""
    if block.lineage is None:
        return Piece(source, None, block) if source else None
    entry = entries.get(block.lineage)
    if entry is None:
        return None
    if source != entry.item and not stands_for(source, entry):
        source = markdown.restyled(entry.text, source, line_end(source) or newline)
    return Piece(source, entry, block)


def stands_for(source: str, entry: Entry) -> bool:
    """Whether a block's own text still says what its fact says."""
    said = markdown.fact_text(source)
    if said is None:
        # A fact that is only a comment reads as saying nothing.
        return markdown.tidy(source) == markdown.tidy(entry.item)
    return said == entry.text or said == markdown.tidy(entry.text)


def _title(path: str) -> list[str]:
    if path == paths.DREAMS:
        return ["# Dreams", "", GENERATED, "", "Guesses that were approved. You did not say these."]
    target, project, persona = paths.owner_of(path)
    owner = f": {project or persona}" if project or persona else ""
    return [f"# {target.capitalize()}{owner}"]


def _with_sections(
    pieces: list[Piece], sections: dict[str, list[Entry]], newline: str
) -> list[Run]:
    if not sections:
        return list(pieces)
    ends = _section_ends(pieces)
    placed: dict[int, list[Entry]] = {}
    missing: dict[str, list[Entry]] = {}
    for name, entries in sorted(sections.items()):
        key = name.casefold()
        group = placed.setdefault(ends[key], []) if key in ends else missing.setdefault(key, [])
        group += entries
    runs: list[Run] = []
    for index, piece in enumerate(pieces):
        runs.append(piece)
        if index in placed:
            runs += [] if markdown.is_item(piece.text) else [Piece(newline)]
            runs.append(placed[index])
    for _, entries in sorted(missing.items()):
        if not isinstance(runs[-1], Piece) or not is_blank(runs[-1].text):
            runs.append(Piece(newline))
        runs += [Piece(f"## {entries[0].section}{newline}"), Piece(newline), entries]
    return runs


def _section_ends(pieces: Sequence[Piece]) -> dict[str, int]:
    """For each heading, the last piece that is not blank before the next heading."""
    ends: dict[str, int] = {}
    current = None
    for index, piece in enumerate(pieces):
        if piece.entry is None and (heading := markdown.heading_of(piece.text)):
            key = section_name(heading[1]).casefold()
            current = None if key in ends else key
        if current is not None and (piece.entry or not is_blank(piece.text)):
            ends[current] = index
    return ends


def section_name(topic: str) -> str:
    """A topic on one line, as it reads back from a heading."""
    return " ".join(topic.split())[:200].rstrip("# ") or "Notes"


def _closed(runs: list[Run], newline: str) -> list[Run]:
    """End the line that was once a file's last."""
    for index, run in enumerate(runs[:-1]):
        if isinstance(run, Piece) and run.text[-1] not in "\r\n" and (index or run.text != BOM):
            runs[index] = run._replace(text=run.text + newline)
    return runs


def _skill(path: str, entries: Sequence[Entry]) -> list[Piece]:
    if not entries:
        return []
    summary = " ".join(entries[0].text.strip().partition("\n")[0].split())[:1024]
    name, description = (json.dumps(v, ensure_ascii=False) for v in (path.split("/")[1], summary))
    pieces = [Piece(f"---\nname: {name}\ndescription: {description}\n---\n\n{GENERATED}\n")]
    for entry in entries:
        pieces += [Piece("\n"), Piece(markdown.tidy(entry.text) + "\n", entry)]
    return pieces
