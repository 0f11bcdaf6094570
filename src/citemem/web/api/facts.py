"""Facts: reading, writing, correcting and reviewing. An agent's writes go through the gate."""

from typing import Annotated, Any

from fastapi import Query, Response

from citemem.documents.sync import sync
from citemem.erase import run as erase
from citemem.errors import ConflictError, RefusedError
from citemem.gate.proposal import Verdict
from citemem.learn import review, writing
from citemem.learn.tool import agent_write
from citemem.ledger.facts import fact_row, get_fact, select_facts, with_evidence
from citemem.records import STATUSES, Change, Fact
from citemem.repair import editing
from citemem.store.log import changes_by_seq
from citemem.store.workspace import Workspace
from citemem.text.plain import plain
from citemem.web.api.access import (
    PERSON_ONLY,
    Cursor,
    IsAgent,
    Limit,
    Open,
    Readable,
    page_of,
    profile_router,
    refuse_agent,
)
from citemem.web.api.shapes import Erasure, NewFact, NewLevel, Page, Wording

router = profile_router("facts")

Status = Annotated[str, Query(json_schema_extra={"enum": [*STATUSES, "any"]})]


def _held(model: type) -> dict[int | str, dict[str, Any]]:
    return {202: {"model": model, "description": "An agent's write awaits a person's review."}}


@router.get("/facts", response_model=Page[Fact])
def list_facts(
    ws: Readable, status: Status = "active", cursor: Cursor = None, limit: Limit = 100
) -> Any:
    """Global facts and those of the project and persona, by number."""
    sync(ws)
    with ws.db.snapshot():
        chosen = None if status == "any" else status
        rows = select_facts(ws, chosen, after=int(cursor or 0), limit=limit + 1)
        return page_of(with_evidence(ws.db, rows), limit, lambda fact: fact.id)


@router.post("/facts", status_code=201, responses=_held(Fact))
def remember(ws: Open, body: NewFact, agent: IsAgent, response: Response) -> Fact:
    """Store a person's words as they are, or put an agent's to the gate."""
    if not agent:
        return writing.remember(ws, body.text, target=body.target, level=body.level)
    if body.level != "normal":
        raise refuse_agent()
    target = body.target if "target" in body.model_fields_set else None
    return _gated(ws, response, "add", body.session, text=body.text, target=target)


@router.get("/facts/{fact_id}")
def read_fact(ws: Readable, fact_id: int) -> Fact:
    sync(ws)
    return get_fact(ws.db, fact_id)


@router.post("/facts/{fact_id}/correct", responses=_held(Fact))
def correct(ws: Open, fact_id: int, body: Wording, agent: IsAgent, response: Response) -> Fact:
    """Give the new fact, which supersedes the old."""
    if not agent:
        return editing.correct(ws, fact_id, body.text)
    old = _within_reach(ws, fact_id)
    return _gated(ws, response, "replace", body.session, text=body.text, old=old)


@router.post("/facts/{fact_id}/forget", responses=_held(Change))
def forget(ws: Open, fact_id: int, agent: IsAgent, response: Response) -> Change:
    """This can be undone."""
    if not agent:
        return editing.forget(ws, fact_id)
    touched = _gated(ws, response, "remove", None, old=_within_reach(ws, fact_id))
    seq = fact_row(ws.db, touched.id).changed
    return changes_by_seq(ws.db, [seq])[seq]


@router.post("/facts/{fact_id}/level", dependencies=PERSON_ONLY)
def set_level(ws: Open, fact_id: int, body: NewLevel) -> Fact:
    """Set how slowly a fact sinks. `seared` puts it beyond models and rollback."""
    editing.set_level(ws, fact_id, body.level)
    return get_fact(ws.db, fact_id)


@router.post("/facts/{fact_id}/approve", dependencies=PERSON_ONLY)
def approve(ws: Open, fact_id: int) -> Change:
    """Apply a pending fact."""
    return review.apply(ws, [fact_id])


@router.post("/facts/{fact_id}/discard", dependencies=PERSON_ONLY)
def discard(ws: Open, fact_id: int) -> Change:
    """Reject a pending fact."""
    return review.discard(ws, [fact_id])


@router.post("/facts/{fact_id}/erase", dependencies=PERSON_ONLY, response_model=Erasure)
def erase_fact(ws: Open, fact_id: int) -> Any:
    """Remove a fact's words from everything that citemem owns. This cannot be undone."""
    report = erase.erase(ws, erase.plan(ws, fact=fact_id))
    kept = [each.text for each in (*report.replaced, *report.paraphrases)]
    return plain(report) | {"paraphrases": kept}


def _within_reach(ws: Workspace, fact_id: int) -> str:
    """How the memory tool names a fact that an agent may ask to change."""
    sync(ws)
    fact = fact_row(ws.db, fact_id)
    if fact.level == "seared":
        raise refuse_agent()
    if fact.status != "active":
        raise ConflictError(f"#{fact.id} is {fact.status}. An agent can change only active facts.")
    if fact.project not in (None, ws.project) or fact.persona not in (None, ws.persona):
        raise ConflictError(f"#{fact.id} belongs to another project or persona. Name that one.")
    return f"#{fact.id}"


def _gated(
    ws: Workspace, response: Response, action: str, session: str | None, **fields: Any
) -> Fact:
    verdict: Verdict = agent_write(
        ws, action, session=session, records_turns=bool(session), **fields
    )
    if verdict.outcome == "refused" or verdict.fact is None:
        raise RefusedError(f"Nothing was stored. {verdict.message}")
    if verdict.outcome == "pending":
        response.status_code = 202
    return get_fact(ws.db, verdict.fact)
