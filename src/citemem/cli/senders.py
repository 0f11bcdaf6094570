"""`citemem sender`."""

import click

from citemem.actions import senders
from citemem.cli.common import json_option, open_profile, profile_option
from citemem.cli.group import Group
from citemem.cli.output import say, show_json, show_table
from citemem.text.times import stamp


@click.group(cls=Group, invoke_without_command=True)
@json_option
@profile_option
@click.pass_context
def sender(ctx: click.Context, as_json: bool) -> None:
    """List who has written through a Hermes or nanobot gateway.

    Each sender has a profile of their own, until you claim the sender as yourself.
    """
    if ctx.invoked_subcommand:
        return
    found = senders.list_senders(open_profile(project=None))
    if as_json:
        show_json(found)
    elif found:
        rows = [
            (
                each.sender,
                f"{each.profile} (you)" if each.is_owner else each.profile,
                stamp(each.last_turn) if each.last_turn else "",
            )
            for each in found
        ]
        show_table(rows, ("Sender", "Profile", "Last turn"))
        say("\nIf one of them is you, run `citemem sender claim SENDER`.")
    else:
        say("Nobody has written through a gateway yet.")


@sender.command()
@click.argument("name", metavar="SENDER")
@profile_option
def claim(name: str) -> None:
    """Say that a sender is you, so that they read and write your memory."""
    ws = open_profile(project=None)
    name, earlier = senders.claim(ws, name)
    say(f"{name} now reads and writes the profile {ws.profile}.")
    if "/" in name:
        say("This is a group chat: everyone in it can read what is recalled there.")
    if earlier:
        say(f"What it said until now stays in the profile {earlier}.")
    else:
        say("It has not written yet. Check the spelling: its letter case counts.")


@sender.command()
@click.argument("name", metavar="SENDER")
@profile_option
def release(name: str) -> None:
    """Say that a claimed sender is not you after all."""
    ws = open_profile(project=None)
    name = senders.release(ws, name)
    say(f"{name} has a profile of its own again. What it said meanwhile stays in {ws.profile}.")
