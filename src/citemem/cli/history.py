"""`log` and `show`."""

import sys
from typing import Any

import click

from citemem.actions import history
from citemem.actions.opening import OpenProfile
from citemem.cli import output
from citemem.cli.common import fact_number, json_option, with_profile
from citemem.cli.output import dim, styled
from citemem.records import Change, Effect
from citemem.text.plain import plain
from citemem.text.times import parse_moment, stamp
from citemem.text.words import one_line


@click.command()
@click.option("--since", metavar="TIME", help="An age such as 6h, or a time in UTC.")
@click.option("--actor", metavar="WHO", help="user, file, dream, agent or import.")
@click.option("--fact", metavar="N", help="Only changes to this fact.")
@click.option("--session", metavar="NAME", help="Only changes that rest on this session.")
@click.option("--limit", "-n", type=click.IntRange(1, 10**9), metavar="N", help="The latest N.")
@json_option
@with_profile
def log(
    ws: OpenProfile,
    since: str | None,
    actor: str | None,
    fact: str | None,
    session: str | None,
    limit: int | None,
    as_json: bool,
) -> None:
    """List changes, oldest first. Times are in UTC."""
    changes = history.list_changes(
        ws,
        since=None if since is None else parse_moment(since, ws.clock()),
        actor=actor and actor.lower(),
        fact=None if fact is None else fact_number(fact),
        session=session,
        limit=limit or sys.maxsize,
        latest=True,
    )
    if as_json:
        output.show_json([_described(ws, change) for change in changes])
        return
    for change in changes:
        effects, more = history.brief_effects(ws, change)
        _show_change(change, effects)
        if more:
            output.show("   ", dim(f"and more: citemem show {change.id}"))
    if not changes:
        output.say("No changes.")


@click.command()
@click.argument("change_id", metavar="[CHANGE]", required=False)
@json_option
@with_profile
def show(ws: OpenProfile, change_id: str | None, as_json: bool) -> None:
    """Show a change as a diff: the latest, unless one is named."""
    change = history.get_change(ws, change_id)
    diff = history.diff(ws, change.id)
    if as_json:
        output.show_json(_described(ws, change) | {"diff": diff})
        return
    _show_change(change, history.effects(ws, change))
    output.say()
    output.show_diff(diff or "No file changed.")


def _described(ws: OpenProfile, change: Change) -> dict[str, Any]:
    return {**plain(change), "effects": history.effects(ws, change)}


def _show_change(change: Change, effects: list[Effect]) -> None:
    when = dim(f" {stamp(change.at)} ")
    output.show(styled(change.id, "yellow"), when, styled(f"{change.actor:<6}  {change.cause}"))
    for action, fact, text in effects:
        output.show("   ", action, styled(f"#{fact}", "cyan"), styled(one_line(text)))
