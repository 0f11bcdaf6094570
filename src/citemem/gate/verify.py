"""The gate's first half: what the user's own words bear out. It reads, and holds no lock."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from citemem.gate.extract.lasting import tagged_statements
from citemem.gate.extract.procedures import find_procedure
from citemem.gate.extract.sentences import own_words
from citemem.gate.extract.statement import Statement
from citemem.gate.proposal import Proposal, Verdict
from citemem.gate.quotes import locate, overlaps
from citemem.gate.source import Source
from citemem.gate.support.check import check_support
from citemem.gate.support.claims import first_person
from citemem.gate.written import danger, traits_of
from citemem.ledger.draft import Assertion
from citemem.ledger.ops import Citation
from citemem.ledger.replay import NOTE_KINDS
from citemem.records import MAX_FACT_CHARS, TARGETS
from citemem.store.database import Row
from citemem.store.workspace import Workspace
from citemem.text.dates.relative import absolute_dates, valid_until
from citemem.text.rules import broken_rule
from citemem.text.terms import term_set
from citemem.text.times import to_micros
from citemem.text.words import BLANK, Span, normalise, storable
from citemem.transcript.turn_rows import with_sessions
from citemem.transcript.turns import turn_from

MAX_SKILL_CHARS = 20_000

Judge = Callable[[str, Sequence[Mapping[str, Any]]], bool]


class Claim(NamedTuple):
    """A proposal that has been checked against the transcript, and not yet against memory."""

    assertion: Assertion
    action: str = "assert"
    correction: bool = False
    statement: Statement | None = None
    """The user's own sentence, if that is what the claim is."""
    named: tuple[int, ...] = ()
    """The facts that the proposer says this replaces."""
    project: str | None = None
    persona: str | None = None
    """Where it was said, which decides the facts that it can see."""
    refusal: Verdict | None = None
    note: bool = False
    beside_correction: bool = False
    """For a retraction: its turn also says what holds now."""


def refused(text: str, reason: str, message: str) -> Claim:
    shown = "[not kept]" if reason in ("secret", "rule") else storable(text[:MAX_FACT_CHARS])
    return Claim(
        Assertion(shown, "inferred", None), refusal=Verdict("refused", reason, message, shown)
    )


class Verifier:
    """Turns proposals into claims. A `judge` can veto support, and never grant it."""

    def __init__(self, ws: Workspace, judge: Judge | None = None) -> None:
        self._ws = ws
        self._judge = judge
        self._sources: dict[int, Source | None] = {}

    def source(self, turn_id: int) -> Source | None:
        """The turn, if it is a person's and may be learned from."""
        if turn_id not in self._sources:
            rows = with_sessions(self._ws.db, id=turn_id, hidden=0) if 0 < turn_id < 2**62 else []
            row: Row = rows[0] if rows and rows[0]["dream"] else None
            # Nothing is said in the future: a wrong clock must not outrank later corrections.
            said = row and row["at"] and min(row["at"], row["recorded"])
            db = self._ws.db
            self._sources[turn_id] = row and Source(db, turn_from(row), said, bool(row["scripted"]))
        return self._sources[turn_id]

    def verify(self, proposal: Proposal) -> list[Claim]:
        most = MAX_SKILL_CHARS if proposal.kind == "skill" else MAX_FACT_CHARS
        if refusal := self.screen(proposal.text, most, stored=proposal.action == "assert"):
            return [refusal]
        cited = self._cited(proposal)
        if isinstance(cited, Claim):
            return [cited]
        if proposal.note or proposal.kind in (*NOTE_KINDS, "skill"):
            return [self._note(proposal, *cited[0])]
        results = [self._against(proposal, source, span) for source, span in cited]
        borne_out = [claim for claims in results for claim in claims if _stated(claim)]
        return borne_out or results[0]

    def screen(self, text: str, most: int = MAX_FACT_CHARS, *, stored: bool = True) -> Claim | None:
        """Refuse text that may not be stored, whoever said it."""
        if len(text) > most:
            return refused("[not kept]", "too_long", f"It is longer than {most:,} characters.")
        if found := danger(text):
            return refused(text, *found)
        if not stored:
            return None
        if not text.strip() or BLANK in text or "[redacted" in text:
            return refused(text, "empty", "It is empty, or rests on redacted or erased words.")
        rules = self._ws.config["rules.never_store"], self._ws.config["rules.patterns"]
        if broken_rule(text, *rules):
            return refused(text, "rule", "It breaks one of your rules on what never to store.")
        return None

    def _cited(self, proposal: Proposal) -> list[tuple[Source, Span]] | Claim:
        """The whole sentences that each quote touches, so that none is cut from its meaning."""
        found = []
        problem = ("no_such_turn", "It cites no turn of the user's.")
        for quote in proposal.quotes:
            if source := self.source(quote.turn):
                places = locate(quote.text, source.turn.text)
                for place in places:
                    touched = [span for span in source.sentences if overlaps(span, place)]
                    if touched:
                        found.append((source, (touched[0][0], touched[-1][1])))
                        break
                problem = (
                    ("not_own_words", "Its quote is pasted or machine text, not the user's.")
                    if places
                    else ("no_such_quote", "Its quote is not in the turn that it cites.")
                )
        return found or refused(proposal.text, *problem)

    def _against(self, proposal: Proposal, source: Source, span: Span) -> list[Claim]:
        wording = normalise(proposal.text)
        for statement in source.statements:
            is_meant = not statement.only_ends or proposal.action == statement.action
            if is_meant and normalise(statement.text) == wording:
                return [self.from_statement(source, statement, proposal.replaces)]
        own = source.statements_at(span)
        if not own and BLANK in source.turn.text[span[0] : span[1]]:
            return [refused("[not kept]", "erased", "It rests on erased words.")]
        is_claim = proposal.action == "assert" and not (own and _is_ill_worded(proposal.text, own))
        if is_claim and self._supports(proposal.text, source, span):
            return self._supported(proposal, source, span, own)
        if own:
            return [self.from_statement(source, statement) for statement in own]
        if not proposal.replaces and not _touches(proposal.text, source, span):
            return [refused(proposal.text, "unrelated", "It has nothing to do with its quote.")]
        guess = self._claim(proposal, source, span, "inferred", pending="unsupported")
        return [guess._replace(action=proposal.action)]

    def _supports(self, text: str, source: Source, span: Span) -> bool:
        """The cited words must say it, and the rest of the turn must not take it back."""
        if not any(overlaps(span, meant) for meant in source.sincere):
            return False
        cited = source.turn.text[span[0] : span[1]]
        for words in dict.fromkeys((cited, source.turn.text)):
            if not check_support(text, source.exchange(words)).supported:
                return False
        return self._judge is None or self._judge(text, source.exchange(cited))

    def _supported(
        self, proposal: Proposal, source: Source, span: Span, own: list[Statement]
    ) -> list[Claim]:
        # Only the user's own sentence says exactly what it ends or corrects.
        if any(item.action != "assert" or item.dependent or item.endorses for item in own):
            return [self.from_statement(source, item, proposal.replaces) for item in own]
        claim = self._judged(proposal, source, span)
        if claim.assertion.pending == "doubtful" and not own and not lasting_alone(proposal.text):
            return [refused(proposal.text, "passing", "It was said, but it will not last.")]
        return [claim]

    def _judged(self, proposal: Proposal, source: Source, span: Span) -> Claim:
        """Make a claim of a supported wording. The user's words decide if it lasts, and where."""
        own = source.statements_at(span)
        same = [item for item in own if _shares(proposal.text, item.text)] or own
        pending = None if any(not item.doubtful for item in same) else "doubtful"
        read = same or lasting_alone(proposal.text)
        claim = self._claim(proposal, source, span, "stated", pending, read)
        return claim._replace(correction=any(item.correction for item in own))

    def from_statement(
        self, source: Source, statement: Statement, named: tuple[int, ...] = ()
    ) -> Claim:
        """Make a claim of the user's own sentence, unchanged."""
        if refusal := self.screen(statement.text, stored=statement.action == "assert"):
            return refusal
        proposal = Proposal(statement.text, replaces=named)
        span = (statement.start, statement.end)
        pending = "doubtful" if statement.doubtful else None
        claim = self._claim(proposal, source, span, "stated", pending, [statement])
        if statement.endorses and source.previous:
            cited = (*claim.assertion.evidence, Citation(source.previous.id, *statement.endorses))
            claim = claim._replace(assertion=claim.assertion._replace(evidence=cited))
        corrected = any(item.correction and item.action == "assert" for item in source.statements)
        return claim._replace(
            action=statement.action,
            correction=statement.correction,
            statement=statement,
            beside_correction=corrected,
        )

    def _note(self, proposal: Proposal, source: Source, span: Span) -> Claim:
        if proposal.kind == "mood" and not self._ws.config["dream.mood"]:
            return refused(proposal.text, "rule", "Moods are switched off.")
        kind = proposal.kind or "open_loop"
        placed = proposal._replace(target="soul" if kind == "mood" else "memory")
        quoted = kind == "skill" and _teaches(source, proposal.text.strip())
        basis = "stated" if quoted else "inferred"
        claim = self._claim(placed, source, span, basis, "skill" if kind == "skill" else "note")
        changes: dict[str, Any] = {"kind": kind, "slot": None, "slot_value": None}
        if kind == "skill":
            name = re.sub(r"[^a-z0-9]+", "-", (proposal.topic or "").lower())[:64].strip("-")
            name = name or f"skill-{self._ws.digest(proposal.text)[:6]}"
            changes |= {"topic": name, "text": storable(proposal.text.strip())}
        return claim._replace(assertion=claim.assertion._replace(**changes), note=True)

    def _claim(
        self,
        proposal: Proposal,
        source: Source,
        span: Span,
        basis: str,
        pending: str | None,
        read: Sequence[Statement] = (),
    ) -> Claim:
        """`read` holds the statements that the proposal puts into words, which decide its place."""
        about_work = max((s.about_work for s in read if s.about_work is not None), default=None)
        is_open = bool(read) and all(one.is_open for one in read)
        turn, text = source.turn, storable(proposal.text.strip())
        until = valid_until(text, turn.at) if turn.at else None
        target = proposal.target if proposal.target in TARGETS else None
        target = "memory" if about_work and turn.project else target
        text = absolute_dates(text, turn.at) if turn.at else text
        assertion = Assertion(
            text,
            basis,
            source.said,
            speaker=turn.speaker,
            evidence=(Citation(turn.id, *span),),
            valid_until=to_micros(until) if until else None,
            pending=pending or ("scripted" if source.is_scripted_rule(span) else None),
            **traits_of(self._ws, text, target, turn.project, turn.persona, about_work, is_open),
        )
        return Claim(assertion, named=proposal.replaces, project=turn.project, persona=turn.persona)

    def find_support(self, proposal: Proposal, turn_ids: Sequence[int]) -> Claim | None:
        """Look among turns for the user's words behind a proposal that cites none."""
        for source in filter(None, map(self.source, turn_ids)):
            for statement in source.endorsed:
                as_said = [{"role": "user", "text": statement.text}]
                if check_support(proposal.text, as_said).supported:
                    claim = self.from_statement(source, statement, proposal.replaces)
                    return None if claim.refusal else claim
            for span in _likely_spans(proposal.text, source):
                if self._supports(proposal.text, source, span):
                    return self._judged(proposal, source, span)
        return None


def lasting_alone(claim: str) -> list[Statement]:
    """The lasting statements in a claim, read as if the user had said it."""
    found = tagged_statements(own_words(first_person(claim)))
    return [item for item in found if not item.dependent]


def _is_ill_worded(text: str, own: list[Statement]) -> bool:
    """Whether the user's own sentence serves better, though this wording may be supported.

    In a prompt, "you like Celsius" reads as a fact about the assistant, and "I" as a quotation. A
    wording that keeps no more than half of a statement has usually lost its point.
    """
    if re.search(r"(?i)^(?:remember|I)\b|\byour?\b", text):
        return True
    words = term_set(text)
    said = [term_set(statement.text) for statement in own]
    return all(2 * len(words & whole) <= len(whole) for whole in said)


def _stated(claim: Claim) -> bool:
    return claim.assertion.basis == "stated"


def _teaches(source: Source, steps: str) -> bool:
    """Whether these are the user's own steps, and not just any words of the turn."""
    taught = find_procedure(source.turn.text)
    return taught is not None and steps in source.turn.text[taught.start : taught.end]


def _shares(one: str, other: str) -> bool:
    return bool(term_set(one) & term_set(other))


def _touches(text: str, source: Source, span: Span) -> bool:
    asked = source.previous.text[-2000:] if source.previous else ""
    return _shares(text, source.turn.text[span[0] : span[1]]) or _shares(text, asked)


def _likely_spans(text: str, source: Source, most: int = 3) -> list[Span]:
    """The sentences that share most words with the text. In a short turn, every one counts."""
    words = term_set(text)
    shared = {
        (start, end): len(words & term_set(source.turn.text[start:end]))
        for start, end in source.sentences
    }
    likely = [span for span in shared if shared[span] or len(shared) <= 2]
    return sorted(likely, key=lambda span: -shared[span])[:most]
