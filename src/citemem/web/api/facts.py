"""Facts: reading, writing, correcting and reviewing. An agent's writes go through the gate."""

from typing import Annotated, Any

from fastapi import Query, Response

from citemem.actions import editing, facts, history, review
from citemem.actions.agent import Caller, write
from citemem.actions.opening import OpenProfile
from citemem.errors import ConflictError, RefusedError
from citemem.records import STATUSES, Change, Fact, Revision
from citemem.web.api.access import (
    PERSON_ONLY,
    Cursor,
    IsAgent,
    Limit,
    Open,
    Readable,
    Where,
    page_of,
    profile_router,
    refuse_agent,
)
from citemem.web.api.shapes import NewFact, NewLevel, Page, Wording

router = profile_router("facts")

Status = Annotated[str, Query(json_schema_extra={"enum": [*STATUSES, "any"]})]


def _awaits_review(model: type) -> dict[int | str, dict[str, Any]]:
    return {202: {"model": model, "description": "An agent's write awaits a person's review."}}


@router.get("/facts", response_model=Page[Fact])
def list_facts(
    ws: Readable, where: Where, status: Status = "active", cursor: Cursor = None, limit: Limit = 100
) -> Any:
    """Global facts and those of the project and persona, by number."""
    chosen = None if status == "any" else status
    found = facts.list_facts(ws, chosen, where=where, after=int(cursor or 0), limit=limit + 1)
    return page_of(found, limit, lambda fact: fact.id)


@router.post("/facts", status_code=201, responses=_awaits_review(Fact))
def remember(ws: Open, body: NewFact, agent: IsAgent, response: Response) -> Fact:
    """Store a person's words as they are, or put an agent's to the gate."""
    if not agent:
        return editing.remember(
            ws,
            body.text,
            target=body.target,
            level=body.level,
            until=body.until,
            metadata=body.metadata,
        )
    if body.level != "normal" or body.until or body.metadata:
        raise refuse_agent()
    target = body.target if "target" in body.model_fields_set else None
    return _write_as_agent(ws, response, "add", body.session, text=body.text, target=target)


@router.get("/facts/{fact_id}")
def read_fact(ws: Readable, fact_id: int) -> Fact:
    return facts.get_fact(ws, fact_id)


@router.get("/facts/{fact_id}/history", response_model=Page[Revision])
def read_history(ws: Readable, fact_id: int) -> Any:
    """Every wording and change across corrections, oldest first, with its sources."""
    return {"items": facts.history(ws, fact_id)}


@router.post("/facts/{fact_id}/correct", responses=_awaits_review(Fact))
def correct(ws: Open, fact_id: int, body: Wording, agent: IsAgent, response: Response) -> Fact:
    """Give the new fact, which supersedes the old."""
    if not agent:
        return editing.correct(ws, fact_id, body.text)
    old = _changeable_by_agent(ws, fact_id)
    return _write_as_agent(ws, response, "replace", body.session, text=body.text, old=old)


@router.post("/facts/{fact_id}/forget", responses=_awaits_review(Change))
def forget(ws: Open, fact_id: int, agent: IsAgent, response: Response) -> Change:
    """This can be undone."""
    if not agent:
        return editing.forget(ws, fact_id)
    touched = _write_as_agent(ws, response, "remove", None, old=_changeable_by_agent(ws, fact_id))
    return history.last_change_to(ws, touched.id)


@router.post("/facts/{fact_id}/level", dependencies=PERSON_ONLY)
def set_level(ws: Open, fact_id: int, body: NewLevel) -> Fact:
    """Set a fact's importance. `seared` pins it, so that no model or rollback changes it."""
    editing.set_level(ws, fact_id, body.level)
    return facts.get_fact(ws, fact_id)


@router.post("/facts/{fact_id}/approve", dependencies=PERSON_ONLY)
def approve(ws: Open, fact_id: int) -> Change:
    """Apply a pending fact."""
    return review.apply(ws, [fact_id])


@router.post("/facts/{fact_id}/discard", dependencies=PERSON_ONLY)
def discard(ws: Open, fact_id: int) -> Change:
    """Reject a pending fact."""
    return review.discard(ws, [fact_id])


def _changeable_by_agent(ws: OpenProfile, fact_id: int) -> str:
    """Refuse a fact that an agent may not change. Return the memory tool's name for it."""
    fact = facts.get_fact(ws, fact_id)
    if fact.level == "seared":
        raise refuse_agent()
    if fact.status != "active":
        raise ConflictError(f"#{fact.id} is {fact.status}. An agent can change only active facts.")
    if fact.project not in (None, ws.project) or fact.persona not in (None, ws.persona):
        raise ConflictError(f"#{fact.id} belongs to another project or persona. Name that one.")
    return f"#{fact.id}"


def _write_as_agent(
    ws: OpenProfile, response: Response, action: str, session: str | None, **fields: Any
) -> Fact:
    verdict = write(Caller(ws, None, session, records_turns=bool(session)), action, **fields)
    if verdict.outcome == "refused" or verdict.fact is None:
        raise RefusedError(f"Nothing was stored. {verdict.message}")
    if verdict.outcome == "pending":
        response.status_code = 202
    return facts.get_fact(ws, verdict.fact)
