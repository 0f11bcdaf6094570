"""From blocks and facts to a file's text, with no database.

A block with a lineage shows that lineage's active fact. A fact with no block is placed here, at
the end of its topic's section, so adding it and undoing that leave nothing behind.
"""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from citemem.documents import markdown, paths
from citemem.documents.markdown import BOM, heading_of, is_blank, line_end
from citemem.ledger.replay import BlockRow
from citemem.text.headings import MAX_TOPIC_CHARS, SEPARATOR, Heading, heading_paths, is_label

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


class _Section:
    """The facts that the layout places under one heading, oldest lineage first."""

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.items = [entry.item for entry in entries]

    def add(self, entry: Entry) -> None:
        at = bisect_left(self.entries, entry)
        self.entries.insert(at, entry)
        self.items.insert(at, entry.item)

    def remove(self, entry: Entry) -> None:
        at = bisect_left(self.entries, entry)
        del self.entries[at], self.items[at]


_Run = Piece | _Section


class Page:
    """One file. It keeps its arrangement while only placed facts come and go, as most do."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.entries: dict[int, Entry] = {}
        self.blocks: dict[int, BlockRow] = {}
        self._runs: list[_Run] | None = None
        self._parts: list[str | _Section] = []
        self._sections: dict[str, _Section] = {}
        self._pinned: set[int | None] = set()
        self._newline = "\n"

    def add(self, entries: Iterable[Entry] = (), blocks: Sequence[BlockRow] = ()) -> None:
        if blocks:
            self.blocks |= {block.id: block for block in blocks}
            self._runs = None
        for entry in entries:
            self.entries[entry.lineage] = entry
            if self._runs is not None and (section := self._section_of(entry, least=0)):
                section.add(entry)

    def has(self, lineages: Set[int], blocks: Set[int]) -> bool:
        return bool(self.entries.keys() & lineages or self.blocks.keys() & blocks)

    def drop(self, lineages: Set[int], blocks: Set[int]) -> None:
        """Remove these lineages and blocks from the file."""
        lineages, blocks = self.entries.keys() & lineages, self.blocks.keys() & blocks
        for block in blocks:
            del self.blocks[block]
            self._runs = None
        for entry in map(self.entries.pop, lineages):
            if self._runs is not None and (section := self._section_of(entry, least=2)):
                section.remove(entry)

    def text(self) -> str:
        self._arranged()
        return "".join(
            part if isinstance(part, str) else self._ended("".join(part.items))
            for part in self._parts
        )

    def pieces(self) -> list[Piece]:
        """The same text, piece by piece."""
        pieces = []
        for run in self._arranged():
            if isinstance(run, Piece):
                pieces.append(run)
            else:
                pieces += [Piece(self._ended(entry.item), entry) for entry in run.entries]
        return pieces

    def outline(self) -> list[Entry | str]:
        """The facts, and the other blocks that say something. It is quick for a large file."""
        found: list[Entry | str] = []
        for run in self._arranged():
            if isinstance(run, _Section):
                found += run.entries
            elif run.entry or not is_blank(run.text.replace(GENERATED, "")):
                found.append(run.entry or run.text.removeprefix(BOM))
        return found

    def _section_of(self, entry: Entry, least: int) -> _Section | None:
        """The section in which a fact can be added or removed alone.

        If there is none, arrange the file afresh.
        """
        section = None if entry.lineage in self._pinned else self._sections.get(entry.section)
        if section is None or len(section.entries) < least:
            self._runs = None
            return None
        return section

    def _ended(self, items: str) -> str:
        return items if self._newline == "\n" else items.replace("\n", self._newline)

    def _arranged(self) -> list[_Run]:
        if self._runs is None:
            is_skill = paths.is_skill(self.path)
            entries = self.entries.values()
            self._runs = [*_skill(self.path, sorted(entries))] if is_skill else self._arrange()
            self._parts = _joined(self._runs)
        return self._runs

    def _arrange(self) -> list[_Run]:
        ordered = sorted(self.blocks.values(), key=attrgetter("position", "id"))
        newline = next(filter(None, (line_end(block.source or "") for block in ordered)), "\n")
        pieces = [piece for block in ordered if (piece := _shown(block, self.entries, newline))]
        if all(is_blank(piece.text) for piece in pieces):
            # An empty file would be read as an interrupted save.
            pieces += [Piece(line + newline) for line in _title(self.path)]
        self._newline, self._pinned = newline, {block.lineage for block in ordered}
        placed: defaultdict[str, list[Entry]] = defaultdict(list)
        for lineage in sorted(self.entries.keys() - self._pinned):
            entry = self.entries[lineage]
            placed[entry.section].append(entry)
        self._sections = {name: _Section(entries) for name, entries in placed.items()}
        return _closed(_with_sections(self.path, pieces, self._sections, newline), newline)


def _joined(runs: list[_Run]) -> list[str | _Section]:
    parts: list[str | _Section] = []
    for is_piece, group in groupby(runs, key=lambda run: isinstance(run, Piece)):
        texts = [run.text if isinstance(run, Piece) else run for run in group]
        parts += ["".join(map(str, texts))] if is_piece else texts
    return parts


def _shown(block: BlockRow, entries: Mapping[int, Entry], newline: str) -> Piece | None:
    source = markdown.inert(block.source or "")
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
    path: str, pieces: list[Piece], sections: dict[str, _Section], newline: str
) -> list[_Run]:
    ends = _section_ends(pieces) if sections else {}
    placed: dict[int, list[_Section]] = {}
    missing: dict[str, list[_Section]] = {}
    for name in sorted(sections):
        key = name.casefold()
        group = placed.setdefault(ends[key], []) if key in ends else missing.setdefault(key, [])
        group.append(sections[name])
    runs: list[_Run] = []
    for index, piece in enumerate(pieces):
        runs.append(piece)
        if index in placed:
            runs += [] if markdown.is_item(piece.text) else [Piece(newline)]
            runs += placed[index]
    added: list[tuple[str, list[_Section]]] = [
        (f"## {group[0].entries[0].section}", group) for _, group in sorted(missing.items())
    ]
    if added and _ends_under_a_subject(pieces):
        added.insert(0, (_title(path)[0], []))
    for heading, group in added:
        if not isinstance(runs[-1], Piece) or not is_blank(runs[-1].text):
            runs.append(Piece(newline))
        runs += [Piece(heading + newline), Piece(newline), *group]
    return runs


def _ends_under_a_subject(pieces: Sequence[Piece]) -> bool:
    """Whether a section at the file's end would stand under a title such as "Sister"."""
    headings = _headings([piece.text for piece in pieces], has_own_title(pieces))
    return any(not is_label(title) for title in heading_paths([*headings, (2, "")])[-1])


def title_of(blocks: Sequence[str]) -> tuple[str, range]:
    """What the file's title says besides naming the file, and the blocks that it then heads."""
    headings = ((at, found) for at, text in enumerate(blocks) if (found := heading_of(text)))
    start, first = next(headings, (0, None))
    if not first or first[0] != 1 or not (path := heading_paths([first])[0]):
        return "", range(0)
    end = next((at for at, (level, _) in headings if level == 1), len(blocks))
    return section_name(path[0]), range(start, end)


def are_filed_without(title: str, pieces: Iterable[Piece]) -> bool:
    """Whether the pieces show facts, and none of those has the title in its topic."""
    sections = [piece.entry.section for piece in pieces if piece.entry]
    return bool(sections) and not (title and any(name.startswith(title) for name in sections))


def has_own_title(pieces: Sequence[Piece]) -> bool:
    """Whether the title is only the file's own, as the user's name is. Its facts record that."""
    title, headed = title_of([piece.text for piece in pieces])
    return are_filed_without(title, (pieces[at] for at in headed))


def _headings(blocks: Sequence[str], own_title: bool) -> list[Heading | None]:
    headings = list(map(heading_of, blocks))
    if own_title:
        headings[title_of(blocks)[1].start] = (1, "")
    return headings


def _section_ends(pieces: Sequence[Piece]) -> dict[str, int]:
    """For each heading, the last piece that is not blank before the next heading."""
    ends: dict[str, int] = {}
    current = previous = None
    topics = topics_of([piece.text for piece in pieces], has_own_title(pieces))
    for index, (piece, topic) in enumerate(zip(pieces, topics, strict=True)):
        if topic != previous:
            key = topic and section_name(topic).casefold()
            current, previous = None if key in ends else key, topic
        if current is not None and (piece.entry or not is_blank(piece.text)):
            ends[current] = index
    return ends


def topics_of(blocks: Sequence[str], own_title: bool) -> list[str | None]:
    """For each block, the headings that it stands under, and the line that introduces its list."""
    paths = heading_paths(_headings(blocks, own_title))
    for start, words in lead_ins(blocks).items():
        for at in range(start, len(blocks)):
            if at > start and not (markdown.is_item(blocks[at]) or is_blank(blocks[at])):
                break
            paths[at] = (*paths[at], words)
    return [section_name(SEPARATOR.join(path)) if path else None for path in paths]


def lead_ins(blocks: Sequence[str]) -> dict[int, str]:
    """By their place, the lines such as "Never touch:" that a list follows."""
    filled = [at for at, block in enumerate(blocks) if not is_blank(block)]
    return {
        at: words
        for at, following in pairwise(filled)
        if (words := markdown.lead_in(blocks[at]))
        and markdown.is_item(blocks[following])
        and not heading_of(blocks[at])
    }


def section_name(topic: str) -> str:
    """A topic on one line, as it reads back from a heading."""
    return markdown.inert(" ".join(topic.split()))[:MAX_TOPIC_CHARS].rstrip("# ") or "Notes"


def _closed(runs: list[_Run], newline: str) -> list[_Run]:
    """Add the line end that a block lacks if it was once a file's last."""
    for index, run in enumerate(runs[:-1]):
        if isinstance(run, Piece) and run.text[-1] not in "\r\n" and (index or run.text != BOM):
            runs[index] = run._replace(text=run.text + newline)
    return runs


def _skill(path: str, entries: Sequence[Entry]) -> list[Piece]:
    if not entries:
        return []
    summary = " ".join(entries[0].text.strip().partition("\n")[0].split())[:1024]
    name, description = (json.dumps(v, ensure_ascii=False) for v in (path.split("/")[-2], summary))
    pieces = [Piece(f"---\nname: {name}\ndescription: {description}\n---\n\n{GENERATED}\n")]
    for entry in entries:
        pieces += [Piece("\n"), Piece(markdown.tidy(entry.text) + "\n", entry)]
    return pieces
