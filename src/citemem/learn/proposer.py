"""The one interface that Dream's two proposers share."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from citemem.gate.proposal import Proposal
from citemem.ledger.replay import FactRow
from citemem.records import Turn


class Exchange(NamedTuple):
    """A waiting turn of the user's, and the assistant's turn that it follows."""

    turn: Turn
    previous: Turn | None


class Proposed(NamedTuple):
    proposals: Sequence[Proposal]
    reply: str = ""
    input_tokens: int = 0
    output_tokens: int = 0


class Proposer(Protocol):
    def propose(self, batch: Sequence[Exchange], known: Sequence[FactRow]) -> Proposed:
        """Read one session's turns, given the active facts in their scope. Changes no memory.

        Raises ModelContentError if other input might succeed, BudgetError at a cap, and
        ModelError for any other failure.
        """
