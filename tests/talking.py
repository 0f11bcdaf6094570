"""Shorthand for tests that hold a conversation."""

from citemem.documents.sync import changing
from citemem.gate.decide import Gate
from citemem.gate.proposal import Proposal, Quote
from citemem.gate.verify import Verifier
from citemem.learn.dream import dream
from citemem.ledger.facts import select_facts, with_evidence
from citemem.transcript.turns import record


def say(ws, text, *, role="user", session="chat", **details):
    return record(ws, session, role, text, **details)


def teach(ws, text, **details):
    say(ws, text, **details)
    return dream(ws)


def facts(ws, status="active"):
    return with_evidence(ws.db, select_facts(ws, status))


def texts(ws, status="active"):
    return [fact.text for fact in facts(ws, status)]


def propose(ws, text, turn, quote=None, **details):
    """Put one proposal through the gate, as a model would, and give the first verdict."""
    proposal = Proposal(text, (Quote(turn.id, quote or turn.text),), **details)
    claims = Verifier(ws).verify(proposal)
    with changing(ws, "dream", "test") as draft:
        verdicts = [Gate(draft).admit(claim) for claim in claims]
    return verdicts[0]
