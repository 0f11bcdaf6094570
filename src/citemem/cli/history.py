"""`log` and `show`."""

import sys
from typing import Any

import click

from citemem.cli import output
from citemem.cli.common import fact_number, json_option, with_workspace
from citemem.cli.output import dim, styled
from citemem.documents.diffs import diff_of
from citemem.documents.history import brief_effects, effects_of, one_line
from citemem.documents.sync import sync
from citemem.errors import NotFoundError
from citemem.ledger.changes import find_change, list_changes
from citemem.records import Change, Effect
from citemem.store.workspace import Workspace
from citemem.text.plain import plain
from citemem.text.times import parse_moment, stamp
from citemem.transcript.sessions import require_session


@click.command()
@click.option("--since", metavar="TIME", help="An age such as 6h, or a time in UTC.")
@click.option("--actor", metavar="WHO", help="user, file, dream, agent or import.")
@click.option("--fact", metavar="N", help="Only changes to this fact.")
@click.option("--session", metavar="NAME", help="Only changes that rest on this session.")
@click.option("--limit", "-n", type=click.IntRange(1, 10**9), metavar="N", help="The latest N.")
@json_option
@with_workspace
def log(
    ws: Workspace,
    since: str | None,
    actor: str | None,
    fact: str | None,
    session: str | None,
    limit: int | None,
    as_json: bool,
) -> None:
    """List changes, oldest first. Times are in UTC."""
    sync(ws)
    changes = list_changes(
        ws.db,
        since=None if since is None else parse_moment(since, ws.clock()),
        actor=actor and actor.lower(),
        fact=None if fact is None else fact_number(fact),
        sessions=None if session is None else require_session(ws.db, session),
        limit=limit or sys.maxsize,
        latest=True,
    )
    if as_json:
        output.show_json([_described(ws, change) for change in changes])
        return
    for change in changes:
        effects, more = brief_effects(ws.db, change)
        _show_change(change, effects)
        if more:
            output.show("   ", dim(f"and more: citemem show {change.id}"))
    if not changes:
        output.say("No changes.")


@click.command()
@click.argument("change_id", metavar="[CHANGE]", required=False)
@json_option
@with_workspace
def show(ws: Workspace, change_id: str | None, as_json: bool) -> None:
    """Show a change as a diff: the latest, unless one is named."""
    sync(ws)
    change = _latest(ws) if change_id is None else find_change(ws.db, change_id)
    diff = diff_of(ws, change)
    if as_json:
        output.show_json(_described(ws, change) | {"diff": diff})
        return
    _show_change(change, effects_of(ws.db, change, sys.maxsize))
    output.say()
    output.show_diff(diff or "No file changed.")


def _latest(ws: Workspace) -> Change:
    for change in list_changes(ws.db, limit=1, latest=True):
        return change
    raise NotFoundError("Nothing has changed yet. Try `citemem remember` or `citemem learn`.")


def _described(ws: Workspace, change: Change) -> dict[str, Any]:
    return {**plain(change), "effects": effects_of(ws.db, change, sys.maxsize)}


def _show_change(change: Change, effects: list[Effect]) -> None:
    when = dim(f" {stamp(change.at)} ")
    output.show(styled(change.id, "yellow"), when, styled(f"{change.actor:<6}  {change.cause}"))
    for action, fact, text in effects:
        output.show("   ", action, styled(f"#{fact}", "cyan"), styled(one_line(text)))
