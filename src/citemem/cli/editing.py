"""`edit`, `correct`, `forget`, `level`, `sear` and `resolve`."""

import click

from citemem.actions import editing, history
from citemem.actions.edit_file import edit_with, path_named
from citemem.actions.facts import get_fact
from citemem.actions.opening import OpenProfile
from citemem.cli import output
from citemem.cli.common import json_option, with_profile
from citemem.records import LEVELS, Change

_fact_argument = click.argument("reference", metavar="FACT")


@click.command()
@click.argument("name", metavar="[FILE]", default="user")
@with_profile
def edit(ws: OpenProfile, name: str) -> None:
    """Open a memory file in your editor ($VISUAL or $EDITOR).

    FILE is user, soul, memory, project, or a path in the profile's folder. What is learned while
    the editor is open is merged with your edit.
    """
    change = edit_with(ws, path_named(ws, name), lambda file: click.edit(filename=str(file)))
    if change is None:
        output.say("Memory is as it was.")
        return
    output.show_diff(history.diff(ws, change.id))
    output.say(f"Saved. To take this back: citemem undo {change.id}")


@click.command()
@_fact_argument
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@json_option
@with_profile
def correct(ws: OpenProfile, reference: str, words: tuple[str, ...], as_json: bool) -> None:
    """Replace a fact. FACT is its number, or a piece of text that only it holds."""
    old = editing.find_fact(ws, reference)
    new = editing.correct(ws, old.id, " ".join(words))
    change = None if new.id == old.id else history.list_changes(ws, fact=old.id, actor="user")[-1]
    if change and not as_json:
        output.show_fact(get_fact(ws, old.id))
    _report(ws, new.id, change, "Corrected", as_json)


@click.command()
@_fact_argument
@json_option
@with_profile
def forget(ws: OpenProfile, reference: str, as_json: bool) -> None:
    """Forget a fact. This can be undone; `citemem erase` cannot.

    FACT is its number, or a piece of text that only it holds.
    """
    fact_id = editing.find_fact(ws, reference).id
    _report(ws, fact_id, editing.forget(ws, fact_id), "Forgotten", as_json)


@click.command()
@_fact_argument
@click.argument("name", type=click.Choice(LEVELS, case_sensitive=False))
@json_option
@with_profile
def level(ws: OpenProfile, reference: str, name: str, as_json: bool) -> None:
    """Set how slowly a fact sinks in search and in prompts."""
    fact_id = editing.find_fact(ws, reference).id
    _report(ws, fact_id, editing.set_level(ws, fact_id, name), f"Now {name}", as_json)


@click.command()
@_fact_argument
@json_option
@with_profile
def sear(ws: OpenProfile, reference: str, as_json: bool) -> None:
    """Put a fact beyond the reach of models and rollback. `citemem level` lowers it again."""
    fact_id = editing.find_fact(ws, reference).id
    _report(ws, fact_id, editing.set_level(ws, fact_id, "seared"), "Seared", as_json)


@click.command()
@_fact_argument
@json_option
@with_profile
def resolve(ws: OpenProfile, reference: str, as_json: bool) -> None:
    """Close an open loop, so that it leaves the files and prompts."""
    fact_id = editing.find_fact(ws, reference).id
    _report(ws, fact_id, editing.resolve(ws, fact_id), "Resolved", as_json)


def _report(ws: OpenProfile, fact_id: int, change: Change | None, verb: str, as_json: bool) -> None:
    fact = get_fact(ws, fact_id)
    retellings = editing.retellings_found(ws, change) if change else []
    if as_json:
        found = {"retellings": retellings} if retellings else {}
        output.show_json({"change": change, "fact": fact} | found)
        return
    output.show_fact(fact)
    done = f"{verb}. To take this back: citemem undo {change.id}" if change else None
    output.say(done or "It was so already.")
    if retellings:
        output.say("These facts retell it. Prompts leave that out until you run `citemem review`:")
        for retelling in retellings:
            output.show_fact(retelling)
