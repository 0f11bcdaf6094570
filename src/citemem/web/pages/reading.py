"""The pages that only read: search, a conversation, a summary, the agent's view and skills."""

from functools import partial
from typing import Annotated

from fastapi import Path, Response

from citemem.actions import recall, turns
from citemem.actions.sessions import list_sessions
from citemem.actions.skills import skills
from citemem.errors import InputError
from citemem.records.search import MAX_LIMIT, Hit
from citemem.records.sessions import Conversation
from citemem.text.words import count_tokens, storable
from citemem.web.pages.markup import place_of
from citemem.web.pages.page_request import (
    PageNumber,
    PageRequest,
    Position,
    ThisRequest,
    page_router,
)
from citemem.web.pages.rendering import Paged, paged

router = page_router()

_HITS_PER_PAGE = 20
_TURNS_PER_PAGE = 40
_SKILLS_PER_PAGE = 20
_RECENT_SESSIONS = 10
_USUAL_TOKENS = 2000


@router.get("/search")
def search_page(
    request: ThisRequest,
    q: str = "",
    source: str = "",
    all_projects: bool = False,
    page: PageNumber = 1,
) -> Response:
    ws, hits = request.ws, []
    recent: list[Conversation] = []
    if q.strip():
        limit = min(max(page, 1) * _HITS_PER_PAGE + 1, MAX_LIMIT)
        filters = {"limit": limit, "source": source or None}
        hits = recall.search(ws, storable(q), everywhere=all_projects, **filters)
        elsewhere = 0 if all_projects else recall.count_elsewhere(ws, storable(q), **filters)
    else:
        recent, count = list_sessions(ws, everywhere=all_projects, limit=_RECENT_SESSIONS)
        elsewhere = 0 if all_projects else list_sessions(ws, limit=0)[1] - count
    return request.render(
        "search",
        q=q,
        source=source,
        all_projects=all_projects,
        elsewhere=elsewhere,
        hits=paged(hits, page, _HITS_PER_PAGE),
        has_words=any(hit.highlights for hit in hits),
        address_of=partial(_address, request),
        recent=recent,
    )


def _address(request: PageRequest, hit: Hit) -> str:
    """The page that shows a hit, opened at its words."""
    if hit.source == "fact":
        return request.url("memory", fact=hit.id)
    start, end = place_of(hit)
    if hit.source == "summary":
        return request.url(f"summaries/{hit.id}", start=start, end=end) + "#cited"
    turn = turns.turn_of(request.ws, hit)
    return request.url("session", name=hit.session, turn=turn, start=start, end=end) + "#cited"


@router.get("/summaries/{summary_id}")
def summary(
    request: ThisRequest,
    summary_id: Annotated[int, Path(ge=0, le=10**18)],
    start: Position = 0,
    end: Position = 0,
) -> Response:
    found = turns.get_summary(request.ws, summary_id)
    return request.render("summary", summary=found, span=(start, end))


@router.get("/session")
def session(
    request: ThisRequest,
    name: str,
    page: PageNumber = 0,
    turn: Position = 0,
    start: Position = 0,
    end: Position = 0,
) -> Response:
    """Given a turn, open at that turn, with the span marked."""
    ids = turns.turn_ids(request.ws, name)
    page = page or (ids.index(turn) // _TURNS_PER_PAGE + 1 if turn in ids else 1)
    shown = paged(ids, page, _TURNS_PER_PAGE)
    found = Paged(turns.get_turns(request.ws, shown.items), shown.number, shown.last)
    return request.render(
        "session", name=name, turns=found, count=len(ids), cited=turn, span=(start, end)
    )


@router.api_route("/context", methods=["GET", "POST"])
def agents_view(request: ThisRequest) -> Response:
    """A prompt is posted, so that it stays out of the browser's history."""
    ws, prompt, typed = request.ws, storable(request["prompt"]), request["max_tokens"].strip()
    if typed and not (typed.isdecimal() and len(typed) < 8):
        raise InputError("The budget is not a whole number of tokens. Give one such as 2000.")
    budget = int(typed or _USUAL_TOKENS)
    block = recall.preview_context(ws, prompt.strip() or None, max_tokens=budget)
    return request.render(
        "context",
        prompt=prompt,
        budget=budget,
        block=block,
        tokens=count_tokens(block),
        off=ws.off_reason(),
    )


@router.get("/skills")
def skills_page(request: ThisRequest, page: PageNumber = 1) -> Response:
    found = skills(request.ws)
    return request.render("skills", skills=paged(found, page, _SKILLS_PER_PAGE))
