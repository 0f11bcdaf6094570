"""The log as a person browses it: the changes that concern one project, and what is new."""

import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from citemem.actions.refresh import refresh
from citemem.actions.scope import file_in_scope, in_scope
from citemem.actions.undo import can_undo
from citemem.documents.contents import contents_of
from citemem.documents.diffs import unified
from citemem.documents.history import brief_effects, effects_of
from citemem.gate.conflicts.ending import RETRACTION
from citemem.ledger.changes import list_changes
from citemem.ledger.facts import fact_from, fact_row, find_facts
from citemem.ledger.ops import OPS, owners_touched, seq_before_latest
from citemem.records import Change, Effect, Fact
from citemem.store.log import last_seq
from citemem.store.workspace import Workspace

_RECENT_OPS = 300
_CHANGES_AT_ONCE = 100
_NEWS_OF_A_CHANGE = 500
_PEOPLE = ("user", "file")
_ENDINGS = ("retired", "resolved", "forgot")


class Described(NamedTuple):
    """A change for a timeline. `diff` is None if it has to be asked for on its own.

    `projects` are all those whose facts it touched, and `undone` means that none of it stands.
    """

    change: Change
    effects: list[Effect]
    has_more: bool
    diff: str | None
    projects: list[str]
    undone: bool
    can_undo: bool
    can_redo: bool


class News(NamedTuple):
    """Something that Dream, an agent or an import did to a fact, and that still stands."""

    change: Change
    action: str
    fact: Fact
    replaced: list[Fact]


def latest_changes(
    ws: Workspace, limit: int, *, everywhere: bool, actor: str | None = None, before: int = 0
) -> list[Change]:
    """Return changes newest first. Unless `everywhere`, those of other projects are left out."""
    refresh(ws)
    return list(islice(_changes(ws, everywhere, actor, before or sys.maxsize), limit))


def describe_changes(
    ws: Workspace, shown: Sequence[Change], *, everywhere: bool = True, diffs: bool = True
) -> list[Described]:
    """Add to each change its effects and state, and its diff if that is cheap.

    A diff costs as much as all that came after the change, so only recent changes get one.
    """
    oldest = seq_before_latest(ws.db, _RECENT_OPS)
    found = {}
    with contents_of(ws) as contents:
        for change in shown if diffs else ():
            if change.seq > oldest:
                steps = contents.step(change.seq)
                own = [step for step in steps if everywhere or file_in_scope(ws, step[0])]
                found[change.id] = "".join(unified(*step) for step in own)
    return [_described(ws, change, found.get(change.id), everywhere) for change in shown]


def position(ws: Workspace) -> int:
    """Return the sequence number of the latest change, for a later call of `news`."""
    return last_seq(ws.db)


def news(ws: Workspace, after: int, *, everywhere: bool) -> Iterator[News]:
    """Yield what happened to facts after a change without the person's doing, newest first."""
    told: set[int] = set()
    for change in _changes(ws, everywhere, None, sys.maxsize, after):
        if change.actor in _PEOPLE:
            continue
        for action, number, _ in effects_of(ws.db, change, _NEWS_OF_A_CHANGE):
            if number in told or action not in ("added", "reworded", *_ENDINGS):
                continue
            row = fact_row(ws.db, number)
            # A fact that was replaced is told of beside its successor.
            holds = (row.status == "active") != (action in _ENDINGS) and not row.superseded_by
            stands = holds and OPS.exists(ws.db, lineage=row.lineage, seq=change.seq, live=1)
            is_shown = everywhere or in_scope(ws, row.project, row.persona)
            if stands and is_shown and row.text and row.kind != RETRACTION:
                told.add(number)
                replaced = find_facts(ws.db, status="superseded", superseded_by=number)
                yield News(change, action, fact_from(row), list(map(fact_from, replaced)))


def _changes(
    ws: Workspace, everywhere: bool, actor: str | None, before: int, after: int = 0
) -> Iterator[Change]:
    while page := list_changes(
        ws.db, actor=actor, after=after, before=before, limit=_CHANGES_AT_ONCE, latest=True
    ):
        owners = {} if everywhere else owners_touched(ws.db, [change.seq for change in page])
        for change in reversed(page):
            if change.seq in owners:
                is_shown = any(in_scope(ws, *owner) for owner in owners[change.seq])
            else:
                is_shown = everywhere or file_in_scope(ws, change.cause.removeprefix("edit "))
            if is_shown:
                yield change
        before = page[0].seq


def _described(ws: Workspace, change: Change, diff: str | None, everywhere: bool) -> Described:
    effects, has_more = brief_effects(ws.db, change)
    rows = [] if everywhere else find_facts(ws.db, id=[effect.fact for effect in effects])
    foreign = {row.id for row in rows if not in_scope(ws, row.project, row.persona)}
    owners = owners_touched(ws.db, [change.seq]).get(change.seq, ())
    is_partly_off, undoable = OPS.exists(ws.db, seq=change.seq, live=0), can_undo(ws.db, change)
    return Described(
        change=change,
        effects=[effect for effect in effects if effect.fact not in foreign],
        has_more=has_more,
        diff=diff if OPS.exists(ws.db, seq=change.seq) else "",
        projects=sorted({project for project, _ in owners if project}),
        undone=is_partly_off and not undoable,
        can_undo=undoable,
        # An undo that was taken back is done again by undoing the change that it names.
        can_redo=is_partly_off and not change.cause.startswith(("undo", "erase", "delete-all")),
    )
