"""The Memory page: the files, one file's lines, and the story of one line."""

from typing import Any

from fastapi import Response

from citemem.actions import facts, turns, work
from citemem.actions.documents import list_documents
from citemem.actions.dream import count_waiting
from citemem.actions.outline import outline
from citemem.actions.projects import project_names
from citemem.web.pages.page_request import PageNumber, PageRequest, ThisRequest, page_router
from citemem.web.pages.rendering import paged
from citemem.web.pages.visits import news_of, noting, this_visit

router = page_router()

_LINES_PER_PAGE = 100
_FILES_PER_PAGE = 50
_CARDS = 8
_NEWS_SHOWN = 5
_SOURCES_SHOWN = 5


@router.get("/memory")
def memory(request: ThisRequest, file: str = "", page: PageNumber = 0, fact: int = 0) -> Response:
    """Given only a fact, open the file and the page that show it."""
    ws = request.ws
    found = outline(ws, file, fact)
    if not page and fact in found.lines:
        page = found.lines.index(fact) // _LINES_PER_PAGE + 1
    lines = paged(found.lines, page, _LINES_PER_PAGE)
    shown = [line for line in lines.items if isinstance(line, int)]
    visit, is_opening = this_visit(request), not request.http.query_params
    changed = list(news_of(request, visit, _NEWS_SHOWN + 1).items()) if is_opening else []
    response = request.render(
        "memory",
        changed=changed[:_NEWS_SHOWN],
        has_more_changed=len(changed) > _NEWS_SHOWN,
        visit=visit,
        cards=found.main_files[:_CARDS],
        file=found.path,
        listing=found.listing,
        place=found.place,
        editable=found.editable,
        lines=lines,
        rows={each.id: each for each in facts.get_facts(ws, shown, evidence=False)},
        is_new=found.is_new,
        waiting=count_waiting(ws),
        **_story(request, fact),
    )
    return noting(request, visit, response) if is_opening else response


@router.get("/files")
def every_file(request: ThisRequest, page: PageNumber = 1) -> Response:
    return request.render("files", files=paged(list_documents(request.ws), page, _FILES_PER_PAGE))


def _story(request: PageRequest, fact: int) -> dict[str, Any]:
    if not fact:
        return {"story": None}
    story = facts.why(request.ws, fact)
    evidence = story.fact.evidence or story.earlier_evidence
    latest = evidence[::-1][:_SOURCES_SHOWN]
    sources = [(each, *turns.exchange(request.ws, each.turn)) for each in latest]
    return {
        "story": story,
        "sources": sources,
        "more_sources": len(evidence) - len(latest),
        "finding": work.get_finding(request.ws, fact),
        "projects": project_names(request.ws),
    }
