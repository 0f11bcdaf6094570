"""`citemem sessions` and `projects`."""

import click

from citemem.actions.opening import OpenProfile
from citemem.actions.projects import list_projects, require_project
from citemem.actions.sessions import list_sessions
from citemem.cli.common import json_option, with_profile
from citemem.cli.output import day, dim, show, show_json, show_table


@click.command()
@click.option("--project", metavar="FOLDER|NAME", help="Only those of one project.")
@click.option("--limit", "-n", type=click.IntRange(min=1), default=20, help="The default is 20.")
@json_option
@with_profile
def sessions(ws: OpenProfile, project: str | None, limit: int, as_json: bool) -> None:
    """List conversations, latest first. Commands that take --session take the name."""
    found, total = list_sessions(ws, project=project and require_project(ws, project), limit=limit)
    if as_json:
        show_json(found)
    elif found:
        rows = [
            (day(one.last_at), one.name, one.host or "-", one.project or "-", one.turns, one.title)
            for one in found
        ]
        show_table(rows, ("Last", "Name", "Agent", "Project", "Turns", "Begins"))
    else:
        show(dim("No conversations. Try `citemem connect` or `citemem learn PATH`."), err=True)
    if total > len(found):
        show(dim(f"And {total - len(found):,} earlier. `--limit {total}` lists all."), err=True)


@click.command()
@json_option
@with_profile
def projects(ws: OpenProfile, as_json: bool) -> None:
    """List projects. `citemem list --project NAME` shows the facts of one."""
    found = list_projects(ws)
    if as_json:
        show_json(found)
    elif found:
        rows = [
            (one.name + " (current)" * one.current, one.facts, one.sessions, day(one.last_at))
            for one in found
        ]
        show_table(rows, ("Project", "Facts", "Sessions", "Last"))
    else:
        show(dim("No projects. A folder becomes one when an agent works in it."), err=True)
