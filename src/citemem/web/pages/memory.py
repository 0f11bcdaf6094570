"""The Memory page: the files, one file's lines, and the story of one line."""

from collections.abc import Sequence
from typing import Any

from fastapi import Response

from citemem.documents import library, paths
from citemem.documents.contents import contents_of
from citemem.documents.layout import GENERATED, Entry
from citemem.documents.markdown import is_blank, lines_of, parse
from citemem.learn import queue
from citemem.ledger.facts import fact_row, fact_rows
from citemem.ledger.story import story_of
from citemem.store.personas import personas
from citemem.transcript.turns import turn_before, turns_by_id
from citemem.web.pages.rendering import paged
from citemem.web.pages.visit import PageNumber, Visit, Visiting, page_router

router = page_router()

_LINES_A_PAGE = 100
_FILES_A_PAGE = 50
_CARDS = 8
_SOURCES_SHOWN = 5


@router.get("/memory")
def memory(visit: Visiting, file: str = "", page: PageNumber = 0, fact: int = 0) -> Response:
    """Given only a fact, it opens the file and the page that show it."""
    ws = visit.ws
    files = _listings(visit, sessions=False)
    file = file or _file_of(visit, fact, files)
    outline = _outline(visit, file)
    lines = paged(outline, page or _page_of(outline, fact), _LINES_A_PAGE)
    shown = [line.fact for line in lines.items if isinstance(line, Entry)]
    in_scope = paths.in_scope(ws)
    cards = [f for f in files if f.path in in_scope or (f.kind == "memory" and f.entries)]
    cards += [f for f in files if f.path == paths.DREAMS and f.entries]
    return visit.page(
        "memory",
        cards=sorted(cards, key=lambda card: card.path not in (*in_scope, file))[:_CARDS],
        file=file,
        listing=next((each for each in files if each.path == file), None),
        place=paths.file_at(ws, file) if ws.files else None,
        editable=paths.is_two_way(file),
        lines=lines,
        rows={row.id: row for row in fact_rows(ws.db, "id IN (:ids)", ids=shown)},
        is_new=not any(each.entries for each in files if each.path != paths.HISTORY),
        waiting=queue.count_waiting(ws.db),
        **_story(visit, fact),
    )


@router.get("/files")
def every_file(visit: Visiting, page: PageNumber = 1) -> Response:
    return visit.page("files", files=paged(_listings(visit, sessions=True), page, _FILES_A_PAGE))


def _listings(visit: Visit, *, sessions: bool) -> list[library.Listing]:
    ws = visit.ws
    return visit.kept(
        f"files.{sessions}",
        lambda: library.list_documents(ws, sessions=sessions),
        ws.db.mark("last.summary"),
        personas(ws.db),
    )


def _file_of(visit: Visit, fact: int, files: list[library.Listing]) -> str:
    doc = fact_row(visit.ws.db, fact).doc if fact else ""
    return doc if any(each.path == doc for each in files) else paths.STANDING[0]


def _outline(visit: Visit, file: str) -> Sequence[Entry | str]:
    with contents_of(visit.ws) as contents:
        if contents.holds(file):
            return contents.outline(file)
    text = library.read_document(visit.ws, file).text.replace(GENERATED, "")
    blocks = parse(text) if file.endswith(".md") else [f"    {row}" for row in lines_of(text)]
    return [block for block in blocks if not is_blank(block)]


def _page_of(outline: Sequence[Entry | str], fact: int) -> int:
    places = (n for n, line in enumerate(outline) if isinstance(line, Entry) and line.fact == fact)
    return next(places, 0) // _LINES_A_PAGE + 1 if fact else 1


def _story(visit: Visit, fact: int) -> dict[str, Any]:
    if not fact:
        return {"story": None}
    db = visit.ws.db
    story = story_of(db, fact)
    evidence = story.fact.evidence or story.earlier_evidence
    latest = evidence[::-1][:_SOURCES_SHOWN]
    turns = turns_by_id(db, [each.turn for each in latest])
    sources = [(each, turn_before(db, each.turn), turns[each.turn]) for each in latest]
    return {"story": story, "sources": sources, "more_sources": len(evidence) - len(latest)}
