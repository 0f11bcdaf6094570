"""Search, and the block for a prompt."""

from typing import Annotated, Any, Literal

from fastapi import Query
from pydantic import Field

from citemem.actions.recall import context, count_elsewhere, search
from citemem.records.search import MAX_LIMIT, Hit
from citemem.text.words import count_tokens, storable
from citemem.web.api.access import (
    Cursor,
    IsAgent,
    Limit,
    Open,
    Readable,
    Where,
    profile_router,
    refuse_agent,
)
from citemem.web.api.shapes import Context, Moment, Page, Prompt

router = profile_router("recall")


class Hits(Page[Hit]):
    elsewhere: int = Field(0, description="How many other projects' hits `all_projects` adds.")


@router.get("/search", response_model=Hits)
def search_memory(
    ws: Readable,
    agent: IsAgent,
    q: str,
    where: Where,
    source: Literal["fact", "turn", "session", "summary"] | None = None,
    session: str | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    now: Moment | None = None,
    active: Annotated[bool, Query(description="Leave out what no longer holds.")] = False,
    all_projects: bool = False,
    cursor: Cursor = None,
    limit: Limit = 10,
) -> Any:
    """Best first, to a depth of 1,000. A hit whose `status` is not `active` no longer holds.

    The `project` and global memory are searched. Only a person's token may ask for `all_projects`.
    """
    if all_projects and agent:
        raise refuse_agent()
    start = int(cursor or 0)
    stop = start + limit
    q, depth = storable(q), min(stop + 1, MAX_LIMIT)
    filters: dict[str, Any] = {"source": source, "now": now, "session": session}
    filters |= {"since": since, "until": until, "where": where, "active": active}
    hits = search(ws, q, limit=depth, everywhere=all_projects, for_prompt=agent, **filters)
    return {
        "items": hits[start:stop],
        "next": str(stop) if len(hits) > stop else None,
        "elsewhere": 0
        if all_projects
        else count_elsewhere(ws, q, limit=min(stop, depth), **filters),
    }


@router.get("/context")
def read_context(
    ws: Open,
    q: str | None = None,
    session: str | None = None,
    max_tokens: Annotated[int, Query(ge=0, le=1_000_000)] = 2000,
) -> Context:
    """The block for a prompt: standing memory, then what bears on `q`."""
    text = context(ws, q and storable(q), session=session, max_tokens=max_tokens)
    return Context(text=text, tokens=count_tokens(text))


@router.post("/context")
def context_for_prompt(ws: Open, body: Prompt) -> Context:
    """The same, for a prompt too long or too private for an address."""
    return read_context(ws, body.q, body.session, body.max_tokens)
