from citemem.gate.proposal import Proposal, Quote
from citemem.gate.verify import Verifier
from citemem.store.workspace import Workspace


def test_a_wording_addressed_to_the_user_gives_way_to_their_own(memory, home):
    said = "Remember that I like temperatures in Celsius."
    turn = memory.record("chat", "user", said)
    proposal = Proposal("Remember that you like temperatures in Celsius.", (Quote(turn.id, said),))
    with Workspace(home) as ws:
        claims = Verifier(ws).verify(proposal)
    assert [claim.assertion.text for claim in claims] == ["I like temperatures in Celsius."]
