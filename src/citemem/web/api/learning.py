"""Turns, and learning from them: recording, importing, compaction and Dream."""

import sys
from typing import Annotated, Any

from fastapi import Query

from citemem.actions import compaction, dream, exchanges, turns
from citemem.actions.importing import import_content
from citemem.records import DreamRun, Fact, Summary, Turn
from citemem.records.imports import ImportReport
from citemem.web.api.access import (
    UPLOAD,
    Cursor,
    Limit,
    Open,
    Readable,
    Upload,
    page_of,
    profile_router,
)
from citemem.web.api.shapes import Exchange, NewTurn, Page, SessionName

router = profile_router("learning")


@router.get("/turns", response_model=Page[Turn])
def list_turns(
    ws: Readable, session: str | None = None, cursor: Cursor = None, limit: Limit = 100
) -> Any:
    """Turns in the order they were stored."""
    found = turns.list_turns(ws, session, after=int(cursor or 0), limit=limit + 1)
    return page_of(found, limit, lambda turn: turn.id)


@router.post("/turns", status_code=201)
def record(ws: Open, body: NewTurn) -> Turn:
    """Store one message, with secrets redacted. Give a `ref`, and a retry adds nothing."""
    return turns.record(ws, **dict(body))


@router.post("/messages", status_code=201, response_model=Page[Fact])
def add(ws: Open, body: Exchange) -> Any:
    """Record new messages, all or none, learn from them, and give the facts that cite them."""
    return {"items": exchanges.add(ws, **body.model_dump())}


@router.post("/import", openapi_extra=UPLOAD)
def import_file(
    ws: Open,
    content: Upload,
    name: Annotated[str, Query(description="The file's name, such as USER.md.")] = "upload.jsonl",
) -> ImportReport:
    """Add what is new in the body: a transcript, a memory file, or a zip of them."""
    return import_content(ws, name, content)


@router.post("/compact")
def compact(ws: Open, body: SessionName) -> Summary | None:
    """Summarise a session's new turns. Null if it has none."""
    return compaction.compact(ws, body.session)


@router.post("/dreams")
def run_dream(ws: Open) -> DreamRun:
    """Learn from the waiting turns. If a model fails, `status` and `error` say so."""
    return dream.dream(ws)


@router.get("/dreams", response_model=Page[DreamRun])
def list_dreams(ws: Readable, cursor: Cursor = None, limit: Limit = 20) -> Any:
    """Dream's runs, newest first."""
    before = int(cursor or sys.maxsize)
    found = dream.list_runs(ws, archived=True, before=before, limit=limit + 1)
    return page_of(found, limit, lambda run: run.id)
