"""Reading the log of changes."""

import sys
from datetime import datetime

from citemem.actions.refresh import refresh
from citemem.documents import history
from citemem.documents.diffs import diff_of
from citemem.errors import NotFoundError
from citemem.ledger import changes
from citemem.ledger.facts import fact_row
from citemem.records import Change, Effect
from citemem.store.log import changes_by_seq
from citemem.store.workspace import Workspace
from citemem.transcript.sessions import require_session


def list_changes(
    ws: Workspace,
    *,
    since: datetime | None = None,
    actor: str | None = None,
    fact: int | None = None,
    session: str | None = None,
    after: int = 0,
    before: int = sys.maxsize,
    limit: int = sys.maxsize,
    latest: bool = False,
) -> list[Change]:
    """Return changes oldest first: the first `limit` that match, or the `latest` ones."""
    refresh(ws)
    return changes.list_changes(
        ws.db,
        since=since,
        actor=actor,
        fact=fact,
        sessions=None if session is None else require_session(ws.db, session),
        after=after,
        before=before,
        limit=limit,
        latest=latest,
    )


def get_change(ws: Workspace, change_id: str | None = None) -> Change:
    """Return the change with this id, or with a unique start of it. None is the latest."""
    refresh(ws)
    if change_id is not None:
        return changes.find_change(ws.db, change_id)
    for change in changes.list_changes(ws.db, limit=1, latest=True):
        return change
    raise NotFoundError("Nothing has changed yet. Try `citemem remember` or `citemem learn`.")


def diff(ws: Workspace, change_id: str) -> str:
    """Return what a change did to the files, as a unified diff."""
    return diff_of(ws, changes.find_change(ws.db, change_id))


def effects(ws: Workspace, change: Change) -> list[Effect]:
    """Return all that a change did to facts."""
    return history.effects_of(ws.db, change, sys.maxsize)


def brief_effects(ws: Workspace, change: Change) -> tuple[list[Effect], bool]:
    """Return a change's first few effects, and whether it has more."""
    return history.brief_effects(ws.db, change)


def last_change_to(ws: Workspace, fact_id: int) -> Change:
    seq = fact_row(ws.db, fact_id).changed
    return changes_by_seq(ws.db, [seq])[seq]
