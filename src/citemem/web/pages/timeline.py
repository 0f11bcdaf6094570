"""The Timeline: changes as diffs; undo, freeze and rollback, each with a preview."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from fastapi import Response

from citemem.actions import freeze as freezing
from citemem.actions.rollback import rollback
from citemem.actions.undo import undo
from citemem.documents.contents import contents_of
from citemem.documents.diffs import diff_of, unified
from citemem.documents.history import brief_effects
from citemem.errors import ConflictError
from citemem.ledger.changes import find_change, list_changes
from citemem.records import Change, Effect
from citemem.store.workspace import Workspace
from citemem.text.times import parse_moment
from citemem.web.pages.markup import DiffLine, diff_lines
from citemem.web.pages.rendering import Paged, counted, paged
from citemem.web.pages.visit import PageNumber, Place, Visiting, page_router

router = page_router()

_CHANGES_A_PAGE = 12
_DIFF_LINES_A_PAGE = 300
_NEAR_OPS = 300


class Entry(NamedTuple):
    """`diff` is None if it is left for the browser to ask for."""

    change: Change
    effects: list[Effect]
    has_more: bool
    diff: list[DiffLine] | None
    undone: bool
    can_undo: bool


def entries_for(ws: Workspace, changes: Sequence[Change]) -> list[Entry]:
    """A diff costs as much as all that came after it, so only recent ones come with the page."""
    far = ws.db.value(
        "SELECT seq FROM ops WHERE profile = :p ORDER BY id DESC LIMIT 1 OFFSET :near",
        near=_NEAR_OPS,
    )
    diffs = {}
    with contents_of(ws) as contents:
        for change in changes:
            if change.seq > (far or 0):
                steps = contents.step(change.seq)
                diffs[change.id] = diff_lines("".join(unified(*step) for step in steps))
    return [_entry(ws, change, diffs.get(change.id)) for change in changes]


def _entry(ws: Workspace, change: Change, diff: list[DiffLine] | None) -> Entry:
    ask = "SELECT 1 FROM ops WHERE profile = :p AND seq = :seq AND live >= :live LIMIT 1"
    any_ops, live = (ws.db.one(ask, seq=change.seq, live=least) is not None for least in (0, 1))
    for_good = change.cause.startswith(("erase", "delete-all"))
    undone, can_undo = any_ops and not live, live and not for_good
    return Entry(change, *brief_effects(ws.db, change), diff if any_ops else [], undone, can_undo)


def _paged(diff: str, page: int) -> Paged[DiffLine]:
    return paged(diff_lines(diff), page, _DIFF_LINES_A_PAGE)


@router.get("/timeline")
def timeline(visit: Visiting, before: Place = 0, actor: str = "") -> Response:
    found = list_changes(
        visit.ws.db,
        actor=actor if actor.isalpha() else None,
        before=before or sys.maxsize,
        limit=_CHANGES_A_PAGE + 1,
        latest=True,
    )[::-1]
    shown = found[:_CHANGES_A_PAGE]
    older = shown[-1].seq if len(found) > len(shown) else None
    entries = entries_for(visit.ws, shown)
    return visit.page("timeline", entries=entries, older=older, before=before, actor=actor)


@router.get("/changes/{change_id}")
def change_page(visit: Visiting, change_id: str, page: PageNumber = 1) -> Response:
    ws = visit.ws
    change = find_change(ws.db, change_id)
    diff = _paged(diff_of(ws, change), page)
    return visit.page("change", entry=_entry(ws, change, None), diff=diff)


@router.get("/changes/{change_id}/undo")
def preview_undo(visit: Visiting, change_id: str, page: PageNumber = 1) -> Response:
    change = find_change(visit.ws.db, change_id)
    try:
        preview = undo(visit.ws, change.id, dry_run=True)
    except ConflictError as error:
        return visit.page("undo", 409, change=change, problem=str(error))
    diff = _paged(preview.diff, page)
    return visit.page("undo", change=change, problem=None, facts=preview.facts, diff=diff)


@router.post("/changes/{change_id}/undo")
def undo_change(visit: Visiting, change_id: str) -> Response:
    return visit.done("Undone.", undo(visit.ws, change_id).change)


@router.post("/freeze")
def freeze(visit: Visiting) -> Response:
    freezing.freeze(visit.ws)
    return visit.done("Frozen. Agents neither record nor recall.")


@router.post("/unfreeze")
def unfreeze(visit: Visiting) -> Response:
    freezing.unfreeze(visit.ws)
    return visit.done("Unfrozen. Memory is at work again.")


@router.get("/rollback")
def preview_rollback(visit: Visiting, to: str = "", page: PageNumber = 1) -> Response:
    if not to.strip():
        return visit.page("rollback", to=to, moment=None)
    moment = parse_moment(to, visit.ws.clock())
    preview = rollback(visit.ws, moment, dry_run=True)
    diff = _paged(preview.diff, page)
    return visit.page("rollback", to=to, moment=moment, preview=preview, diff=diff)


@router.post("/rollback")
def roll_back(visit: Visiting) -> Response:
    done = rollback(visit.ws, parse_moment(visit["to"], visit.ws.clock()))
    message = f"Rolled back {counted(done.changes, 'change')}."
    return visit.done(message, done.change, to=visit.url("timeline"))
