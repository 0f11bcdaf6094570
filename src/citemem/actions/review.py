"""A person's word on the proposals that the gate held back."""

from collections.abc import Sequence

from citemem.learn import review
from citemem.records import Change
from citemem.store.workspace import Workspace


def apply(
    ws: Workspace, fact_ids: Sequence[int], *, text: str | None = None, keep_both: bool = False
) -> Change:
    return review.apply(ws, fact_ids, text=text, keep_both=keep_both)


def discard(ws: Workspace, fact_ids: Sequence[int]) -> Change:
    return review.discard(ws, fact_ids)
