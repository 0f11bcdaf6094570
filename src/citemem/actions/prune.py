"""Finding duplicate, finished and stale facts. Only those that a person chooses are removed."""

from collections.abc import Sequence
from typing import NamedTuple

from citemem.actions.refresh import refresh
from citemem.documents.sync import changing
from citemem.errors import ConflictError
from citemem.learn.junk import junk
from citemem.learn.tidying import duplicates, merge
from citemem.ledger.facts import fact_row, select_facts
from citemem.ledger.replay import FactRow
from citemem.records import Change
from citemem.store.workspace import Workspace
from citemem.text.words import count_tokens

REASONS = ("junk", "stale", "duplicate", "finished")
_DAY = 86_400_000_000
_STALE_DAYS = {"focus": 30, "mood": 7, "noise": 90, "open_loop": 90}
_STALE_DAYS_BY_LEVEL = {"faint": 90, "normal": 365}


class Candidate(NamedTuple):
    """`reason` is `duplicate` (of the fact `of`), `junk`, `finished` or `stale`."""

    id: int
    text: str
    reason: str
    tokens: int
    of: int | None = None


def candidates(ws: Workspace) -> list[Candidate]:
    refresh(ws)
    extras = {extra.id: kept.id for kept, extra in duplicates(ws)}
    facts = [fact for fact in select_facts(ws) if fact.level != "seared"]
    reasons = dict.fromkeys(junk(ws, facts), "junk") | dict.fromkeys(extras, "duplicate")
    now = ws.now()
    return [
        Candidate(fact.id, fact.text, reason, count_tokens(f"- {fact.text}\n"), extras.get(fact.id))
        for fact in facts
        if (reason := reasons.get(fact.id) or _spent(fact, now))
    ]


def _spent(fact: FactRow, now: int) -> str | None:
    if fact.text.lower().startswith("[x] ") or (fact.valid_until and fact.valid_until < now):
        return "finished"
    days = _STALE_DAYS.get(fact.kind) or _STALE_DAYS_BY_LEVEL.get(fact.level)
    return "stale" if days and fact.said and now - fact.said > days * _DAY else None


def prune(ws: Workspace, fact_ids: Sequence[int]) -> Change:
    """Remove chosen candidates in one change. A duplicate's evidence goes to its twin."""
    # Judging takes a while, so it is done before the lock is taken.
    offered = {candidate.id: candidate for candidate in candidates(ws)}
    with changing(ws, "user", "prune") as draft:
        active = {fact.id: fact.text for fact in select_facts(ws)}
        for fact_id in dict.fromkeys(fact_ids):
            chosen = offered.get(fact_id)
            is_same = chosen and active.get(fact_id) == chosen.text
            if not (chosen and is_same and (chosen.of or fact_id) in active):
                raise ConflictError(
                    f"#{fact_id} is not junk, stale, a duplicate or finished, so nothing was "
                    f"removed. `citemem forget {fact_id}` removes any fact."
                )
            fact, twin = fact_row(ws.db, fact_id), chosen.of
            if twin:
                merge(draft, fact_row(ws.db, twin), fact)
            else:
                draft.act("resolve" if chosen.reason == "finished" else "forget", fact)
        return draft.logged()
