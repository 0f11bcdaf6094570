"""Reading the log of changes."""

import sys
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from citemem.actions.refresh import refresh
from citemem.documents import history
from citemem.documents.contents import contents_of
from citemem.documents.diffs import diff_of, unified
from citemem.errors import NotFoundError
from citemem.ledger import changes
from citemem.ledger.facts import fact_row
from citemem.ledger.ops import OPS, seq_before_latest
from citemem.records import Change, Effect
from citemem.store.log import changes_by_seq
from citemem.store.workspace import Workspace
from citemem.transcript.sessions import require_session

_RECENT_OPS = 300


class Described(NamedTuple):
    """A change for a timeline. `diff` is None if it has to be asked for on its own."""

    change: Change
    effects: list[Effect]
    has_more: bool
    diff: str | None
    undone: bool
    can_undo: bool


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


def describe_changes(
    ws: Workspace, shown: Sequence[Change], *, diffs: bool = True
) -> list[Described]:
    """Add to each change its effects and state, and its diff if that is cheap.

    A diff costs as much as all that came after the change, so only recent changes get one.
    """
    oldest = seq_before_latest(ws.db, _RECENT_OPS)
    found = {}
    with contents_of(ws) as contents:
        for change in shown if diffs else ():
            if change.seq > oldest:
                found[change.id] = "".join(unified(*step) for step in contents.step(change.seq))
    return [_described(ws, change, found.get(change.id)) for change in shown]


def _described(ws: Workspace, change: Change, diff: str | None) -> Described:
    has_ops, live = OPS.exists(ws.db, seq=change.seq), OPS.exists(ws.db, seq=change.seq, live=1)
    is_erasure = change.cause.startswith(("erase", "delete-all"))
    undone, can_undo = has_ops and not live, live and not is_erasure
    return Described(change, *brief_effects(ws, change), diff if has_ops else "", undone, can_undo)
