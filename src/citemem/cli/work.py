"""`citemem resume`, `move` and `share`."""

import sys
from pathlib import Path

import click

from citemem.actions import moving, sharing, work
from citemem.actions.facts import get_facts
from citemem.actions.opening import OpenProfile
from citemem.cli import output
from citemem.cli.common import confirmed, fact_number, json_option, with_profile, yes_option


@click.command()
@json_option
@with_profile
def resume(ws: OpenProfile, as_json: bool) -> None:
    """Show this project's latest work, as an agent is told of it when a conversation starts."""
    handover = work.latest_work(ws)
    if as_json:
        output.show_json(handover)
    elif note := work.describe(ws, handover):
        output.say(note)
    elif ws.project:
        output.say("No work has been recorded here. `citemem connect` lets an agent record it.")
    else:
        output.say("This folder is in no project. Run this in the project's folder.")


@click.command()
@click.argument("numbers", metavar="N...", nargs=-1, required=True)
@click.option(
    "--to",
    type=click.Choice(moving.SCOPES, case_sensitive=False),
    required=True,
    help="This folder's project, or every project.",
)
@json_option
@with_profile
def move(ws: OpenProfile, numbers: tuple[str, ...], to: str, as_json: bool) -> None:
    """Make facts hold in this project alone, or in all. They keep their numbers and sources."""
    ids = _ids(numbers)
    change = moving.move(ws, ids, to)
    facts = get_facts(ws, ids)
    if as_json:
        output.show_json({"change": change, "facts": facts})
        return
    for fact in facts:
        output.show_fact(fact)
    where = ws.project if to == "project" else "global memory"
    done = change and f"Moved to {where}. To take this back: citemem undo {change.id}"
    output.say(done or f"Nothing was moved: that is in {where} already.")


@click.command()
@click.argument("numbers", metavar="[N]...", nargs=-1)
@click.option("--file", type=click.Path(path_type=Path), help="In place of AGENTS.md.")
@click.option("--remove", is_flag=True, help="Take these facts out of the file.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")
@yes_option
@with_profile
def share(
    ws: OpenProfile,
    numbers: tuple[str, ...],
    file: Path | None,
    remove: bool,
    dry_run: bool,
    yes: bool,
) -> None:
    """Write project facts into the repository's AGENTS.md, for your teammates' agents.

    With no number, bring the file up to date with what you have corrected, forgotten or erased.
    """
    ids = _ids(numbers)
    edit = sharing.plan_share(ws, ids, file=file, remove=remove)
    if edit.after == edit.before:
        hint = "" if ids else " To share facts, give their numbers."
        output.say(f"{edit.path} needs no change.{hint}")
        return
    output.show(output.bold(edit.path))
    output.show_diff(edit.diff)
    if dry_run or (sys.stdin.isatty() and not confirmed("Write this?", yes)):
        output.say("Nothing was written.")
        return
    sharing.share(ws, edit)
    output.say(f"Written. Commit {edit.path.name} to pass it on.")


def _ids(numbers: tuple[str, ...]) -> list[int]:
    return list(dict.fromkeys(fact_number(typed.strip(",")) for typed in numbers))
