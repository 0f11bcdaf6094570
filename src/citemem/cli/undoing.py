"""`undo` and `redo`."""

import click

from citemem.actions import undo as undoing
from citemem.actions.facts import get_facts
from citemem.actions.opening import OpenProfile
from citemem.cli import output
from citemem.cli.common import fact_number, json_option, with_profile
from citemem.errors import InputError
from citemem.text.words import counted

_dry_run_option = click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")


@click.command()
@click.argument("change_id", metavar="[CHANGE]", required=False)
@click.option("--fact", metavar="N", help="Undo only what the change did to this fact.")
@click.option("--session", metavar="NAME", help="Undo all that rests on this session.")
@_dry_run_option
@json_option
@with_profile
def undo(
    ws: OpenProfile,
    change_id: str | None,
    fact: str | None,
    session: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Take back a change, or what one session taught. Later changes stay."""
    if session is not None and change_id is None and fact is None:
        undone = undoing.undo_session(ws, session, dry_run=dry_run)
    elif change_id is not None and session is None:
        number = None if fact is None else fact_number(fact)
        undone = undoing.undo(ws, change_id, fact=number, dry_run=dry_run)
    else:
        raise InputError("Name either a change, which `citemem log` shows, or a --session.")
    _report(ws, undone, "Undone", as_json)


@click.command()
@click.argument("change_id", metavar="[CHANGE]", required=False)
@_dry_run_option
@json_option
@with_profile
def redo(ws: OpenProfile, change_id: str | None, dry_run: bool, as_json: bool) -> None:
    """Take back an undo: the latest, unless you name it or the change that it undid."""
    _report(ws, undoing.redo(ws, change_id, dry_run=dry_run), "Redone", as_json)


def _report(ws: OpenProfile, undone: undoing.Undone, verb: str, as_json: bool) -> None:
    if as_json:
        output.show_json(undone)
        return
    output.show_diff(undone.diff)
    if undone.change is None:
        affected = counted(len(undone.facts), "fact")
        output.say(f"This would affect {affected}. It was a dry run, so nothing has changed.")
        return
    if not undone.diff:
        for fact in get_facts(ws, undone.facts):
            output.say(f"No file shows a difference. #{fact.id} is {fact.status}, {fact.level}.")
    output.say(f"{verb}. To take this back: citemem undo {undone.change.id}")
