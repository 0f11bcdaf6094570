"""The Timeline: changes as diffs; undo, freeze and rollback, each with a preview."""

import sys
from collections.abc import Sequence
from typing import Any

from fastapi import Response

from citemem.actions import freeze as freezing
from citemem.actions import history
from citemem.actions.opening import OpenProfile
from citemem.actions.rollback import rollback
from citemem.actions.timeline import describe_changes
from citemem.actions.undo import undo
from citemem.errors import ConflictError
from citemem.records import Change
from citemem.text.times import parse_moment
from citemem.text.words import counted
from citemem.web.pages.markup import DiffLine, diff_lines
from citemem.web.pages.page_request import PageNumber, Position, ThisRequest, page_router
from citemem.web.pages.rendering import Paged, paged

router = page_router()

_CHANGES_PER_PAGE = 12
_DIFF_LINES_PER_PAGE = 300


def entries_for(ws: OpenProfile, changes: Sequence[Change]) -> list[dict[str, Any]]:
    """Describe changes for a template. The browser asks for each diff that is None."""
    return [
        entry._asdict() | {"diff": None if entry.diff is None else diff_lines(entry.diff)}
        for entry in describe_changes(ws, changes)
    ]


def _paged(diff: str, page: int) -> Paged[DiffLine]:
    return paged(diff_lines(diff), page, _DIFF_LINES_PER_PAGE)


@router.get("/timeline")
def timeline(request: ThisRequest, before: Position = 0, actor: str = "") -> Response:
    found = history.list_changes(
        request.ws,
        actor=actor if actor.isalpha() else None,
        before=before or sys.maxsize,
        limit=_CHANGES_PER_PAGE + 1,
        latest=True,
    )[::-1]
    shown = found[:_CHANGES_PER_PAGE]
    older = shown[-1].seq if len(found) > len(shown) else None
    entries = entries_for(request.ws, shown)
    return request.render("timeline", entries=entries, older=older, before=before, actor=actor)


@router.get("/changes/{change_id}")
def change_page(request: ThisRequest, change_id: str, page: PageNumber = 1) -> Response:
    ws = request.ws
    change = history.get_change(ws, change_id)
    diff = _paged(history.diff(ws, change.id), page)
    (entry,) = describe_changes(ws, [change], diffs=False)
    return request.render("change", entry=entry, diff=diff)


@router.get("/changes/{change_id}/undo")
def preview_undo(request: ThisRequest, change_id: str, page: PageNumber = 1) -> Response:
    change = history.get_change(request.ws, change_id)
    try:
        preview = undo(request.ws, change.id, dry_run=True)
    except ConflictError as error:
        return request.render("undo", 409, change=change, problem=str(error))
    diff = _paged(preview.diff, page)
    return request.render("undo", change=change, problem=None, facts=preview.facts, diff=diff)


@router.post("/changes/{change_id}/undo")
def undo_change(request: ThisRequest, change_id: str) -> Response:
    return request.redirect("Undone.", undo(request.ws, change_id).change)


@router.post("/freeze")
def freeze(request: ThisRequest) -> Response:
    freezing.freeze(request.ws)
    return request.redirect("Frozen. Agents neither record nor recall.")


@router.post("/unfreeze")
def unfreeze(request: ThisRequest) -> Response:
    freezing.unfreeze(request.ws)
    return request.redirect("Unfrozen. Memory is at work again.")


@router.get("/rollback")
def preview_rollback(request: ThisRequest, to: str = "", page: PageNumber = 1) -> Response:
    if not to.strip():
        return request.render("rollback", to=to, moment=None)
    moment = parse_moment(to, request.ws.clock())
    preview = rollback(request.ws, moment, dry_run=True)
    diff = _paged(preview.diff, page)
    return request.render("rollback", to=to, moment=moment, preview=preview, diff=diff)


@router.post("/rollback")
def roll_back(request: ThisRequest) -> Response:
    done = rollback(request.ws, parse_moment(request["to"], request.ws.clock()))
    message = f"Rolled back {counted(done.changes, 'change')}."
    return request.redirect(message, done.change, to=request.url("timeline"))
