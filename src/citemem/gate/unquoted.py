"""Claims that come with no quote: from an agent's tool, or from another program's memory."""

from collections.abc import Sequence

from citemem.gate.proposal import Proposal
from citemem.gate.verify import Claim, Verifier
from citemem.gate.written import traits_of
from citemem.ledger.draft import Assertion
from citemem.store.workspace import Workspace
from citemem.text.words import storable


def reported(
    ws: Workspace,
    text: str,
    *,
    target: str | None = None,
    project: str | None = None,
    said: int | None = None,
    turns: Sequence[int] = (),
    replaces: tuple[int, ...] = (),
) -> Claim:
    """A `stated` claim if one of the turns bears it out, and a `reported` one otherwise."""
    verifier, text = Verifier(ws), storable(text.strip())
    if refusal := verifier.screen(text):
        return refusal
    found = verifier.find_support(Proposal(text, target=target, replaces=replaces), turns)
    traits = traits_of(ws, text, found.assertion.target if found else target, project, ws.persona)
    if found:
        placed = found.assertion._replace(project=traits["project"], persona=traits["persona"])
        return found._replace(assertion=placed, project=project, persona=ws.persona)
    assertion = Assertion(text, "reported", said, **traits)
    return Claim(assertion, named=replaces, project=project, persona=ws.persona)
