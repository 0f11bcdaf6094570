"""Matching an import's notes with what memory holds, or once held, by their exact words."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from citemem.documents.layout import Entry, Piece
from citemem.documents.markdown import as_item
from citemem.documents.pairing import pair_up
from citemem.importers.notes.read import Note
from citemem.ledger.facts import find_facts
from citemem.ledger.ops import find_ops
from citemem.ledger.replay import FactRow
from citemem.ledger.tombstones import BLOCKING, tombstones
from citemem.records.imports import Problem
from citemem.store.workspace import Workspace
from citemem.text.headings import AUTOMATIC_TOPICS, SEPARATOR, qualifier

_Identity = tuple[str | None, str, str | None]
"""A text's hash, the headings that qualify it, and its project."""


@dataclass
class Matches:
    new: list[Note] = field(default_factory=list)
    known: int = 0
    refused: list[Problem] = field(default_factory=list)
    returned: list[tuple[Note, FactRow]] = field(default_factory=list)
    """Entries that an earlier import found gone from their file, and that are back."""
    gone: dict[FactRow, Note | None] = field(default_factory=dict)
    """Facts whose file no longer says them, each with the entry in its place, if any."""
    same_files: set[int] = field(default_factory=set)
    """The lineages that came from these very files. A file's entries stand together."""


def match_notes(ws: Workspace, notes: Sequence[Note], damaged: Collection[str]) -> Matches:
    """`damaged` names the files that could not be read whole, from which nothing counts as gone."""
    held, matches = _Held(ws), Matches()
    seen: set[_Identity] = set()
    present: set[int] = set()
    for note in notes:
        identity = (ws.digest(note.text), _qualifier(note.topic, note.text), note.project)
        fact = held.fact_for(note, identity)
        fate = fact.status if fact else held.fate_of(identity)
        if fate in BLOCKING:
            matches.refused.append(Problem(note.file, note.line, f"It was {fate}, and stays so."))
        elif identity in seen:
            matches.known += 1
        elif fact is None:
            matches.new.append(note)
            if bare := held.without_headings(identity):
                matches.gone[bare] = note
        elif fate == "superseded" and note.origin and held.origins.get(fact.id) == note.origin:
            matches.returned.append((note, fact))
        else:
            matches.known += 1
        seen.add(identity)
        present.update([fact.id] if fact else [])
    _find_gone(held, notes, present, damaged, matches)
    matches.same_files.update(fact.lineage for fact in matches.gone)
    return matches


def _find_gone(
    held: "_Held",
    notes: Sequence[Note],
    present: set[int],
    damaged: Collection[str],
    matches: Matches,
) -> None:
    """A reworded entry gives way to its new wording.

    A deleted one ends only if at least half of its file is as it was. Otherwise the file may have
    been emptied, or another one saved under its name.
    """
    earlier: dict[str | None, list[FactRow]] = defaultdict(list)
    for fact_id, origin in held.origins.items():
        earlier[origin].append(held.facts[fact_id])
    new: dict[str | None, list[Note]] = defaultdict(list)
    for note in matches.new:
        new[note.origin].append(note)
    for origin, file in {note.origin: note.file for note in notes if note.origin}.items():
        matches.same_files.update(fact.lineage for fact in earlier[origin])
        active = [fact for fact in earlier[origin] if fact.status == "active"]
        missing = [fact for fact in active if fact.id not in present]
        reworded = _paired(missing, new[origin])
        back = sum(note.origin == origin for note, _ in matches.returned)
        if 2 * (len(missing) - len(reworded) - back) <= len(active) and file not in damaged:
            matches.gone |= dict.fromkeys(missing)
        matches.gone |= reworded


def _paired(facts: list[FactRow], notes: list[Note]) -> dict[FactRow, Note]:
    """Pair old entries with new ones, as for a file of ours that was edited by hand."""
    if not facts or not notes:
        return {}
    items = [Entry(f.lineage, f.id, f.topic, f.text, as_item(f.text)) for f in facts]
    keys = [(True, note.text) for note in notes]
    pairing = pair_up([Piece(item.item, item) for item in items], keys, set())
    return {facts[i]: notes[j] for j, i in (pairing.same | pairing.reworded).items()}


def _qualifier(topic: str, text: str) -> str:
    return qualifier(topic, text).casefold()


class _Held:
    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self.facts = {fact.id: fact for fact in find_facts(ws.db)}
        self._fates = {(stone.hash, stone.project): stone.reason for stone in tombstones(ws.db)}
        ops = [op for op in find_ops(ws.db) if op.fact is not None]
        assertions = {op.fact: op for op in reversed(ops) if op.kind == "assert"}
        # All that an import writes is undated, and all that a person does is dated.
        touched = {op.lineage for op in ops if op.said is not None}
        self.origins: dict[int, str | None] = {
            fact.id: assertions[fact.id].data.get("origin")
            for fact in self.facts.values()
            if fact.lineage not in touched and fact.id in assertions
        }
        """For each fact that is still as an import left it, where it came from."""
        self._by_identity: dict[_Identity, FactRow] = {}
        for fact in sorted(self.facts.values(), key=lambda f: (f.status == "active", f.changed)):
            self._by_identity[fact.hash, _qualifier(fact.topic, fact.text), fact.project] = fact
            # A person may have moved it since, to another heading or project.
            if (first := assertions.get(fact.id)) and first.hash == fact.hash:
                heading = _qualifier(first.data.get("topic", ""), fact.text)
                self._by_identity[fact.hash, heading, first.data.get("project")] = fact

    def fact_for(self, note: Note, identity: _Identity) -> FactRow | None:
        digest, heading, project = identity
        wordings = [(digest, heading)]
        if note.topic:
            # The same entry, with its heading written before it.
            label = note.topic.rpartition(SEPARATOR)[2]
            wordings.append((self._ws.digest(f"{label}: {note.text}"), ""))
        places = ((*wording, where) for wording in wordings for where in (project, None))
        return next(filter(None, map(self._by_identity.get, places)), None)

    def fate_of(self, identity: _Identity) -> str | None:
        digest, _, project = identity
        return self._fates.get((digest or "", project)) or self._fates.get((digest or "", None))

    def without_headings(self, identity: _Identity) -> FactRow | None:
        """The same entry from an import that kept neither its headings nor its file."""
        fact = self._by_identity.get((identity[0], "", identity[2]))
        if fact and fact.status == "active" and fact.topic in AUTOMATIC_TOPICS:
            return fact if self.origins.get(fact.id, "touched") is None else None
        return None
