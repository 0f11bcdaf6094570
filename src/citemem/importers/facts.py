"""Putting another agent's notes through the gate, as one change."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from citemem.documents.sync import changing
from citemem.errors import ConflictError
from citemem.gate.conflicts.ending import TRAITS
from citemem.gate.conflicts.known import Known
from citemem.gate.conflicts.relations import holds_without_heading
from citemem.gate.decide import Gate
from citemem.gate.proposal import Proposal
from citemem.gate.verify import Claim, Verifier
from citemem.gate.written import traits_of
from citemem.importers.likely import Prefilter, likely_turns
from citemem.importers.matching import Matches, match_notes
from citemem.importers.notes.read import Note
from citemem.ledger.draft import Assertion, Draft, drafting
from citemem.ledger.facts import FACTS, fact_row, find_facts
from citemem.ledger.replay import FactRow
from citemem.models import entailment
from citemem.records import MAX_FACT_CHARS
from citemem.records.imports import ImportedFact, ImportReport, Problem, Progress
from citemem.store.log import last_seq
from citemem.store.metadata import add_set
from citemem.store.workspace import Workspace
from citemem.text.headings import SEPARATOR, qualified, qualifier, with_heading
from citemem.text.times import to_micros
from citemem.text.words import normalise


def store_notes(
    ws: Workspace, notes: list[Note], report: ImportReport, since_turn: int, progress: Progress
) -> None:
    """Add the notes that are new, and try `reported` facts against turns after `since_turn`."""
    epoch, seq = ws.epoch, last_seq(ws.db)
    damaged = {problem.file for problem in report.problems}
    matches = match_notes(ws, notes, damaged)
    claims = _claims(ws, matches.new, progress)
    upgrades = list(_upgrades(ws, since_turn, progress))
    if claims or upgrades or matches.gone or matches.returned:
        if FACTS.exists(ws.db):
            entailment.entailment_model()  # A first download must not hold the lock.
        with _change(ws, report.dry_run) as draft:
            if ws.epoch != epoch:
                raise ConflictError("Something was erased during the import. Run it again.")
            if last_seq(ws.db) != seq:
                matches = match_notes(ws, notes, damaged)
                claims |= _claims(ws, [n for n in matches.new if n not in claims], progress)
            _Writer(draft, matches, report, progress).write(claims, upgrades)
        report.change = draft.change.id if draft.change and not report.dry_run else None
    report.facts_known += matches.known
    report.refused += matches.refused


def _claims(ws: Workspace, notes: list[Note], progress: Progress) -> dict[Note, Claim]:
    claims = {}
    likely = likely_turns(ws.db, [note.text for note in notes], 0)
    for done, (note, turns) in enumerate(zip(notes, likely, strict=True)):
        progress("Checking entries", done, len(notes))
        claims[note] = _claim(ws, note, turns)
    return claims


def _claim(ws: Workspace, note: Note, turns: list[int]) -> Claim:
    """A note is screened as a prompt will show it, with its headings."""
    verifier = Verifier(ws)
    shown = with_heading(note.topic, note.text)
    if refusal := verifier.screen(shown, len(shown) - len(note.text) + MAX_FACT_CHARS):
        return refusal
    traits = traits_of(ws, note.text, note.target, note.project, ws.persona)
    traits |= {"topic": note.topic or traits["topic"], "origin": note.origin}
    until = to_micros(note.until) if note.until else None
    assertion = Assertion(note.text, "reported", None, valid_until=until, **traits)
    return _backed(verifier, Claim(assertion, project=note.project, persona=ws.persona), turns)


def _backed(verifier: Verifier, claim: Claim, turns: list[int]) -> Claim:
    """The claim as `stated`, if one of the turns bears it out."""
    new = claim.assertion
    found = _support(verifier, new, turns)
    # That another agent kept it settles any doubt whether it lasts.
    if found is None or found.assertion.pending not in (None, "doubtful"):
        return claim
    said = {
        name: getattr(found.assertion, name) for name in ("basis", "said", "evidence", "speaker")
    }
    until = new.valid_until or found.assertion.valid_until
    return claim._replace(
        assertion=new._replace(valid_until=until, **said), correction=found.correction
    )


def _support(verifier: Verifier, new: Assertion, turns: list[int]) -> Claim | None:
    """The user need not have said a heading such as "Database".

    They must have, if it may name whom the entry is about, or if it turns the entry's meaning.
    """
    heading = qualifier(new.topic, new.text).rpartition(SEPARATOR)[2]
    key = max(re.findall(r"\w+", heading.casefold()), key=len, default="")
    naming = [n for n in turns if (said := verifier.source(n)) and key in said.turn.text.casefold()]
    found = verifier.find_support(Proposal(qualified(new.topic, new.text)), naming)
    if found or not (heading and turns and holds_without_heading(new.topic, new.text, new.target)):
        return found
    found = verifier.find_support(Proposal(new.text), turns)
    if found is None or not found.assertion.pending:
        return found
    # A passing remark may be about something else, unless it is the entry word for word.
    cited = found.assertion.evidence[0]
    source = verifier.source(cited.turn)
    quote = source.turn.text[cited.start : cited.stop] if source else ""
    return found if normalise(quote) == normalise(new.text) else None


def _upgrades(ws: Workspace, since_turn: int, progress: Progress) -> Iterator[tuple[int, Claim]]:
    unverified = find_facts(ws.db, status="active", basis="reported")
    facts = [fact for fact in unverified if fact.persona in (None, ws.persona)]
    likely = likely_turns(ws.db, [fact.text for fact in facts], since_turn)
    for done, (fact, turns) in enumerate(zip(facts, likely, strict=True)):
        if turns:
            progress("Looking for your words", done, len(facts))
            claim = Claim(_report_of(fact), project=fact.project, persona=ws.persona)
            if (backed := _backed(Verifier(ws), claim, turns)) is not claim:
                yield fact.id, backed


def _report_of(fact: FactRow) -> Assertion:
    traits = {name: getattr(fact, name) for name in (*TRAITS, "valid_until", "slot_value")}
    return Assertion(fact.text, "reported", None, **traits)


class _Writer:
    """The gate weighs only the claims that may meet something. The rest are written in bulk."""

    def __init__(
        self, draft: Draft, matches: Matches, report: ImportReport, progress: Progress
    ) -> None:
        self._draft, self._db = draft, draft.ws.db
        self._matches, self._report, self._progress = matches, report, progress
        self._facts: dict[Note, int] = {}
        self._added: set[int] = set()

    def write(self, claims: dict[Note, Claim], upgrades: list[tuple[int, Claim]]) -> None:
        gate = Gate(self._draft)
        for fact_id, claim in upgrades:
            if fact_row(self._db, fact_id).status == "active":
                self._report.facts_verified += gate.admit(claim).outcome == "known"
        prefilter = Prefilter(self._db, self._matches.same_files)
        weigh_all = self._draft.ws.config["dream.review_all"]
        notes, weighed, plain = [], [], []
        for note in self._matches.new:
            if refusal := claims[note].refusal:
                self._report.refused.append(Problem(note.file, note.line, refusal.message))
            else:
                notes.append(note)
        meeting = prefilter.meeting([claims[note].assertion for note in notes])
        for place, note in enumerate(notes):
            new = claims[note].assertion
            if place in meeting or new.basis == "stated" or weigh_all:
                weighed.append((note, claims[note]))
            else:
                plain.append((note, new))
        self._weigh(weighed, prefilter)
        with self._draft.in_bulk():
            for done, (note, new) in enumerate(plain):
                self._progress("Storing facts", done, len(plain))
                self._facts[note] = self._draft.new_fact(self._labelled(note, new))
                self._added.add(self._facts[note])
            self._follow_the_files()
        for row in find_facts(self._db, id=list(self._added)):
            number = None if self._report.dry_run else row.id
            self._report.facts_added.append(
                ImportedFact(
                    number, row.text, row.target, row.basis, row.status, row.project, row.topic
                )
            )

    def _weigh(self, claims: list[tuple[Note, Claim]], prefilter: Prefilter) -> None:
        known = Known(self._db, prefilter.unmet)
        gate = Gate(self._draft, known)
        for done, (note, claim) in enumerate(claims):
            self._progress("Comparing with memory", done, len(claims))
            known.facts.passed_over = prefilter.with_nearer_rivals(claim.assertion)
            verdict = gate.admit(claim._replace(assertion=self._labelled(note, claim.assertion)))
            if verdict.fact is None:
                self._report.refused.append(Problem(note.file, note.line, verdict.message))
                continue
            self._facts[note] = verdict.fact
            if verdict.outcome == "known":
                self._report.facts_known += 1
            else:
                self._added.add(verdict.fact)

    def _labelled(self, note: Note, new: Assertion) -> Assertion:
        return new._replace(metadata=[add_set(self._db, note.metadata)]) if note.metadata else new

    def _follow_the_files(self) -> None:
        """These operations are undated, so that whatever the user says outranks them."""
        for note, fact in self._matches.returned:
            self._draft.assert_again(fact, _report_of(fact)._replace(origin=note.origin))
            self._added.add(fact.id)
        for fact, successor in self._matches.gone.items():
            self._draft.act("retire", fact, said=None, by=successor and self._facts.get(successor))
            self._report.facts_ended += 1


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
