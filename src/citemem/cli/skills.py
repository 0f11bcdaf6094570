"""`citemem skills`."""

import click

from citemem.actions.opening import OpenProfile
from citemem.actions.skills import remove_skill
from citemem.actions.skills import skills as list_skills
from citemem.cli.common import (
    json_option,
    open_profile,
    profile_option,
    with_profile,
)
from citemem.cli.group import Group
from citemem.cli.output import dim, say, show, show_json, show_table


@click.group(cls=Group, invoke_without_command=True)
@json_option
@profile_option
@click.pass_context
def skills(ctx: click.Context, as_json: bool) -> None:
    """List the procedures that you taught and approved."""
    if ctx.invoked_subcommand:
        return
    found = list_skills(open_profile())
    if as_json:
        show_json(found)
    elif found:
        show_table([(s.name, f"#{s.fact}", s.path) for s in found], ("Skill", "Fact", "File"))
    else:
        show(dim("No skills yet. Teach an agent a procedure, then approve it in `citemem review`."))


@skills.command()
@click.argument("name")
@json_option
@with_profile
def remove(ws: OpenProfile, name: str, as_json: bool) -> None:
    """Forget a skill, and remove its file."""
    change = remove_skill(ws, name)
    if as_json:
        show_json(change)
    else:
        say(f"Removed {name}. `citemem undo {change.id}` takes that back.")
