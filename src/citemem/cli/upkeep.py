"""`citemem prune` and `skills`."""

import sys

import click

from citemem.actions.skills import remove_skill
from citemem.actions.skills import skills as list_skills
from citemem.cli.common import (
    fact_number,
    json_option,
    open_workspace,
    profile_option,
    with_workspace,
)
from citemem.cli.output import counted, dim, say, show, show_json, show_table
from citemem.documents.sync import sync
from citemem.learn import prune as pruning
from citemem.store.workspace import Workspace


@click.command()
@click.argument("numbers", nargs=-1, metavar="[N]...")
@json_option
@with_workspace
def prune(ws: Workspace, numbers: tuple[str, ...], as_json: bool) -> None:
    """List stale, duplicate and finished entries with their cost, and remove those you name."""
    sync(ws)
    if not numbers:
        found = pruning.candidates(ws)
        if as_json:
            show_json(found)
            return
        numbers = _choose(found)
    if numbers:
        change = pruning.prune(ws, list(map(fact_number, numbers)))
        if as_json:
            show_json(change)
        else:
            removed = counted(len(numbers), "entry", "entries")
            say(f"Removed {removed}. `citemem undo {change.id}` takes that back.")


def _choose(found: list[pruning.Candidate]) -> tuple[str, ...]:
    if not found:
        show(dim("Nothing is stale, duplicate or finished."))
        return ()
    rows = [
        (
            f"#{item.id}",
            item.reason + (f" of #{item.of}" if item.of else ""),
            item.tokens,
            item.text,
        )
        for item in found
    ]
    show_table(rows, ("Fact", "Why", "Tokens", "Text"))
    say(f"\nTogether they cost {counted(sum(item.tokens for item in found), 'token')}.")
    if not sys.stdin.isatty():
        show(dim("`citemem prune N...` removes those that you choose."))
        return ()
    answer = click.prompt("Numbers to remove (Enter for none)", default="", show_default=False)
    return tuple(answer.replace(",", " ").split())


@click.group(invoke_without_command=True)
@json_option
@profile_option
@click.pass_context
def skills(ctx: click.Context, as_json: bool) -> None:
    """List the procedures that you taught and approved."""
    if ctx.invoked_subcommand:
        return
    found = list_skills(open_workspace())
    if as_json:
        show_json(found)
    elif found:
        show_table([(s.name, f"#{s.fact}", s.path) for s in found], ("Skill", "Fact", "File"))
    else:
        show(dim("No skills yet. Teach an agent a procedure, then approve it in `citemem review`."))


@skills.command()
@click.argument("name")
@json_option
@with_workspace
def remove(ws: Workspace, name: str, as_json: bool) -> None:
    """Forget a skill, and remove its file."""
    change = remove_skill(ws, name)
    if as_json:
        show_json(change)
    else:
        say(f"Removed {name}. `citemem undo {change.id}` takes that back.")
