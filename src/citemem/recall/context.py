"""The block of memory that goes into a prompt."""

from collections.abc import Collection, Container

from citemem.errors import InputError
from citemem.ledger.replay import FactRow
from citemem.quick_typing import NamedTuple
from citemem.recall.standing import Standing, standing_part
from citemem.recall.wording import fit, sections
from citemem.store.workspace import Workspace
from citemem.text.injected import wrap
from citemem.text.words import count_tokens

FROZEN_NOTICE = "Memory is frozen for repair. Nothing is recalled, so replies go without it."

_STANDING_SHARE = 2 / 3
"""Fixed, so that the standing part is the same whether or not a query finds anything. The rest of
the default budget holds about ten passages."""


class Block(NamedTuple):
    """`keys` name what the text holds. Pass them back as `shown` to have it left out."""

    text: str
    keys: list[str]


def context(
    ws: Workspace, query: str | None = None, *, session: str | None = None, max_tokens: int = 2000
) -> str:
    """The standing facts, then what bears on the query. Empty if there is nothing to say."""
    return assemble(ws, query, session=session, max_tokens=max_tokens).text


def assemble(
    ws: Workspace,
    query: str | None = None,
    *,
    session: str | None = None,
    max_tokens: int = 2000,
    standing: bool = True,
    shown: Collection[str] = (),
    known: Container[FactRow] = (),
) -> Block:
    """Either half of the block, or both.

    The standing part is whole, less the facts that are `known` to the agent. `shown`, and the turns
    of `session` that have not been compacted, are left out of the other.
    """
    if isinstance(max_tokens, bool) or not isinstance(max_tokens, int) or max_tokens < 0:
        raise InputError(f"max_tokens cannot be {max_tokens!r}. Give a whole number, such as 2000.")
    if ws.frozen:
        return Block(wrap(FROZEN_NOTICE), [])
    room = max_tokens - count_tokens(wrap(""))
    share = int(room * _STANDING_SHARE)
    body, keys = standing_part(ws, share, known) if standing else Standing("", [])
    if query is not None:
        from citemem.recall.relevant import HEADINGS, relevant_lines

        found = relevant_lines(ws, query, session=session, shown={*shown, *keys})
        kept = fit(found, room - count_tokens(body))
        body += sections(kept, HEADINGS)
        keys += [line.key for line in kept]
    return Block(wrap(body) if body else "", keys)
