"""`edit`, `correct`, `forget`, `level`, `sear` and `resolve`."""

import click

from citemem.actions import editing, history
from citemem.actions.edit_file import edit_with, path_named
from citemem.actions.facts import get_fact, get_facts
from citemem.actions.opening import OpenProfile
from citemem.cli import output
from citemem.cli.common import fact_number, json_option, with_profile
from citemem.errors import InputError
from citemem.records import LEVELS, Change

_fact_argument = click.argument("reference", metavar="FACT")
_facts_argument = click.argument("references", metavar="FACT...", nargs=-1, required=True)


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
    _report(ws, [new.id], change, "Corrected", as_json)


@click.command()
@_facts_argument
@json_option
@with_profile
def forget(ws: OpenProfile, references: tuple[str, ...], as_json: bool) -> None:
    """Forget facts. This can be undone; `citemem erase` cannot.

    Give their numbers, or a piece of text that only one of them holds.
    """
    numbers = _numbers(ws, references)
    _report(ws, numbers, editing.forget(ws, *numbers), "Forgotten", as_json)


@click.command()
@_facts_argument
@click.argument("name", type=click.Choice(LEVELS, case_sensitive=False))
@json_option
@with_profile
def level(ws: OpenProfile, references: tuple[str, ...], name: str, as_json: bool) -> None:
    """Set how important facts are. Important ones rank higher and stay in prompts longer.

    `seared` pins a fact, so that no model or rollback changes it.
    """
    numbers = _numbers(ws, references)
    verb = "Pinned" if name == "seared" else f"Now {name}"
    _report(ws, numbers, editing.set_level(ws, numbers, name), verb, as_json)


@click.command()
@_facts_argument
@json_option
@with_profile
def sear(ws: OpenProfile, references: tuple[str, ...], as_json: bool) -> None:
    """Pin facts, so that no model or rollback changes them. `citemem level N normal` unpins."""
    numbers = _numbers(ws, references)
    _report(ws, numbers, editing.set_level(ws, numbers, "seared"), "Pinned", as_json)


@click.command()
@_fact_argument
@json_option
@with_profile
def resolve(ws: OpenProfile, reference: str, as_json: bool) -> None:
    """Mark an unfinished task as done, so that it leaves the files and prompts."""
    fact_id = editing.find_fact(ws, reference).id
    _report(ws, [fact_id], editing.resolve(ws, fact_id), "Resolved", as_json)


def _numbers(ws: OpenProfile, references: tuple[str, ...]) -> list[int]:
    """Several must all be numbers, or each word of an unquoted text would name its own fact."""
    if len(references) == 1:
        return [editing.find_fact(ws, references[0]).id]
    if not all(typed.strip("#,").isdecimal() for typed in references):
        raise InputError("Give several facts by their numbers, or one piece of text in quotes.")
    return list(dict.fromkeys(fact_number(typed.strip(",")) for typed in references))


def _report(
    ws: OpenProfile, numbers: list[int], change: Change | None, verb: str, as_json: bool
) -> None:
    facts = get_facts(ws, numbers)
    retellings = editing.retellings_found(ws, change) if change else []
    if as_json:
        found = {"retellings": retellings} if retellings else {}
        shown = {"facts": facts} if facts[1:] else {"fact": facts[0]}
        output.show_json({"change": change, **shown, **found})
        return
    for fact in facts:
        output.show_fact(fact)
    done = f"{verb}. To take this back: citemem undo {change.id}" if change else None
    output.say(done or "It was so already.")
    if retellings:
        output.say("These facts retell it. Prompts leave that out until you run `citemem review`:")
        for retelling in retellings:
            output.show_fact(retelling)
