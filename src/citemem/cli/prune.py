"""`citemem prune`."""

import sys

import click

from citemem.actions import prune as pruning
from citemem.actions.opening import OpenProfile
from citemem.cli.common import (
    fact_number,
    json_option,
    with_profile,
)
from citemem.cli.output import dim, say, show, show_json, show_table
from citemem.text.words import counted


@click.command()
@click.argument("numbers", nargs=-1, metavar="[N]...")
@json_option
@with_profile
def prune(ws: OpenProfile, numbers: tuple[str, ...], as_json: bool) -> None:
    """List stale, duplicate and finished entries with their cost, and remove those you name."""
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
