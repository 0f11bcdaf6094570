"""Search, and the block for a prompt."""

from typing import Annotated, Any, Literal

from fastapi import Query

from citemem.documents.sync import sync
from citemem.recall.context import context
from citemem.recall.hits import Hit
from citemem.recall.search import MAX_LIMIT, search
from citemem.text.words import count_tokens, storable
from citemem.web.api.access import Cursor, IsAgent, Limit, Open, Readable, profile_router
from citemem.web.api.shapes import Context, Moment, Page, Prompt

router = profile_router("recall")


@router.get("/search", response_model=Page[Hit])
def search_memory(
    ws: Readable,
    agent: IsAgent,
    q: str,
    source: Literal["fact", "turn", "session", "summary"] | None = None,
    session: str | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    now: Moment | None = None,
    cursor: Cursor = None,
    limit: Limit = 10,
) -> Any:
    """Best first, to a depth of 1,000. A hit whose `status` is not `active` no longer holds."""
    sync(ws)
    start = int(cursor or 0)
    stop = start + limit
    hits = search(
        ws,
        storable(q),
        limit=min(stop + 1, MAX_LIMIT),
        source=source,
        now=now,
        session=session,
        since=since,
        until=until,
        for_prompt=agent,
    )
    return {"items": hits[start:stop], "next": str(stop) if len(hits) > stop else None}


@router.get("/context")
def read_context(
    ws: Open,
    q: str | None = None,
    session: str | None = None,
    max_tokens: Annotated[int, Query(ge=0, le=1_000_000)] = 2000,
) -> Context:
    """The block for a prompt: standing memory, then what bears on `q`."""
    sync(ws)
    text = context(ws, q and storable(q), session=session, max_tokens=max_tokens)
    return Context(text=text, tokens=count_tokens(text))


@router.post("/context")
def context_for_prompt(ws: Open, body: Prompt) -> Context:
    """The same, for a prompt too long or too private for an address."""
    return read_context(ws, body.q, body.session, body.max_tokens)
