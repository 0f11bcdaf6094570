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
@click.argument("numbers", nargs=-1, metavar="[N|KIND]...")
@json_option
@with_profile
def prune(ws: OpenProfile, numbers: tuple[str, ...], as_json: bool) -> None:
    """List junk, stale, duplicate and finished entries, and remove those that you name.

    Name them by number, or all of one kind: `citemem prune junk`.
    """
    if not numbers:
        found = pruning.candidates(ws)
        if as_json:
            show_json(found)
            return
        numbers = _choose(found)
    if chosen := _named(ws, numbers):
        change = pruning.prune(ws, chosen)
        if as_json:
            show_json(change)
        else:
            removed = counted(len(chosen), "entry", "entries")
            say(f"Removed {removed}. `citemem undo {change.id}` takes that back.")
    elif numbers:
        say("There is no such entry, so nothing was removed.")


def _named(ws: OpenProfile, words: tuple[str, ...]) -> list[int]:
    kinds = {word.lower() for word in words} & set(pruning.REASONS)
    numbers = [fact_number(word) for word in words if word.lower() not in kinds]
    listed = pruning.candidates(ws) if kinds else []
    return list(dict.fromkeys(numbers + [item.id for item in listed if item.reason in kinds]))


def _choose(found: list[pruning.Candidate]) -> tuple[str, ...]:
    if not found:
        show(dim("Nothing is junk, stale, duplicate or finished."))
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
        show(dim("`citemem prune N...` removes those that you choose, and `prune junk` a kind."))
        return ()
    answer = click.prompt(
        "Numbers or kinds to remove (Enter for none)", default="", show_default=False
    )
    return tuple(answer.replace(",", " ").split())
