"""Writing facts afresh from the turns that they cite."""

from collections.abc import Sequence
from dataclasses import dataclass

from citemem.actions.freeze import require_freeze
from citemem.documents.sync import changing, sync
from citemem.erase.spans import overlaps
from citemem.errors import ConflictError
from citemem.gate.conflicts.known import Known
from citemem.gate.conflicts.neighbours import Neighbours
from citemem.gate.verify import Claim, Verifier
from citemem.learn.model_proposer import ModelProposer
from citemem.learn.proposer import Exchange
from citemem.ledger.draft import Draft
from citemem.ledger.facts import fact_row, get_fact
from citemem.models.language import LanguageModel, open_model
from citemem.records import Change, Fact
from citemem.store.workspace import Workspace
from citemem.text.terms import terms
from citemem.text.words import normalise

_MOST_TURNS = 3


@dataclass(frozen=True)
class Rewrite:
    """`outcome` is `rewritten`, `unchanged`, `duplicate` or `unsupported`."""

    fact: int
    outcome: str
    old: str
    new: str | None


@dataclass(frozen=True)
class Reinterpreted:
    change: Change | None
    rewrites: tuple[Rewrite, ...]


def reinterpret(ws: Workspace, fact_ids: Sequence[int]) -> Reinterpreted:
    """One change for all. If any fact may not be rewritten, none is."""
    require_freeze(ws, "Reinterpreting")
    sync(ws)
    epoch = ws.epoch
    facts = [_rewritable(get_fact(ws.db, number)) for number in dict.fromkeys(fact_ids)]
    model = open_model(ws, "dream")
    claims = [_best_claim(ws, model, fact) for fact in facts]
    cause = f"reinterpret {' '.join(f'#{fact.id}' for fact in facts)}"[:200]
    with changing(ws, "user", cause, repair=True) as draft:
        require_freeze(ws, "Reinterpreting")
        if ws.epoch != epoch or any(get_fact(ws.db, fact.id) != fact for fact in facts):
            raise ConflictError("Memory changed meanwhile, so nothing was rewritten. Try again.")
        known = Known(ws.db)
        rewrites = [_rewrite(draft, known, *pair) for pair in zip(facts, claims, strict=True)]
    return Reinterpreted(draft.change, tuple(rewrites))


def _rewritable(fact: Fact) -> Fact:
    if fact.status != "active":
        problem = f"is {fact.status}. `citemem list` shows the active facts"
    elif fact.level == "seared":
        problem = f"is pinned, and only you may change it: `citemem correct {fact.id} TEXT`"
    elif not fact.evidence:
        problem = f"cites no turn to rewrite it from. Use `citemem correct {fact.id} TEXT`"
    else:
        return fact
    raise ConflictError(f"Nothing was rewritten: #{fact.id} {problem}.")


def _best_claim(ws: Workspace, model: LanguageModel | None, fact: Fact) -> Claim | None:
    """Of what the gate verifies in the cited words, that which is most about the same thing."""
    verifier, claims = Verifier(ws), []
    turns = list(dict.fromkeys(evidence.turn for evidence in reversed(fact.evidence)))
    for source in list(filter(None, map(verifier.source, turns)))[:_MOST_TURNS]:
        if model:
            # The model is not shown the fact, which would only lead it to the same reading.
            proposed = ModelProposer(ws, model).propose(
                [Exchange(source.turn, source.previous)], []
            )
            claims += [c for proposal in proposed.proposals for c in verifier.verify(proposal)]
        claims += [verifier.from_statement(source, statement) for statement in source.statements]
    words = set(terms(fact.text))
    return max(
        (claim for claim in claims if _is_stated(claim) and _cites_the_same(claim, fact)),
        key=lambda claim: len(words.intersection(terms(claim.assertion.text))),
        default=None,
    )


def _is_stated(claim: Claim) -> bool:
    return claim.action == "assert" and claim.assertion.basis == "stated" and not claim.refusal


def _cites_the_same(claim: Claim, fact: Fact) -> bool:
    return any(
        new.turn == old.turn and overlaps((new.start, new.stop), [(old.start, old.end)])
        for new in claim.assertion.evidence
        for old in fact.evidence
    )


def _rewrite(draft: Draft, known: Known, fact: Fact, claim: Claim | None) -> Rewrite:
    if claim is None:
        return Rewrite(fact.id, "unsupported", fact.text, None)
    assertion, row = claim.assertion, fact_row(draft.ws.db, fact.id)
    if normalise(assertion.text) == normalise(fact.text):
        return Rewrite(fact.id, "unchanged", fact.text, None)
    known.catch_up()
    near = Neighbours(draft.ws, known, claim)
    twin = near.twin("active")
    if twin and twin.id != fact.id:
        draft.act("retire", row, by=twin.id)
        return Rewrite(fact.id, "duplicate", fact.text, twin.text)
    if not twin and near.tombstone() == "same":
        return Rewrite(fact.id, "unsupported", fact.text, None)
    if fact.basis != "stated":
        draft.assert_again(row, assertion._replace(pending=None))
    draft.act("reword", row, text=assertion.text, valid_until=assertion.valid_until)
    return Rewrite(fact.id, "rewritten", fact.text, assertion.text)
