"""The pages that only read: search, a conversation, the agent's view and skills."""

from fastapi import Response

from citemem.actions.skills import skills
from citemem.actions.switches import Switches
from citemem.errors import InputError
from citemem.recall.context import context
from citemem.recall.search import search
from citemem.records.search import MAX_LIMIT
from citemem.text.words import count_tokens, storable
from citemem.transcript.sessions import require_session
from citemem.transcript.turns import turns_by_id
from citemem.web.pages.rendering import paged
from citemem.web.pages.visit import PageNumber, Place, Visiting, page_router

router = page_router()

_HITS_A_PAGE = 20
_TURNS_A_PAGE = 40
_SKILLS_A_PAGE = 20
_USUAL_TOKENS = 2000


@router.get("/search")
def search_page(visit: Visiting, q: str = "", source: str = "", page: PageNumber = 1) -> Response:
    ws, hits, recent = visit.ws, [], []
    if q.strip():
        limit = min(max(page, 1) * _HITS_A_PAGE + 1, MAX_LIMIT)
        hits = search(ws, storable(q), limit=limit, source=source or None, everywhere=True)
    else:
        ask = "SELECT last_turn FROM sessions WHERE profile = :p ORDER BY id DESC LIMIT 10"
        last_turns = turns_by_id(ws.db, ws.db.column(ask))
        recent = [last_turns[number] for number in sorted(last_turns, reverse=True)]
    found = paged(hits, page, _HITS_A_PAGE)
    return visit.page("search", q=q, source=source, hits=found, recent=recent)


@router.get("/session")
def session(
    visit: Visiting,
    name: str,
    page: PageNumber = 0,
    turn: Place = 0,
    start: Place = 0,
    end: Place = 0,
) -> Response:
    """Given a turn, it opens at that turn, with the span marked."""
    db = visit.ws.db
    ids = db.column(
        "SELECT id FROM turns WHERE profile = :p AND session IN (:sessions) ORDER BY id",
        sessions=require_session(db, name),
    )
    page = page or (ids.index(turn) // _TURNS_A_PAGE + 1 if turn in ids else 1)
    shown = paged(ids, page, _TURNS_A_PAGE)
    turns = turns_by_id(db, shown.items)
    shown = shown._replace(items=[turns[number] for number in shown.items if number in turns])
    return visit.page(
        "session", name=name, turns=shown, count=len(ids), cited=turn, span=(start, end)
    )


@router.api_route("/context", methods=["GET", "POST"])
def agents_view(visit: Visiting) -> Response:
    """A prompt is posted, so that it stays out of the browser's history."""
    ws, prompt, typed = visit.ws, storable(visit["prompt"]), visit["max_tokens"].strip()
    if typed and not (typed.isdecimal() and len(typed) < 8):
        raise InputError("The budget is not a whole number of tokens. Give one such as 2000.")
    budget = int(typed or _USUAL_TOKENS)
    block = context(ws, prompt.strip() or None, max_tokens=budget)
    return visit.page(
        "context",
        prompt=prompt,
        budget=budget,
        block=block,
        tokens=count_tokens(block),
        off=Switches().off_by_settings(ws.config),
    )


@router.get("/skills")
def skills_page(visit: Visiting, page: PageNumber = 1) -> Response:
    found = visit.kept("skills", lambda: skills(visit.ws))
    return visit.page("skills", skills=paged(found, page, _SKILLS_A_PAGE))
