"""The log, and taking changes back."""

from typing import Any

from citemem.actions import freeze as freezing
from citemem.actions import history
from citemem.actions.rollback import rollback
from citemem.actions.status import status
from citemem.actions.undo import undo
from citemem.records import Change
from citemem.text.plain import plain
from citemem.web.api.access import (
    PERSON_ONLY,
    Cursor,
    Limit,
    Open,
    Readable,
    page_of,
    profile_router,
)
from citemem.web.api.shapes import ChangeWithDiff, Freeze, Page, Rollback, Status

router = profile_router("changes")


@router.get("/status", response_model=Status)
def read_status(ws: Open) -> Any:
    state = status(ws)
    return plain(state) | {"waiting": state.waiting + state.spooled}


@router.get("/changes", response_model=Page[Change])
def list_changes(
    ws: Readable, fact: int | None = None, cursor: Cursor = None, limit: Limit = 100
) -> Any:
    """The log, oldest first; with `fact`, that fact's history."""
    found = history.list_changes(ws, fact=fact, after=int(cursor or 0), limit=limit + 1)
    return page_of(found, limit, lambda change: change.seq)


@router.get("/changes/{change_id}", response_model=ChangeWithDiff)
def read_change(ws: Readable, change_id: str) -> Any:
    change = history.get_change(ws, change_id)
    return plain(change) | {"diff": history.diff(ws, change.id)}


@router.post("/changes/{change_id}/undo", dependencies=PERSON_ONLY, response_model=ChangeWithDiff)
def undo_change(ws: Open, change_id: str) -> Any:
    """Take back one change, and leave later ones. Undoing an undo is redo."""
    done = undo(ws, change_id)
    return plain(done.change) | {"diff": done.diff}


@router.post("/rollback", dependencies=PERSON_ONLY, response_model=ChangeWithDiff)
def roll_back(ws: Open, body: Rollback) -> Any:
    """Restore memory as of a moment, except for seared facts and erasures. Needs a freeze."""
    done = rollback(ws, body.to)
    return plain(done.change) | {"diff": done.diff}


@router.post("/freeze")
def freeze(ws: Open) -> Freeze:
    """Stop recording, learning and recall, until a person unfreezes."""
    return Freeze(frozen=True, change=freezing.freeze(ws))


@router.post("/unfreeze", dependencies=PERSON_ONLY)
def unfreeze(ws: Open) -> Freeze:
    return Freeze(frozen=False, change=freezing.unfreeze(ws))
