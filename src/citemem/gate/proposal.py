"""What goes into the gate, and what comes out."""

from citemem.quick_typing import NamedTuple


class Quote(NamedTuple):
    """Words that a proposer says stand in a turn. The gate finds them, or refuses."""

    turn: int
    text: str


class Proposal(NamedTuple):
    """A claim from a model, an agent's tool or an import. What is None is worked out by code.

    `action` is `assert`, or `retract` or `forget` for the facts in `replaces`. A `kind` of `focus`,
    `noise` or `mood`, or any with `note`, is a low-authority note; a `skill` is named by `topic`.
    """

    text: str
    quotes: tuple[Quote, ...] = ()
    action: str = "assert"
    target: str | None = None
    kind: str | None = None
    topic: str | None = None
    replaces: tuple[int, ...] = ()
    note: bool = False


class Verdict(NamedTuple):
    """What became of a proposal. `reason` is a stable code; `message` holds no remembered text.

    `outcome` is `saved`, `known` (one more assertion), `outdated` (stored, but something said
    later stands), `removed`, `pending` or `refused`.
    """

    outcome: str
    reason: str
    message: str
    text: str
    fact: int | None = None
