"""The Timeline: changes as diffs; undo, redo, freeze and rollback, each with a preview."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from fastapi import Response

from citemem.actions import freeze as freezing
from citemem.actions import history
from citemem.actions.rollback import rollback
from citemem.actions.timeline import describe_changes, latest_changes
from citemem.actions.undo import Undone, redo, undo
from citemem.errors import ConflictError
from citemem.records import Change
from citemem.text.words import counted
from citemem.web.pages.markup import DiffLine, diff_lines
from citemem.web.pages.moments import read_moment
from citemem.web.pages.page_request import (
    PageNumber,
    PageRequest,
    Position,
    ThisRequest,
    page_router,
)
from citemem.web.pages.rendering import Paged, paged

router = page_router()

_CHANGES_PER_PAGE = 12
_DIFF_LINES_PER_PAGE = 300
_REVERSALS: dict[str, Callable[..., Undone]] = {"undo": undo, "redo": redo}

Verb = Literal["undo", "redo"]


def entries_for(request: PageRequest, changes: Sequence[Change]) -> list[dict[str, Any]]:
    """Describe changes for a template. The browser asks for each diff that is None."""
    return [
        entry._asdict() | {"diff": None if entry.diff is None else diff_lines(entry.diff)}
        for entry in describe_changes(request.ws, changes, everywhere=request.everywhere)
    ]


def _paged(diff: str, page: int) -> Paged[DiffLine]:
    return paged(diff_lines(diff), page, _DIFF_LINES_PER_PAGE)


@router.get("/timeline")
def timeline(request: ThisRequest, before: Position = 0, actor: str = "") -> Response:
    found = latest_changes(
        request.ws,
        _CHANGES_PER_PAGE + 1,
        everywhere=request.everywhere,
        actor=actor if actor.isalpha() else None,
        before=before,
    )
    shown = found[:_CHANGES_PER_PAGE]
    older = shown[-1].seq if len(found) > len(shown) else None
    entries = entries_for(request, shown)
    return request.render("timeline", entries=entries, older=older, before=before, actor=actor)


@router.get("/changes/{change_id}")
def change_page(request: ThisRequest, change_id: str, page: PageNumber = 1) -> Response:
    ws = request.ws
    change = history.get_change(ws, change_id)
    diff = _paged(history.diff(ws, change.id), page)
    (entry,) = describe_changes(ws, [change], diffs=False)
    return request.render("change", entry=entry, diff=diff)


@router.get("/changes/{change_id}/{verb}")
def preview_reversal(
    request: ThisRequest, change_id: str, verb: Verb, page: PageNumber = 1
) -> Response:
    change = history.get_change(request.ws, change_id)
    try:
        preview = _REVERSALS[verb](request.ws, change.id, dry_run=True)
    except ConflictError as error:
        return request.render("undo", 409, change=change, verb=verb, problem=str(error))
    diff = _paged(preview.diff, page)
    return request.render(
        "undo", change=change, verb=verb, problem=None, facts=preview.facts, diff=diff
    )


@router.post("/changes/{change_id}/{verb}")
def reverse(request: ThisRequest, change_id: str, verb: Verb) -> Response:
    """Undo or redo a change. With `fact`, only what it did to that fact is undone."""
    ws, facts = request.ws, request.numbers("fact")
    change = history.get_change(ws, change_id)
    if request["seen"]:
        request.require_seen(_REVERSALS[verb](ws, change.id, dry_run=True).facts)
    if verb == "redo" or change.cause.startswith("undo"):
        return request.redirect("Redone.", redo(ws, change.id).change)
    done = undo(ws, change.id, fact=facts[0] if facts else None)
    return request.redirect("Undone.", done.change, label="Redo")


@router.post("/freeze")
def freeze(request: ThisRequest) -> Response:
    freezing.freeze(request.ws)
    return request.redirect("Frozen. Agents neither record nor recall.")


@router.post("/unfreeze")
def unfreeze(request: ThisRequest) -> Response:
    freezing.unfreeze(request.ws)
    return request.redirect("Unfrozen. Memory is at work again.")


@router.get("/rollback")
def preview_rollback(
    request: ThisRequest, to: str = "", offset: str = "", page: PageNumber = 1
) -> Response:
    if not to.strip():
        return request.render("rollback", to=to, moment=None)
    moment = read_moment(to, offset, request.ws.clock())
    preview = rollback(request.ws, moment, dry_run=True)
    diff = _paged(preview.diff, page)
    return request.render("rollback", to=to, moment=moment, preview=preview, diff=diff)


@router.post("/rollback")
def roll_back(request: ThisRequest) -> Response:
    moment = read_moment(request["to"], request["offset"], request.ws.clock())
    request.require_seen(rollback(request.ws, moment, dry_run=True).diff)
    done = rollback(request.ws, moment)
    message = f"Rolled back {counted(done.changes, 'change')}."
    return request.redirect(message, done.change, to=request.url("timeline"))
