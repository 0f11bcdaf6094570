"""Checking each active fact against the turns that it cites."""

from collections.abc import Sequence
from dataclasses import dataclass

from citemem.documents.sync import sync
from citemem.gate.support.check import check_support
from citemem.gate.verify import Verifier
from citemem.ledger.facts import fact_row, find_facts, select_facts, with_evidence
from citemem.records import Fact, Turn
from citemem.store.database import Database
from citemem.store.workspace import Workspace
from citemem.text.dates.relative import absolute_dates
from citemem.text.sentences import sentences
from citemem.text.terms import term_set
from citemem.text.words import normalise
from citemem.transcript.turns import turn_before, turns_by_id


@dataclass(frozen=True)
class Doubt:
    fact: Fact
    reason: str
    message: str


@dataclass(frozen=True)
class FactCheck:
    checked: int
    unsupported: tuple[Doubt, ...]
    uncited: tuple[Fact, ...]


def check_facts(ws: Workspace) -> FactCheck:
    """Covers every project and persona, and changes nothing."""
    sync(ws)
    facts = with_evidence(ws.db, select_facts(ws, everywhere=True))
    doubts = [doubt for fact in facts if fact.evidence and (doubt := doubt_about(ws.db, fact))]
    doubts = [doubt for doubt in doubts if not _was_asked_for(ws, doubt.fact)]
    return FactCheck(len(facts), tuple(doubts), tuple(f for f in facts if not f.evidence))


def _was_asked_for(ws: Workspace, fact: Fact) -> bool:
    """Whether the user asked for this wording, though no turn of theirs says all of it.

    They may have agreed to the assistant's words, or changed one value of an earlier fact.
    """
    verifier, words = Verifier(ws), term_set(fact.text)
    lineage = find_facts(ws.db, lineage=fact_row(ws.db, fact.id).lineage)
    earlier = [term_set(row.text) for row in lineage if row.id != fact.id]
    for cited in fact.evidence:
        if source := verifier.source(cited.turn):
            for statement in source.statements_at((cited.start, cited.end)):
                said = verifier.from_statement(source, statement).assertion.text
                if statement.explicit and normalise(said) == normalise(fact.text):
                    return True
                is_amendment = statement.dependent and statement.action == "assert"
                if is_amendment and any(words <= term_set(said) | old for old in earlier):
                    return True
    return False


def doubt_about(db: Database, fact: Fact) -> Doubt | None:
    """None if any one cited turn supports the fact, or all of them do together."""
    cited = list(dict.fromkeys(evidence.turn for evidence in reversed(fact.evidence)))
    for turns in [[turn] for turn in cited] + ([sorted(cited)] if cited[1:] else []):
        dated, typed = (_exchanges(db, turns, dated) for dated in (True, False))
        for exchanges in [dated] if dated == typed else [dated, typed]:
            support = check_support(fact.text, exchanges)
            if support.supported:
                return None
    return Doubt(fact, support.reason, support.message)


def _exchanges(db: Database, ids: Sequence[int], dated: bool) -> list[dict[str, str | None]]:
    """Each turn after the assistant's that it answers, since "yes" means nothing alone."""
    found, turns = turns_by_id(db, ids), []
    for number in ids:
        asked = turn_before(db, number)
        turns += [asked, found[number]] if asked and asked.role == "assistant" else [found[number]]
    return [
        {"role": turn.role, "text": _dated(turn) if dated else turn.text, "speaker": turn.speaker}
        for turn in turns
    ]


def _dated(turn: Turn) -> str:
    """Dream stores "yesterday" as a date, a sentence at a time."""
    if turn.at is None:
        return turn.text
    pieces, done = [], 0
    for start, end in sentences(turn.text):
        pieces += [turn.text[done:start], absolute_dates(turn.text[start:end], turn.at)]
        done = end
    return "".join(pieces) + turn.text[done:]
