"""The Memory page: the files, one file's lines, and the story of one line."""

from collections.abc import Sequence
from typing import Any

from fastapi import Response

from citemem.documents import library, paths
from citemem.documents.contents import contents_of
from citemem.documents.layout import GENERATED, Piece
from citemem.documents.markdown import BOM, is_blank, lines_of, parse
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
    pieces = visit.kept("pieces", lambda: _pieces(visit, file), file, ws.db.mark("last.summary"))
    lines = paged(pieces, page or _page_of(pieces, fact), _LINES_A_PAGE)
    shown = [piece.entry.fact for piece in lines.items if piece.entry]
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


def _pieces(visit: Visit, file: str) -> list[Piece]:
    """What is worth a line on the page: not blanks, nor the notice in a generated file."""
    with contents_of(visit.ws) as contents:
        pieces = contents.pieces(file) if contents.holds(file) else None
    if pieces is None:
        text = library.read_document(visit.ws, file).text
        blocks = parse(text) if file.endswith(".md") else [f"    {row}" for row in lines_of(text)]
        pieces = [Piece(block) for block in blocks]
    return [
        piece if piece.entry else Piece(piece.text.removeprefix(BOM).replace(GENERATED, ""))
        for piece in pieces
        if piece.entry or not is_blank(piece.text.replace(GENERATED, ""))
    ]


def _page_of(pieces: Sequence[Piece], fact: int) -> int:
    places = (n for n, piece in enumerate(pieces) if piece.entry and piece.entry.fact == fact)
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
