"""Putting another agent's notes through the gate, as one change."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from citemem.documents.sync import changing
from citemem.errors import ConflictError
from citemem.gate.decide import Gate
from citemem.gate.unquoted import reported
from citemem.gate.verify import Claim
from citemem.importers.notes.read import Note
from citemem.ledger.draft import Draft, drafting
from citemem.ledger.facts import FACTS, fact_row, find_facts
from citemem.ledger.replay import FactRow
from citemem.ledger.tombstones import BLOCKING, tombstones
from citemem.models import entailment
from citemem.records.imports import ImportedFact, ImportReport, Problem
from citemem.store.workspace import Workspace
from citemem.text.terms import term_set
from citemem.transcript import turn_rows

_TURNS_TRIED = 5


def store_notes(ws: Workspace, notes: list[Note], report: ImportReport, since_turn: int) -> None:
    """Add the notes that are new, and try `reported` facts against turns after `since_turn`."""
    epoch = ws.epoch
    fresh = _unseen(ws, notes, report)
    claims = [
        reported(ws, note.text, target=note.target, project=note.project, turns=turns)
        for note, turns in zip(fresh, _likely_turns(ws, [n.text for n in fresh], 0), strict=True)
    ]
    upgrades = list(_upgrades(ws, since_turn))
    if not claims and not upgrades:
        return
    if FACTS.exists(ws.db):
        entailment.entailment_model()  # A first download must not hold the lock.
    with _change(ws, report.dry_run) as draft:
        if ws.epoch != epoch:
            raise ConflictError("Something was erased during the import. Run it again.")
        gate = Gate(draft)
        for fact, claim in upgrades:
            if fact_row(ws.db, fact.id).status == "active":
                report.facts_verified += gate.admit(claim).outcome == "known"
        _admit(ws, gate, list(zip(fresh, claims, strict=True)), report)
    report.change = draft.change.id if draft.change and not report.dry_run else None


def _admit(
    ws: Workspace, gate: Gate, claims: list[tuple[Note, Claim]], report: ImportReport
) -> None:
    added: dict[int, None] = {}
    for note, claim in claims:
        verdict = gate.admit(claim)
        if verdict.fact is None:
            report.refused.append(Problem(note.file, note.line, verdict.message))
        elif verdict.outcome == "known":
            report.facts_known += 1
        else:
            added[verdict.fact] = None
    for row in (fact_row(ws.db, fact_id) for fact_id in added):
        number = None if report.dry_run else row.id
        report.facts_added.append(
            ImportedFact(number, row.text, row.target, row.basis, row.status, row.project)
        )


class _RolledBack(Exception):
    pass


@contextmanager
def _change(ws: Workspace, dry_run: bool) -> Iterator[Draft]:
    """The import's change.

    A dry run makes it too and rolls it back, so that its report is exact.
    """
    cause = "import of memory files"
    if not dry_run:
        with changing(ws, "import", cause) as draft:
            yield draft
        return
    with suppress(_RolledBack), drafting(ws, "import", cause, repair=True) as draft:
        yield draft
        raise _RolledBack


def _unseen(ws: Workspace, notes: list[Note], report: ImportReport) -> list[Note]:
    """Leave out wordings that memory has ever held, whatever has become of them since."""
    fates = {(stone.hash, stone.project): stone.reason for stone in tombstones(ws.db)}
    for fact in sorted(find_facts(ws.db), key=lambda fact: fact.changed):
        fates[fact.hash, fact.project] = fact.status
    fresh = []
    for note in notes:
        digest = ws.digest(note.text)
        fate = fates.get((digest, note.project)) or fates.get((digest, None))
        if fate is None:
            fates[digest, note.project] = "new"
            fresh.append(note)
        elif fate in BLOCKING:
            report.refused.append(Problem(note.file, note.line, f"It was {fate}, and stays so."))
        else:
            report.facts_known += 1
    return fresh


def _upgrades(ws: Workspace, since_turn: int) -> Iterator[tuple[FactRow, Claim]]:
    unverified = find_facts(ws.db, status="active", basis="reported")
    facts = [fact for fact in unverified if fact.persona in (None, ws.persona)]
    likely = _likely_turns(ws, [fact.text for fact in facts], since_turn)
    for fact, turns in zip(facts, likely, strict=True):
        if turns:
            claim = reported(ws, fact.text, target=fact.target, project=fact.project, turns=turns)
            if claim.assertion.basis == "stated":
                yield fact, claim._replace(assertion=claim.assertion._replace(text=fact.text))


def _likely_turns(ws: Workspace, texts: Sequence[str], since_turn: int) -> list[list[int]]:
    """For each text, the user's turns that hold most of its words: the shortest, then newest."""
    holders: dict[str, list[int]] = defaultdict(list)
    for index, text in enumerate(texts):
        for word in term_set(text):
            holders[word].append(index)
    best: list[list[tuple[int, int, int]]] = [[] for _ in texts]
    for turn_id, text in _users_turns(ws, since_turn) if holders else ():
        words = term_set(text)
        shared = Counter(index for word in holders.keys() & words for index in holders[word])
        for index, count in shared.items():
            keep = heapq.heappush if len(best[index]) < _TURNS_TRIED else heapq.heappushpop
            keep(best[index], (count, -len(words), turn_id))
    return [[turn_id for *_, turn_id in sorted(found, reverse=True)] for found in best]


def _users_turns(ws: Workspace, after: int) -> Iterator[tuple[int, str]]:
    rows = turn_rows.in_order(ws.db, ["text", "dream"], after, hidden=0)
    return ((turn_id, text) for turn_id, text, dream in rows if dream)
