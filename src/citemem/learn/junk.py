"""Finding facts that an earlier Dream kept, and today's judgement would not."""

from collections.abc import Sequence

from citemem.gate.extract.statement import Statement
from citemem.gate.verify import Verifier, lasting_alone
from citemem.ledger.evidence import evidence_of
from citemem.ledger.ops import only_changed_by
from citemem.ledger.replay import FactRow
from citemem.models import entailment, multilingual
from citemem.store.workspace import Workspace
from citemem.text.english import is_foreign
from citemem.text.terms import term_set

_MOST_OF_IT = 0.7


def junk(ws: Workspace, facts: Sequence[FactRow]) -> set[int]:
    """The numbers of those facts that are junk. One that a person or agent touched never is."""
    dreamt = only_changed_by(ws.db, "dream")
    facts = [fact for fact in facts if fact.id in dreamt and fact.basis == "stated"]
    if not facts or entailment.entailment_model() is None:
        return set()
    verifier, evidence = Verifier(ws), evidence_of(ws.db, facts)
    found = set()
    for fact in facts:
        cited = [(verifier.source(one.turn), one) for one in evidence.get(fact.id, ())]
        if any(is_foreign(one.quote) for _, one in cited) and multilingual.encoder() is None:
            # Words that no model here can read have not been judged.
            continue
        said = [source.statements_at((one.start, one.end)) for source, one in cited if source]
        if said and not any(_bears_out(one, fact.text) for each in said for one in each):
            found.add(fact.id)
    return found


def _bears_out(statement: Statement, fact: str) -> bool:
    """Whether a lasting statement backs the fact. A mere piece of one must last by itself."""
    if statement.doubtful:
        return False
    words = term_set(statement.text)
    is_whole = len(words & term_set(fact)) >= _MOST_OF_IT * len(words)
    return is_whole or statement.correction or bool(lasting_alone(fact))
