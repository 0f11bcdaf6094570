"""The proposer that needs no model: it picks the user's own sentences."""

from collections.abc import Iterator, Sequence

from citemem.gate.extract.procedures import find_procedure
from citemem.gate.proposal import Proposal, Quote
from citemem.gate.quotes import overlaps
from citemem.gate.source import Source
from citemem.gate.verify import Verifier
from citemem.learn.proposer import Exchange, Proposed
from citemem.ledger.replay import FactRow


class VerbatimProposer:
    """Proposes the user's own sentences.

    It shares the gate's verifier, so each turn is analysed once.
    """

    def __init__(self, verifier: Verifier) -> None:
        self._verifier = verifier

    def propose(self, batch: Sequence[Exchange], known: Sequence[FactRow]) -> Proposed:
        sources = filter(None, (self._verifier.source(exchange.turn.id) for exchange in batch))
        return Proposed([proposal for source in sources for proposal in _proposals(source)])


def _proposals(source: Source) -> Iterator[Proposal]:
    turn = source.turn
    procedure = find_procedure(turn.text)
    if procedure:
        steps = turn.text[procedure.start : procedure.end]
        yield Proposal(steps, (Quote(turn.id, steps),), kind="skill", topic=procedure.name)
    for statement in source.statements:
        span = (statement.start, statement.end)
        if not (procedure and overlaps(span, (procedure.start, procedure.end))):
            quote = Quote(turn.id, turn.text[statement.start : statement.end])
            yield Proposal(statement.text, (quote,), statement.action)
