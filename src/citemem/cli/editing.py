"""`edit`, `correct`, `forget`, `level`, `sear` and `resolve`."""

import click

from citemem.cli import output
from citemem.cli.common import json_option, with_workspace
from citemem.documents import paths
from citemem.documents.checkout import edit_with
from citemem.documents.diffs import diff_of
from citemem.errors import InputError
from citemem.ledger.changes import list_changes
from citemem.ledger.facts import get_fact
from citemem.records import LEVELS, Change
from citemem.repair import editing
from citemem.store.workspace import Workspace

_fact_argument = click.argument("reference", metavar="FACT")


@click.command()
@click.argument("name", metavar="[FILE]", default="user")
@with_workspace
def edit(ws: Workspace, name: str) -> None:
    """Open a memory file in your editor ($VISUAL or $EDITOR).

    FILE is user, soul, memory, project, or a path in the profile's folder. What is learned while
    the editor is open is merged with your edit.
    """
    change = edit_with(ws, _path_for(ws, name), lambda file: click.edit(filename=str(file)))
    if change is None:
        output.say("Memory is as it was.")
        return
    output.show_diff(diff_of(ws, change))
    output.say(f"Saved. To take this back: citemem undo {change.id}")


def _path_for(ws: Workspace, name: str) -> str:
    short = name.lower().removesuffix(".md")
    if short == "project":
        if ws.project is None:
            raise InputError("This folder is no project. Run the command in the project's folder.")
        return paths.project_memory(ws.project)
    if short == "soul" and ws.persona:
        return paths.persona_soul(ws.persona)
    return f"{short.upper()}.md" if short in ("user", "soul", "memory") else name


@click.command()
@_fact_argument
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@json_option
@with_workspace
def correct(ws: Workspace, reference: str, words: tuple[str, ...], as_json: bool) -> None:
    """Replace a fact. FACT is its number, or a piece of text that only it holds."""
    old = editing.find_fact(ws, reference)
    new = editing.correct(ws, old.id, " ".join(words))
    change = None if new.id == old.id else list_changes(ws.db, fact=old.id, actor="user")[-1]
    if change and not as_json:
        output.show_fact(get_fact(ws.db, old.id))
    _report(ws, new.id, change, "Corrected", as_json)


@click.command()
@_fact_argument
@json_option
@with_workspace
def forget(ws: Workspace, reference: str, as_json: bool) -> None:
    """Forget a fact. This can be undone; `citemem erase` cannot.

    FACT is its number, or a piece of text that only it holds.
    """
    fact_id = editing.find_fact(ws, reference).id
    _report(ws, fact_id, editing.forget(ws, fact_id), "Forgotten", as_json)


@click.command()
@_fact_argument
@click.argument("name", type=click.Choice(LEVELS, case_sensitive=False))
@json_option
@with_workspace
def level(ws: Workspace, reference: str, name: str, as_json: bool) -> None:
    """Set how slowly a fact sinks in search and in prompts."""
    fact_id = editing.find_fact(ws, reference).id
    _report(ws, fact_id, editing.set_level(ws, fact_id, name), f"Now {name}", as_json)


@click.command()
@_fact_argument
@json_option
@with_workspace
def sear(ws: Workspace, reference: str, as_json: bool) -> None:
    """Put a fact beyond the reach of models and rollback. `citemem level` lowers it again."""
    fact_id = editing.find_fact(ws, reference).id
    _report(ws, fact_id, editing.set_level(ws, fact_id, "seared"), "Seared", as_json)


@click.command()
@_fact_argument
@json_option
@with_workspace
def resolve(ws: Workspace, reference: str, as_json: bool) -> None:
    """Close an open loop, so that it leaves the files and prompts."""
    fact_id = editing.find_fact(ws, reference).id
    _report(ws, fact_id, editing.resolve(ws, fact_id), "Resolved", as_json)


def _report(ws: Workspace, fact_id: int, change: Change | None, verb: str, as_json: bool) -> None:
    fact = get_fact(ws.db, fact_id)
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
